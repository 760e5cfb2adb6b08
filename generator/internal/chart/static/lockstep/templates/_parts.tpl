{{/*
A part is one VAP, with a binding or a Constraint for each of its selectors. It is a cell, or a share of one, with its
`name`, its `params` and the `rule` that it enforces. That is an exception's own for the parts that judge by other params,
or with another action.
*/}}

{{/*
(context, rule): sets the rule's `parts`, in the order in which an upgrade must write them. An exception's come first,
since the rule's own parts leave to them whatever the exception covers.

A rule that matches no namespace has no part, because an empty list means every namespace to Gatekeeper.
*/}}
{{- define "lockstep.split" }}
  {{- $c := first . }}
  {{- $rule := last . }}
  {{- $_ := set $rule "parts" list }}
  {{- range $own := $rule.exceptions }}
    {{- if $own.rule }}{{ include "lockstep.addExceptionParts" (list $c $rule $own) }}{{ end }}
  {{- end }}
  {{- range $i, $cell := $rule.cells }}
    {{- include "lockstep.tabulate" (list $c $rule $cell nil) }}
    {{- include "lockstep.addParts" (list $c $rule (set $cell "first" (not $i)) nil) }}
    {{- if and $c.cel $rule.namesake (first $cell.selectors).in }}
      {{- include "lockstep.warning" (list $c (print $rule.key ".match.kinds") (printf "the API server takes the labels of %s for those of their namespace, so they get past a VAP for the tier %s; choose their namespaces by name or pattern instead" $rule.namesake $cell.tier)) }}
    {{- end }}
  {{- end }}
  {{- if and $c.rego $rule.cells (not $rule.needsTier) }}{{ include "lockstep.addGatorPart" . }}{{ end }}
{{- end }}

{{/*
(context, rule). `gator test` puts a manifest with no namespace into one whose name is empty. Unless a part matches that
already, this adds a Constraint that matches nothing else, and so nothing on a cluster. It has the first cell's usual defaults.
*/}}
{{- define "lockstep.addGatorPart" }}
  {{- $c := first . }}
  {{- $rule := last . }}
  {{- $needed := $rule.judgesOthers }}
  {{- range $part := $rule.parts }}
    {{- $matches := not (or $part.exception $part.names $part.starts (first $part.selectors).in) }}
    {{- range $part.params.rule_patterns }}{{ $matches = and $matches (regexMatch . "") }}{{ end }}
    {{- $needed = and $needed (not $matches) }}
  {{- end }}
  {{- if $needed }}
    {{- $named := dict }}
    {{- range splitList "" "0123456789abcdefghijklmnopqrstuvwxyz" }}{{ $_ := set $named (print . "*") true }}{{ end }}
    {{- $part := dict "gatorOnly" true "rule" $rule "params" (omit $rule.params) "usual" (first $rule.cells).usual "keyLength" 63 }}
    {{- $_ := merge $part (dict "tables" (dict "defaults" dict) "without" (dict "names" $named) "claimed" dict "selectors" (list dict)) }}
    {{- $_ := set $part "name" (printf "%s.%s.no-namespace" $c.root.Release.Name $rule.name | include "lockstep.name") }}
    {{- include "lockstep.setTables" (list $c $rule $part) }}
    {{- $_ := set $rule "parts" (append $rule.parts $part) }}
  {{- end }}
{{- end }}

{{/* (context, rule, own exception): narrows each cell to the exception. Cells that then differ only in labels share a part. */}}
{{- define "lockstep.addExceptionParts" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $own := last . }}
  {{- $alike := dict }}
  {{- $cells := list }}
  {{- range $cell := $rule.cells }}
    {{- $narrow := omit $cell }}
    {{- if include "lockstep.narrow" (list $c $narrow $own.exception) }}
      {{- include "lockstep.tabulate" (list $c $rule $narrow $own) }}
      {{- $likeness := omit $narrow "suffix" "tier" "selectors" "entries" | toJson }}
      {{- with get $alike $likeness }}
        {{- $_ := set . "selectors" (concat .selectors $narrow.selectors) }}
      {{- else }}
        {{- $_ := set $alike $likeness $narrow }}
        {{- $cells = append $cells $narrow }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- range $cell := $cells }}
    {{- $_ := set $cell "suffix" (print ".except-" $own.exception.name (eq (len $cells) 1 | ternary "" $cell.suffix)) }}
    {{- $_ := set $cell "selectors" (include "lockstep.united" $cell.selectors | fromJsonArray) }}
    {{- include "lockstep.addParts" (list $c $rule $cell $own) }}
  {{- end }}
{{- end }}

{{/* (context, cell, exception): takes from the cell what the exception is not for, and writes something if any is left. */}}
{{- define "lockstep.narrow" }}
  {{- $c := first . }}
  {{- $cell := index . 1 }}
  {{- $e := last . }}
  {{- $wide := or $e.where.patterns (not $e.namespaces) }}
  {{- if and $wide (not $cell.names) (or (not $e.tiers) (has $cell.tier $e.tiers)) }}
    {{- with $e.namespaces }}
      {{- $_ := set $cell "patterns" (append $cell.patterns (include "lockstep.regex" .)) }}
      {{- $_ := set $cell "without" (deepCopy $cell.without) }}
      {{- range include "lockstep.system" . | splitList " " }}
        {{- if and (not (hasKey $e.where.names .)) (include "lockstep.mayHold" (list $cell .)) }}{{ $_ := set $cell.without.names . true }}{{ end }}
      {{- end }}
    {{- end -}}
    yes
  {{- else }}
    {{- $names := dict }}
    {{- range $namespace, $_ := $wide | empty | ternary $e.where.names ($cell.names | default $c.tenants) }}
      {{- $inTier := or (not $e.tiers) (has (dig $namespace "tier" $cell.tier $c.tenants) $e.tiers) }}
      {{- if and $inTier (or (not $e.namespaces) (include "lockstep.among" (list $e.where $namespace))) (include "lockstep.mayHold" (list $cell $namespace)) }}
        {{- $_ := set $names $namespace true }}
      {{- end }}
    {{- end }}
    {{- range $key, $value := dict "names" $names "patterns" list "claimed" dict "without" (dict "names" dict "patterns" list) }}{{ $_ := set $cell $key $value }}{{ end }}
    {{- if $names }}yes{{ end }}
  {{- end }}
{{- end }}

{{/* (context, rule, cell, own exception or nil): adds a part for each of the cell's shares. */}}
{{- define "lockstep.addParts" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $cell := index . 2 }}
  {{- $own := last . }}
  {{- include "lockstep.share" (list $c $cell) }}
  {{- range $part := $cell.shares }}
    {{- $_ := set $part "name" (printf "%s.%s%s" $c.root.Release.Name $rule.name $part.suffix | include "lockstep.name") }}
    {{- $_ := set $part "rule" (dig "rule" $rule ($own | default dict)) }}
    {{- $_ := set $part "exception" (dig "exception" "name" "" ($own | default dict)) }}
    {{- $_ := set $part "params" (omit $part.rule.params) }}
    {{- include "lockstep.setPatterns" (list $rule $part) }}
    {{- include "lockstep.setTables" (list $c $rule $part) }}
    {{- if $own }}{{ include "lockstep.setOtherwise" (list $c $rule $part $own) }}{{ end }}
    {{- if gt (toJson $part.params.rule_exceptions | len) 95000 }}
      {{- include "lockstep.problem" (list $c $rule.key "the exceptions for one of its namespaces are too long for one expression; list their namespaces by name, or split the rule") }}
      {{- include "lockstep.failOnProblems" $c }}
    {{- end }}
    {{- $_ := set $rule "parts" (append $rule.parts $part) }}
  {{- end }}
{{- end }}

{{/* (name): Gatekeeper takes names of up to 63 characters. */}}
{{- define "lockstep.name" }}
  {{- gt (len .) 63 | ternary (printf "%s-%s" (trunc 54 . | trimAll ".-") (sha256sum . | trunc 8)) . }}
{{- end }}

{{/* (rule, part): an object outside any namespace matches every selector and list. Only one part of a rule judges it. */}}
{{- define "lockstep.setPatterns" }}
  {{- $rule := first . }}
  {{- $part := last . }}
  {{- $patterns := $part.patterns }}
  {{- if and $rule.mayBeClusterWide $part.first }}
    {{- $patterns = list }}
    {{- range $part.patterns }}{{ $patterns = append $patterns (replace ")$" "|)$" .) }}{{ end }}
  {{- else if and $rule.mayBeClusterWide (not $patterns) }}
    {{- $patterns = list "." }}
  {{- end }}
  {{- $_ := set $part.params "rule_patterns" $patterns }}
  {{- $_ := set $part.params "rule_excludedPatterns" ($part.without.patterns | empty | ternary list (list $part.without.regex)) }}
{{- end }}

{{/* (context, part): sets the part's `objects`, each as YAML. */}}
{{- define "lockstep.partObjects" }}
  {{- $c := first . }}
  {{- $part := last . }}
  {{- $objects := list }}
  {{- $judgesNamespaces := $part.rule.judgesNamespaces }}
  {{- $judgesOthers := $part.rule.judgesOthers }}
  {{- $cel := and $c.cel (not $part.gatorOnly) }}
  {{- $inBindings := or $judgesNamespaces (gt (len $part.selectors) 1) }}
  {{- $_ := set $part "selector" ($inBindings | ternary dict (first $part.selectors)) }}
  {{- if $cel }}{{ $objects = list (include "lockstep.admissionPolicy" (list $c $part.rule $part)) }}{{ end }}

  {{- range $i, $selector := $part.selectors }}
    {{- $each := set (omit $part) "selector" $selector }}
    {{- $_ := set $each "policyName" $part.name }}
    {{- if $i }}{{ $_ := set $each "name" (printf "%s.%d" $part.name (add1 $i) | include "lockstep.name") }}{{ end }}
    {{- $in := list $c $part.rule $each }}
    {{- if $cel }}
      {{- $labelled := and $inBindings (include "lockstep.selector" (list $each list list)) }}
      {{- if or $judgesOthers (not $labelled) }}
        {{- $objects = append $objects (include "lockstep.binding" (append $in ($labelled | empty | ternary "" "namespaceSelector"))) }}
      {{- end }}
      {{- if and $labelled $judgesNamespaces }}
        {{- $named := set (omit $each) "name" (print $each.name ($judgesOthers | ternary ".namespaces" "")) }}
        {{- $objects = append $objects (include "lockstep.binding" (list $c $part.rule $named "objectSelector")) }}
      {{- end }}
    {{- end }}
    {{- if $c.rego }}{{ $objects = append $objects (include "lockstep.constraint" $in) }}{{ end }}
  {{- end }}
  {{- $_ := set $part "objects" $objects }}
{{- end }}

{{/* (context, rule, part): the start of an admission object's metadata, up to its annotations. */}}
{{- define "lockstep.ruleMetadata" -}}
metadata:
  name: {{ include "lockstep.word" (last .).name }}
  labels:
    {{- include "lockstep.labels" (first .) | nindent 4 }}
    lockstep/rule: {{ include "lockstep.word" (index . 1).name }}
    lockstep/policy: {{ include "lockstep.word" (index . 1).policy.name }}
  {{- with (last .).exception }}
    lockstep/exception: {{ include "lockstep.word" . }}
  {{- end }}
{{- end }}

{{/* (context, rule, part): the annotations of a VAP or a Constraint. */}}
{{- define "lockstep.annotations" }}
  {{- $rule := index . 1 }}
  {{- if regexMatch "<no value>|  |[^ -~]" $rule.description }}
    lockstep/description: {{ include "lockstep.json" $rule.description }}
  {{- else }}
    lockstep/description: >-{{ wrap 120 $rule.description | nindent 6 }}
  {{- end }}
  {{- with $rule.features }}
    lockstep/features: {{ join "," . | quote }}
  {{- end }}
  {{- include "lockstep.scopeAnnotations" . }}
{{- end }}
