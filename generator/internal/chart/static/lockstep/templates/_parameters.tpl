{{/*
(context, rule, params): sets the rule's `params`, flat and as CEL sees them, and its `ordered`: by dotted name, the
values that have an order.
*/}}
{{- define "lockstep.readParameters" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $given := last . }}
  {{- range $parameter := $rule.policy.parameters }}
    {{- $value := $given }}
    {{- range $parameter.path }}
      {{- if kindIs "map" $value }}{{ $value = index $value . }}{{ end }}
    {{- end }}
    {{- if kindIs "invalid" $value }}
      {{- $value = $parameter.default }}
      {{- with $parameter.defaultWhen }}{{ $value = not (empty (get $rule.params (replace "." "_" .))) }}{{ end }}
    {{- end }}
    {{- if kindIs "invalid" $value }}
      {{- include "lockstep.problem" (list $c (printf "%s.params.%s" $rule.key (join "." $parameter.path)) "missing; add it") }}
      {{- $value = get (dict "array" list "integer" 0 "quantity" "0" "resources" dict "map" dict "ratios" dict "patterns" dict) $parameter.type }}
    {{- end }}
    {{- $parent := $rule.nested }}
    {{- range initial $parameter.path }}
      {{- $_ := set $parent . (get $parent . | default dict) }}
      {{- $parent = get $parent . }}
    {{- end }}
    {{- $_ := set $parent (last $parameter.path) $value }}

    {{- $name := join "." $parameter.path }}
    {{- $key := printf "%s.params.%s" $rule.key $name }}
    {{- $ordered := dict }}
    {{- if eq $parameter.type "integer" }}
      {{- $value = int64 $value }}
      {{- $_ := set $ordered "" (dict "key" $key "text" (toString $value) "order" $value) }}
    {{- else if eq $parameter.type "quantity" }}
      {{- $_ := set $ordered "" dict }}
      {{- include "lockstep.quantity" (list $c $key $value (get $ordered "")) }}
      {{- $value = (get $ordered "").text }}
    {{- else if eq $parameter.type "resources" }}
      {{- include "lockstep.quantities" (list $c $key $value $ordered) }}
      {{- $value = list }}
      {{- range $resource, $quantity := $ordered }}
        {{- $value = append $value (dict "key" $resource "value" $quantity.text) }}
        {{- if hasPrefix "requests." $resource }}
          {{- include "lockstep.mistake" (list $c $quantity.key (printf "this is a quota's key; did you mean %s?" (trimPrefix "requests." $resource))) }}
        {{- end }}
      {{- end }}
    {{- else if eq $parameter.type "ratios" }}
      {{- $value = include "lockstep.ratios" (list $c $key $value) | fromJsonArray }}
    {{- else if has $parameter.type (list "map" "patterns") }}
      {{- if and (eq $parameter.type "patterns") (not $value) (not (hasKey $parameter "default")) }}
        {{- include "lockstep.problem" (list $c $key "missing; add it") }}
      {{- end }}
      {{- $value = include "lockstep.entries" $value | fromJsonArray }}
    {{- else if eq ($parameter.items | default "") "portRange" }}
      {{- $value = include "lockstep.portRanges" (list $c $key $value) | fromJsonArray }}
    {{- end }}
    {{- if ne $parameter.type "integer" }}{{ include "lockstep.checkRange" (list $c $parameter $ordered) }}{{ end }}
    {{- $_ := set $rule.ordered $name $ordered }}
    {{- $_ := set $rule.params (join "_" $parameter.path) $value }}
  {{- end }}
{{- end }}

{{/* (mapping): JSON of its {key, value} pairs in order of key. CEL walks a map in random order, and a list in its own. */}}
{{- define "lockstep.entries" }}
  {{- $entries := list }}
  {{- range $key, $value := . }}{{ $entries = append $entries (dict "key" $key "value" $value) }}{{ end }}
  {{- toJson $entries }}
{{- end }}

{{/* (context, key, mapping): JSON of its entries, each with its number as text, and in `thousandths`. */}}
{{- define "lockstep.ratios" }}
  {{- $in := . }}
  {{- $entries := list }}
  {{- range $resource, $number := last . }}
    {{- $ratio := dict }}
    {{- include "lockstep.quantity" (list (first $in) (print (index $in 1) "." $resource) $number $ratio) }}
    {{- if not (hasSuffix "m" $ratio.milli) }}
      {{- include "lockstep.problem" (list (first $in) $ratio.key (printf "%s has more than three decimals; round it" $ratio.text)) }}
    {{- end }}
    {{- $entries = append $entries (dict "key" $resource "value" $ratio.text "thousandths" (trimSuffix "m" $ratio.milli)) }}
  {{- end }}
  {{- toJson $entries }}
{{- end }}

{{/* (context, key, list): JSON of its ports and ranges, as text. */}}
{{- define "lockstep.portRanges" }}
  {{- $in := . }}
  {{- $ranges := list }}
  {{- range $i, $range := last . }}
    {{- $ends := toString $range | splitList "-" }}
    {{- if or (gt (first $ends | atoi) (last $ends | atoi)) (gt (last $ends | atoi) 65535) }}
      {{- include "lockstep.problem" (list (first $in) (printf "%s.%d" (index $in 1) $i) (printf "%v is no range of ports; write the lower first, and none above 65535" $range)) }}
    {{- end }}
    {{- $ranges = append $ranges (toString $range) }}
  {{- end }}
  {{- toJson $ranges }}
{{- end }}

{{/* (context, parameter, quantities): a schema's minimum and maximum cannot read quantities. */}}
{{- define "lockstep.checkRange" }}
  {{- $c := first . }}
  {{- $parameter := index . 1 }}
  {{- range $quantity := last . }}
    {{- $bound := dict }}
    {{- with $parameter.minimum }}
      {{- include "lockstep.quantity" (list $c $quantity.key . $bound) }}
      {{- if lt $quantity.order $bound.order }}
        {{- include "lockstep.problem" (list $c $quantity.key (printf "%s is too small; set at least %s, or leave it out" $quantity.text .)) }}
      {{- end }}
    {{- end }}
    {{- with $parameter.maximum }}
      {{- include "lockstep.quantity" (list $c $quantity.key . $bound) }}
      {{- if gt $quantity.order $bound.order }}
        {{- include "lockstep.problem" (list $c $quantity.key (printf "%s is too large; set at most %s" $quantity.text .)) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, rule): checks the policy's `ascending` chains with each set of container defaults that the rule meets. */}}
{{- define "lockstep.checkDefaultsFit" }}
  {{- $c := first . }}
  {{- $rule := last . }}
  {{- $met := dict "" dict }}
  {{- $exempt := dict }}
  {{- include "lockstep.sortNames" (list $rule.excluded $exempt) }}
  {{- $matched := dict }}
  {{- include "lockstep.sortNames" (list $rule.patterns $matched) }}
  {{- range $namespace, $tenant := $c.tenants }}
    {{- if and (not (hasKey $met $tenant.defaults.key)) (or $rule.everywhere (hasKey $rule.namespaces $namespace) (and $rule.patterns (include "lockstep.among" (list $matched $namespace)))) }}
      {{- if not (include "lockstep.among" (list $exempt $namespace)) }}{{ $_ := set $met $tenant.defaults.key $tenant.defaults }}{{ end }}
    {{- end }}
  {{- end }}
  {{- range $name, $tier := $c.tiers }}
    {{- if and $tier.open (or $rule.everywhere (has $name $rule.tiers)) }}{{ $_ := set $met $tier.defaults.key $tier.defaults }}{{ end }}
  {{- end }}
  {{- range $met }}{{ include "lockstep.checkChains" (list $c $rule .) }}{{ end }}
{{- end }}

{{/* (context, rule, container defaults) */}}
{{- define "lockstep.checkChains" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $_ := set $rule.ordered "containerDefaults.requests" ((last .).requests | default dict) }}
  {{- $_ := set $rule.ordered "containerDefaults.limits" ((last .).limits | default dict) }}
  {{- range $chain := $rule.policy.ascending }}
    {{- range $i, $lower := $chain }}
      {{- range slice $chain (add1 $i) }}
        {{- include "lockstep.checkAscending" (list $c (get $rule.ordered $lower) (get $rule.ordered .)) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, lower, upper): two dicts of ordered values. Where both have a name, the first must not be above. */}}
{{- define "lockstep.checkAscending" }}
  {{- $in := . }}
  {{- range $name, $low := index . 1 }}
    {{- with get (last $in) $name }}
      {{- if gt $low.order .order }}
        {{- include "lockstep.problem" (list (first $in) $low.key (printf "%s is above %s, which is %s; change one of them" $low.text .key .text)) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (rule): the policy's description, with the parameters that say something. */}}
{{- define "lockstep.describe" }}
  {{- $rule := . }}
  {{- $said := list }}
  {{- range $rule.policy.parameters }}
    {{- $value := get $rule.params (join "_" .path) }}
    {{- $words := list }}
    {{- range kindIs "slice" $value | ternary $value (list $value) }}
      {{- $word := kindIs "map" . | ternary "" (toString .) }}
      {{- if kindIs "map" . }}{{ $word = print .key " " (regexMatch "^[^ ,;]+$" .value | ternary .value (quote .value)) }}{{ end }}
      {{- $words = append $words (or (kindIs "map" .) (regexMatch "^[^ ,;]+$" $word) | ternary $word (quote $word)) }}
    {{- end }}
    {{- $unbounded := and (eq .type "integer") (has (toString $value) (list "9007199254740991" "-9007199254740991")) }}
    {{- if and (not $unbounded) (or $value (eq .type "integer") (not (hasKey . "default"))) }}
      {{- $said = append $said (printf "%s: %s" (join "." .path) (join ", " $words | default "none")) }}
    {{- end }}
  {{- end }}
  {{- trimSuffix "." $rule.policy.description }}{{ with $said }} ({{ join "; " . | abbrev 2000 }}){{ end }}.
{{- end }}
