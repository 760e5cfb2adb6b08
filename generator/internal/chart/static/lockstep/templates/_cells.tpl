{{/*
A cell is a set of namespaces that one VAP can match. A rule's cells never overlap.

  suffix     for the objects' name
  tier       that of its namespaces that are no tenants, or empty
  names      a dict, if it lists its namespaces. Otherwise it has all of them that
  patterns   match each of these regular expressions,
  without    match none of these names and patterns, and
  claimed    are not in this dict.
  selectors  Either way, a namespace's labels meet one of these.

Only a selector can read a namespace's labels on Gatekeeper, so a labelled tier is a cell of its own.

The cells are in the order in which an upgrade must write them. One that takes a namespace from another comes before it,
so the widest is the last, and it keeps the rule's plain name whatever other cells come and go.
*/}}

{{/* (context, rule): sets the rule's `cells`. */}}
{{- define "lockstep.findCells" }}
  {{- $c := first . }}
  {{- $rule := last . }}
  {{- $_ := set $rule "cells" list }}
  {{- /* Only a tenant's tier is known here. Where the tier matters, any other name is treated as a pattern. */}}
  {{- $others := $rule.patterns }}
  {{- $named := dict }}
  {{- range $namespace, $_ := $rule.namespaces }}
    {{- if and $rule.splitTiers (not (hasKey $c.tenants $namespace)) }}{{ $others = append $others $namespace }}{{ else }}{{ $_ := set $named $namespace true }}{{ end }}
  {{- end }}
  {{- $within := $others | empty | ternary list (list $others) }}
  {{- $wide := or $rule.everywhere $others }}
  {{- $split := and $wide $rule.splitTiers }}
  {{- $hasRest := and $wide (not $rule.needsTier) }}
  {{- if $named }}
    {{- include "lockstep.addCell" (list $rule (dict "suffix" ($hasRest | empty | ternary "" ".listed") "names" $named)) }}
  {{- end }}

  {{- $claimed := $split | empty | ternary (merge dict $c.tenants $rule.namespaces) $c.tenants }}
  {{- $without := $split | empty | ternary $rule.patterns list }}
  {{- $rest := list (dict "in" dict "notIn" dict) }}
  {{- range $name, $tier := $c.tiers }}
    {{- $whole := has $name $rule.tiers }}
    {{- if and $tier.namespaces (or $whole $split) }}
      {{- $cell := dict "suffix" (print ".named-" $name) "tier" $name "without" $without "claimed" $claimed }}
      {{- include "lockstep.addCell" (list $rule (set $cell "within" (prepend ($whole | ternary list $within) $tier.namespaces))) }}
    {{- end }}
    {{- $without = concat $without $tier.namespaces }}
  {{- end }}
  {{- range $name, $tier := $c.tiers }}
    {{- $whole := has $name $rule.tiers }}
    {{- if and $tier.labels (or $whole (and $split (hasKey $rule.splitTiers $name))) }}
      {{- $cell := dict "suffix" (print ".labelled-" $name) "tier" $name "within" ($whole | ternary list $within) "without" $without "claimed" $claimed }}
      {{- include "lockstep.addCell" (list $rule (set $cell "selectors" (list (dict "in" $tier.labels "notIn" dict)))) }}
      {{- $rest = include "lockstep.lacking" (list $rest $tier.labels) | fromJsonArray }}
    {{- end }}
  {{- end }}

  {{- if and $hasRest $split }}
    {{- include "lockstep.addCell" (list $rule (dict "within" $within "without" $without "claimed" $claimed "selectors" $rest)) }}
  {{- else if $hasRest }}
    {{- include "lockstep.addCell" (list $rule (dict "within" $within "claimed" $rule.namespaces)) }}
  {{- end }}
{{- end }}

{{/*
(rule, draft): completes a cell and adds it. In place of `patterns` the draft has `within`, lists of names and patterns,
and its `without` is such a list too. Of the claimed names the cell keeps those that it would match otherwise.
*/}}
{{- define "lockstep.addCell" }}
  {{- $rule := first . }}
  {{- $draft := last . }}
  {{- $cell := dict "suffix" ($draft.suffix | default "") "tier" ($draft.tier | default "") "names" ($draft.names | default dict) "patterns" list "without" dict "claimed" dict }}
  {{- $_ := set $cell "selectors" ($draft.selectors | default (list (dict "in" dict "notIn" dict))) }}
  {{- range $draft.within }}{{ $_ := set $cell "patterns" (append $cell.patterns (include "lockstep.regex" .)) }}{{ end }}
  {{- include "lockstep.sortNames" (list ($cell.names | empty | ternary (concat $rule.excluded ($draft.without | default list)) list) $cell.without) }}
  {{- $_ := set $rule "cells" (append $rule.cells $cell) }}

  {{- /* A regular expression cannot pass over the system's namespaces, so they are taken out, or put back, by name. */}}
  {{- $putBack := dict }}
  {{- range $namespace := $cell.names | empty | ternary (include "lockstep.system" . | splitList " ") list }}
    {{- $belongs := not (or (hasKey $cell.without.names $namespace) (hasKey ($draft.claimed | default dict) $namespace)) }}
    {{- range $draft.within }}{{ $belongs = and $belongs (has $namespace .) }}{{ end }}
    {{- $matched := include "lockstep.mayHold" (list $cell $namespace) }}
    {{- if and $matched (not $belongs) }}{{ $_ := set $cell.without.names $namespace true }}{{ end }}
    {{- if and $belongs (not $matched) }}{{ $_ := set $putBack $namespace true }}{{ end }}
  {{- end }}
  {{- if $putBack }}
    {{- include "lockstep.addCell" (list $rule (dict "suffix" (print $cell.suffix ".system") "tier" $cell.tier "names" $putBack "selectors" $cell.selectors)) }}
  {{- end }}

  {{- $claimed := dict }}
  {{- range $namespace, $_ := $draft.claimed }}
    {{- if include "lockstep.mayHold" (list $cell $namespace) }}{{ $_ := set $claimed $namespace true }}{{ end }}
  {{- end }}
  {{- $_ := set $cell "claimed" $claimed }}
{{- end }}

{{/* (cell, namespace): writes something unless the name alone keeps the namespace out of the cell. */}}
{{- define "lockstep.mayHold" }}
  {{- $cell := first . }}
  {{- $namespace := last . }}
  {{- $held := or (not $cell.names) (hasKey $cell.names $namespace) }}
  {{- range $cell.patterns }}{{ $held = and $held (regexMatch . $namespace) }}{{ end }}
  {{- $left := or (hasKey $cell.claimed $namespace) (hasKey $cell.without.names $namespace) }}
  {{- if and $held (not $left) (not (and $cell.without.patterns (regexMatch $cell.without.regex $namespace))) }}yes{{ end }}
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

{{/* (selectors): JSON of selectors that match the same. Those that only ask for a value of the same label become one. */}}
{{- define "lockstep.united" }}
  {{- $out := list }}
  {{- $values := dict }}
  {{- range . }}
    {{- if and (gt (len $) 1) (eq (len .in) 1) (not .notIn) }}
      {{- range $key, $value := .in }}{{ $_ := set $values $key (append (get $values $key | default list) $value) }}{{ end }}
    {{- else }}
      {{- $out = append $out . }}
    {{- end }}
  {{- end }}
  {{- range $key, $each := $values }}{{ $out = append $out (dict "anyOf" (dict $key $each)) }}{{ end }}
  {{- toJson $out }}
{{- end }}

{{/* (part, names to leave out, the only names to select): the body of a namespaceSelector, or nothing. */}}
{{- define "lockstep.selector" }}
  {{- $selector := (first .).selector }}
  {{- $requirements := list }}
  {{- with index . 1 }}{{ $requirements = list (printf "{key: kubernetes.io/metadata.name, operator: NotIn, values: %s}" (toJson .)) }}{{ end }}
  {{- with index . 2 }}
    {{- $names := toJson . | replace "," ", " | wrap 64 | indent 10 | trim }}
    {{- $requirements = append $requirements (printf "{key: kubernetes.io/metadata.name, operator: In, values: %s}" $names) }}
  {{- end }}
  {{- range $key, $values := $selector.anyOf }}
    {{- $requirements = append $requirements (printf "{key: %q, operator: In, values: %s}" $key (toJson $values)) }}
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
