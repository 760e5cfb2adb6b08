{{/*
A cell is a set of namespaces that one VAP, and one Constraint, can match. A rule's cells never overlap.

  suffix     for the objects' name
  tier       that of all its namespaces, or empty
  names      a dict, if it lists its namespaces. Otherwise it has all of them that
  patterns   match each of these regular expressions,
  without    match none of these names and patterns,
  claimed    are not in this dict, and
  selector   meet these requirements.

Only a selector can read a namespace's labels on Gatekeeper, so a labelled tier is a cell of its own.
*/}}

{{/* (context, rule): sets the rule's `cells`. */}}
{{- define "lockstep.findCells" }}
  {{- $c := first . }}
  {{- $rule := last . }}
  {{- $_ := set $rule "cells" list }}
  {{- /* Where a quota or an exception depends on the tier, what the rule matches by name is split by tier too. */}}
  {{- $byTier := or $rule.needsTier $rule.exceptedTiers }}
  {{- $others := $rule.patterns }}
  {{- $named := dict "" dict }}
  {{- range $namespace, $_ := $rule.namespaces }}
    {{- $tenant := get $c.tenants $namespace }}
    {{- $tier := and $tenant (hasKey $rule.exceptedTiers $tenant.tier) | empty | ternary "" (dig "tier" "" ($tenant | default dict)) }}
    {{- if and $byTier (not $tenant) $c.openTiers }}
      {{- $others = append $others $namespace }}
    {{- else }}
      {{- $_ := set $named $tier (get $named $tier | default dict) }}
      {{- $_ := set (get $named $tier) $namespace true }}
    {{- end }}
  {{- end }}
  {{- range $tier, $names := $named }}
    {{- if $names }}{{ include "lockstep.addCell" (list $c $rule (dict "suffix" (and $tier (print ".tier-" $tier)) "tier" $tier "names" $names)) }}{{ end }}
  {{- end }}

  {{- $within := $others | empty | ternary list (list (include "lockstep.regex" $others)) }}
  {{- $wide := or $rule.everywhere $others }}
  {{- $split := and $wide $byTier (or $rule.needsTier $c.tiers) }}
  {{- $claimed := $split | empty | ternary (merge dict $c.tenants $rule.namespaces) $c.tenants }}
  {{- $without := $split | empty | ternary $rule.patterns list }}
  {{- $rest := list (dict "in" dict "notIn" dict) }}
  {{- range $name, $tier := $c.tiers }}
    {{- $whole := has $name $rule.tiers }}
    {{- if and $tier.namespaces (or $whole $split) }}
      {{- $patterns := prepend ($whole | ternary list $within) (include "lockstep.regex" $tier.namespaces) }}
      {{- include "lockstep.addCell" (list $c $rule (dict "suffix" (print ".named-" $name) "tier" $name "patterns" $patterns "without" $without "claimed" $claimed)) }}
    {{- end }}
    {{- $without = concat $without $tier.namespaces }}
  {{- end }}
  {{- range $name, $tier := $c.tiers }}
    {{- $whole := has $name $rule.tiers }}
    {{- if and $tier.labels (or $whole (and $split (or $rule.needsTier (hasKey $rule.exceptedTiers $name)))) }}
      {{- $cell := dict "suffix" (print ".labelled-" $name) "tier" $name "patterns" ($whole | ternary list $within) "without" $without "claimed" $claimed }}
      {{- include "lockstep.addCell" (list $c $rule (set $cell "selector" (dict "in" $tier.labels "notIn" dict))) }}
      {{- $rest = include "lockstep.lacking" (list $rest $tier.labels) | fromJsonArray }}
    {{- end }}
  {{- end }}

  {{- if and $split (not $rule.needsTier) }}
    {{- range $i, $selector := $rest }}
      {{- $cell := dict "suffix" (printf ".others%s" ($i | empty | ternary "" (printf "-%d" (add1 $i)))) "patterns" $within "without" $without "claimed" $claimed }}
      {{- include "lockstep.addCell" (list $c $rule (set $cell "selector" $selector)) }}
    {{- end }}
  {{- else if and $wide (not $split) }}
    {{- include "lockstep.addCell" (list $c $rule (dict "suffix" ($rule.cells | empty | ternary "" ".others") "patterns" $within "claimed" $rule.namespaces)) }}
  {{- end }}
{{- end }}

{{/* (context, rule, cell): completes the cell and adds it. Of the claimed names it keeps those that it would match otherwise. */}}
{{- define "lockstep.addCell" }}
  {{- $rule := index . 1 }}
  {{- $cell := last . }}
  {{- $_ := merge $cell (dict "suffix" "" "tier" "" "patterns" list "selector" (dict "in" dict "notIn" dict)) }}
  {{- $claimed := $cell.claimed | default dict }}
  {{- $without := dict }}
  {{- include "lockstep.sortNames" (list ($cell.names | empty | ternary (concat $rule.excluded ($cell.without | default list)) list) $without) }}
  {{- $_ := set $cell "without" $without }}
  {{- $_ := set $cell "claimed" dict }}
  {{- $kept := dict }}
  {{- range $namespace, $_ := $claimed }}
    {{- if include "lockstep.mayHold" (list $cell $namespace) }}{{ $_ := set $kept $namespace true }}{{ end }}
  {{- end }}
  {{- $_ := set $cell "claimed" $kept }}
  {{- $_ := set $rule "cells" (append $rule.cells $cell) }}
{{- end }}

{{/* (cell, namespace): writes something unless the name alone keeps the namespace out of the cell. */}}
{{- define "lockstep.mayHold" }}
  {{- $cell := first . }}
  {{- $namespace := last . }}
  {{- $held := or (not $cell.names) (hasKey ($cell.names | default dict) $namespace) }}
  {{- range $cell.patterns }}{{ $held = and $held (regexMatch . $namespace) }}{{ end }}
  {{- if and $held (not (hasKey $cell.claimed $namespace)) (not (include "lockstep.among" (list $cell.without $namespace))) }}yes{{ end }}
{{- end }}

{{/* (selectors, labels): JSON of selectors that do not overlap, and match what those do unless it has all the labels. */}}
{{- define "lockstep.lacking" }}
  {{- $labels := last . }}
  {{- $out := list }}
  {{- range $selector := first . }}
    {{- $apart := false }}
    {{- range $key, $value := $labels }}
      {{- $apart = or $apart (ne (dig $key $value $selector.in) $value) (has $value (dig $key list $selector.notIn)) }}
    {{- end }}
    {{- if $apart }}
      {{- $out = append $out $selector }}
    {{- else }}
      {{- range $key, $value := $labels }}
        {{- if not (hasKey $selector.in $key) }}
          {{- $lacking := deepCopy $selector }}
          {{- $_ := set $lacking.notIn $key (append (dig $key list $selector.notIn) $value) }}
          {{- $out = append $out $lacking }}
          {{- $_ := set $selector.in $key $value }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- toJson $out }}
{{- end }}

{{/* (part, names to leave out, the only names to select): the body of a namespaceSelector, or nothing. */}}
{{- define "lockstep.selector" }}
  {{- $selector := (first .).selector }}
  {{- $requirements := list }}
  {{- with index . 1 }}{{ $requirements = list (printf "{key: kubernetes.io/metadata.name, operator: NotIn, values: %s}" (toJson .)) }}{{ end }}
  {{- with index . 2 }}
    {{- $names := toJson . | replace "," ", " | wrap 64 | indent 12 | trim }}
    {{- $requirements = append $requirements (printf "{key: kubernetes.io/metadata.name, operator: In, values: %s}" $names) }}
  {{- end }}
  {{- range $key, $values := $selector.notIn }}
    {{- $requirements = append $requirements (printf "{key: %q, operator: NotIn, values: %s}" $key (toJson $values)) }}
  {{- end }}
  {{- with $selector.in }}
      matchLabels: {{ toJson . }}
  {{- end }}
  {{- with $requirements }}
      matchExpressions:
    {{- range . }}
        - {{ . }}
    {{- end }}
  {{- end }}
{{- end }}
