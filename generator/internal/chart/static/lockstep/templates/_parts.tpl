{{/*
(context, rule): sets the rule's `parts`. Each is one VAP and one Constraint: a cell, or a share of one, with its `name`,
its `params` and the `rule` that it enforces. That is an exception's own for the parts that judge by other params, or with
another action.

A rule that matches no namespace has no part, because an empty list means every namespace to Gatekeeper.
*/}}
{{- define "lockstep.split" }}
  {{- $c := first . }}
  {{- $rule := last . }}
  {{- $_ := set $rule "parts" list }}
  {{- range $cell := $rule.cells }}
    {{- include "lockstep.addParts" (list $c $rule $cell nil) }}
  {{- end }}
  {{- range $own := $rule.exceptions }}
    {{- range $cell := $rule.cells }}
      {{- if and $own.rule (include "lockstep.meets" (list $own.exception $cell)) }}
        {{- $narrow := set (omit $cell "suffix") "suffix" (print ".except-" $own.exception.name $cell.suffix) }}
        {{- if $cell.names }}
          {{- $_ := set $narrow "names" dict }}
          {{- range $namespace, $_ := $cell.names }}
            {{- if include "lockstep.among" (list $own.exception.where $namespace) }}{{ $_ := set $narrow.names $namespace true }}{{ end }}
          {{- end }}
        {{- else if $own.exception.namespaces }}
          {{- $_ := set $narrow "patterns" (concat $cell.patterns $own.entry.namespaces) }}
        {{- end }}
        {{- include "lockstep.addParts" (list $c $rule $narrow $own) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/*
(context, rule, cell, own exception or nil). Nearly every cell is one part. It is split only where its tenants would not
fit: `kubectl apply` keeps a copy of an object in an annotation of at most 256 KiB, and the tenants' quotas are one
expression of at most 100,000 characters, as the exceptions are. Gatekeeper converts those quotas anew for each review,
so a part has at most 1,500.
*/}}
{{- define "lockstep.addParts" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $cell := index . 2 }}
  {{- $own := last . }}
  {{- $judge := dig "rule" $rule ($own | default dict) }}
  {{- $params := omit $judge.params }}
  {{- $differences := dict }}
  {{- if $rule.needsTier }}{{ include "lockstep.readQuotas" (list $c $rule $cell $params $differences) }}{{ end }}
  {{- $excepted := dict }}
  {{- range $rule.exceptions }}
    {{- $size := toJson .entry | len }}
    {{- range $namespace, $_ := .exception.where.names }}{{ $_ := set $excepted $namespace (add $size (get $excepted $namespace | default 0)) }}{{ end }}
  {{- end }}

  {{- $groups := $cell.names | empty | ternary (list (dict "tenants" dict)) list }}
  {{- $room := dict }}
  {{- range $namespace, $_ := $cell.names }}
    {{- if or (not $groups) (lt $room.bytes 0) (lt $room.data 0) (le $room.entries 0) }}
      {{- $groups = append $groups (dict "names" dict "tenants" dict) }}
      {{- $room = dict "bytes" 215000 "data" 80000 "entries" 1500 }}
    {{- end }}
    {{- $group := last $groups }}
    {{- $_ := set $group.names $namespace true }}
    {{- $data := get $excepted $namespace | default 0 }}
    {{- with get $differences $namespace }}
      {{- $key := trunc (sub 0 $cell.keyLength | int) $namespace }}
      {{- $_ := set $group.tenants $key . }}
      {{- $data = add $data (len $key) (toJson . | len) 4 }}
      {{- $_ := set $room "entries" (sub $room.entries 1) }}
    {{- end }}
    {{- $_ := set $room "data" (sub $room.data $data) }}
    {{- $_ := set $room "bytes" (sub $room.bytes (add $data (len $namespace) 3)) }}
  {{- end }}

  {{- range $i, $group := $groups }}
    {{- $name := printf "%s.%s%s" $c.root.Release.Name $rule.name $cell.suffix }}
    {{- if $i }}{{ $name = printf "%s.%d" $name (add1 $i) }}{{ end }}
    {{- /* Gatekeeper takes names of up to 63 characters. */}}
    {{- if gt (len $name) 63 }}{{ $name = printf "%s-%s" (trunc 54 $name | trimAll ".-") (sha256sum $name | trunc 8) }}{{ end }}
    {{- $part := omit $cell "names" }}
    {{- range $key, $value := dict "name" $name "names" $group.names "rule" $judge "params" (omit $params) "exception" (dig "exception" "name" "" ($own | default dict)) }}
      {{- $_ := set $part $key $value }}
    {{- end }}
    {{- $_ := set $part.params "rule_tenants" $group.tenants }}
    {{- include "lockstep.setPatterns" (list $rule $part) }}
    {{- include "lockstep.setExceptions" (list $rule $part $own) }}
    {{- if gt (toJson $part.params.rule_exceptions | len) 95000 }}
      {{- include "lockstep.problem" (list $c $rule.key "its exceptions are too long for one expression; list its namespaces by name, or split the rule") }}
    {{- else if gt (keys $part.claimed | join "','" | len) 215000 }}
      {{- include "lockstep.problem" (list $c $rule.key "too many tenants must be told apart from its patterns and labels; put them in a tier by pattern") }}
    {{- end }}
    {{- include "lockstep.failOnProblems" $c }}
    {{- $_ := set $rule "parts" (append $rule.parts $part) }}
  {{- end }}
{{- end }}

{{/* (rule, part): an object outside any namespace matches every selector and list. Only a rule's first part judges it. */}}
{{- define "lockstep.setPatterns" }}
  {{- $rule := first . }}
  {{- $part := last . }}
  {{- $patterns := $part.patterns }}
  {{- if and $rule.mayBeClusterWide (not $rule.parts) }}
    {{- $patterns = list }}
    {{- range $part.patterns }}{{ $patterns = append $patterns (replace ")$" "|)$" .) }}{{ end }}
  {{- else if and $rule.mayBeClusterWide (not $patterns) }}
    {{- $patterns = list "." }}
  {{- end }}
  {{- $_ := set $part.params "rule_patterns" $patterns }}
  {{- $_ := set $part.params "rule_excludedPatterns" ($part.without.patterns | empty | ternary list (list $part.without.regex)) }}
{{- end }}

{{/*
(context, rule, cell, params, out): sets the params that lib/tenant.yaml reads. Most tenants have the cell's most usual tier
and nothing of their own, and so need no entry; the others' go into the dict `out`.
*/}}
{{- define "lockstep.readQuotas" }}
  {{- $c := first . }}
  {{- $cell := index . 2 }}
  {{- $params := index . 3 }}
  {{- $out := last . }}
  {{- $counts := $cell.tier | empty | ternary dict (dict $cell.tier 1) }}
  {{- range $namespace, $_ := $cell.names }}
    {{- $tier := (get $c.tenants $namespace).tier }}
    {{- $_ := set $counts $tier (get $counts $tier | default 0 | add1) }}
  {{- end }}
  {{- $usual := "" }}
  {{- $tiers := dict }}
  {{- $keys := dict }}
  {{- range $tier, $count := $counts }}
    {{- if gt $count (get $counts $usual | default 0) }}{{ $usual = $tier }}{{ end }}
    {{- $_ := set $tiers $tier (get $c.tiers $tier).quota }}
    {{- range $key, $_ := get $tiers $tier }}{{ $_ := set $keys $key true }}{{ end }}
  {{- end }}
  {{- range $namespace, $_ := $cell.names }}
    {{- $tenant := get $c.tenants $namespace }}
    {{- $own := omit $tenant.quota "tier" }}
    {{- range $key, $_ := $own }}{{ $_ := set $keys $key true }}{{ end }}
    {{- if ne $tenant.tier $usual }}{{ $_ := set $own "tier" $tenant.tier }}{{ end }}
    {{- $_ := set $out $namespace $own }}
  {{- end }}
  {{- if gt (toJson $tiers | len) 90000 }}
    {{- include "lockstep.problem" (list $c (index . 1).key "its tiers' quotas are too long for one expression; split the rule by tier") }}
  {{- end }}
  {{- include "lockstep.chooseTenantKey" (list $cell $params) }}
  {{- $_ := set $params "rule_usualTier" $usual }}
  {{- $_ := set $params "rule_tiers" $tiers }}
  {{- $_ := set $params "rule_quotaKeys" (keys $keys | sortAlpha) }}
{{- end }}

{{/*
(cell, params): sets the cell's `keyLength`, and the pattern that finds so much of a name's end. A cell matches only the
namespaces that it lists, so an ending that tells those apart is key enough. With thousands of tenants, that keeps a copy
of every name out of Helm's 1 MiB.
*/}}
{{- define "lockstep.chooseTenantKey" }}
  {{- $cell := first . }}
  {{- $params := last . }}
  {{- $names := $cell.names | default dict }}
  {{- $_ := set $cell "keyLength" 63 }}
  {{- $_ := set $params "rule_tenantKey" ".*" }}
  {{- range $length := list 4 6 8 12 16 24 32 }}
    {{- if and (gt (len $names) 1000) (eq $cell.keyLength 63) }}
      {{- $endings := dict }}
      {{- range $namespace, $_ := $names }}{{ $_ := set $endings (trunc (sub 0 $length | int) $namespace) true }}{{ end }}
      {{- if eq (len $endings) (len $names) }}
        {{- $_ := set $cell "keyLength" $length }}
        {{- $_ := set $params "rule_tenantKey" (printf ".{0,%d}$" $length) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, rule, part): the start of an admission object's metadata, up to its annotations. */}}
{{- define "lockstep.ruleMetadata" -}}
metadata:
  name: {{ (last .).name | quote }}
  labels:
    {{- include "lockstep.labels" (first .) | nindent 4 }}
    lockstep/rule: {{ (index . 1).name | quote }}
    lockstep/policy: {{ (index . 1).policy.name | quote }}
  {{- with (last .).exception }}
    lockstep/exception: {{ quote . }}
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
{{- end }}
