{{/*
(context, rule): sets the rule's `parts`. Each is one VAP and one Constraint, with its `name`, `namespaces` and `params`.

Nearly every rule is one part. It is split only where its tenants would not fit: `kubectl apply` keeps a copy of an
object in an annotation of at most 256 KiB, and the tenants' quotas are one expression of at most 100,000 characters.
Gatekeeper converts those quotas anew for each review, so a part has at most 1,500.
A rule that matches no namespace has no part, because an empty list means every namespace to Gatekeeper.
*/}}
{{- define "lockstep.split" }}
  {{- $c := first . }}
  {{- $rule := last . }}
  {{- $differences := dict }}
  {{- if has "rule_tenants" $rule.policy.reads }}{{ include "lockstep.readQuotas" (list $c $rule $differences) }}{{ end }}

  {{- $empty := dict "name" "" "namespaces" list "params" (merge (dict "rule_tenants" dict) $rule.params) }}
  {{- $room := 258000 }}
  {{- if gt (len $rule.namespaces) 100 }}
    {{- $room = include "lockstep.admissionPolicy" (list $c $rule $empty) | fromYaml | toJson | len | sub $room }}
  {{- end }}
  {{- $groups := $rule.everywhere | ternary (list (dict "namespaces" dict "tenants" dict)) list }}
  {{- $size := 0 }}
  {{- $quotaSize := 0 }}
  {{- $entries := 0 }}
  {{- range $namespace, $_ := $rule.namespaces }}
    {{- if or (not $groups) (gt $size $room) (gt $quotaSize 90000) (ge $entries 1500) }}
      {{- $groups = append $groups (dict "namespaces" dict "tenants" dict) }}
      {{- $size = 0 }}
      {{- $quotaSize = 0 }}
      {{- $entries = 0 }}
    {{- end }}
    {{- $group := last $groups }}
    {{- $_ := set $group.namespaces $namespace true }}
    {{- $size = add $size (len $namespace) 3 }}
    {{- with get $differences $namespace }}
      {{- $key := trunc (sub 0 $rule.keyLength | int) $namespace }}
      {{- $_ := set $group.tenants $key . }}
      {{- $entry := add (len $key) (toJson . | len) 4 }}
      {{- $size = add $size $entry }}
      {{- $quotaSize = add $quotaSize $entry }}
      {{- $entries = add1 $entries }}
    {{- end }}
  {{- end }}

  {{- $parts := list }}
  {{- range $i, $group := $groups }}
    {{- $name := printf "%s.%s" $c.root.Release.Name $rule.name }}
    {{- if $i }}{{ $name = printf "%s.%d" $name (add1 $i) }}{{ end }}
    {{- /* Gatekeeper takes names of up to 63 characters. */}}
    {{- if gt (len $name) 63 }}{{ $name = printf "%s-%s" (trunc 54 $name | trimAll ".-") (sha256sum $name | trunc 8) }}{{ end }}
    {{- $params := omit $rule.params "rule_tenants" }}
    {{- $_ := set $params "rule_tenants" $group.tenants }}
    {{- $parts = append $parts (dict "name" $name "namespaces" (keys $group.namespaces | sortAlpha) "params" $params) }}
  {{- end }}
  {{- $_ := set $rule "parts" $parts }}
{{- end }}

{{/*
(context, rule, out): sets the parameters that lib/tenant.yaml reads. Most tenants have the rule's most usual tier and
nothing of their own, and so need no entry; the others' go into the dict `out`.
*/}}
{{- define "lockstep.readQuotas" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $out := last . }}
  {{- $counts := dict }}
  {{- range $namespace, $_ := $rule.namespaces }}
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
  {{- range $namespace, $_ := $rule.namespaces }}
    {{- $tenant := get $c.tenants $namespace }}
    {{- $own := omit $tenant.quota "tier" }}
    {{- range $key, $_ := $own }}{{ $_ := set $keys $key true }}{{ end }}
    {{- if ne $tenant.tier $usual }}{{ $_ := set $own "tier" $tenant.tier }}{{ end }}
    {{- $_ := set $out $namespace $own }}
  {{- end }}
  {{- if gt (toJson $tiers | len) 90000 }}
    {{- include "lockstep.problem" (list $c $rule.key "its tiers' quotas are too long for one expression; split the rule by tier") }}
    {{- include "lockstep.failOnProblems" $c }}
  {{- end }}
  {{- include "lockstep.chooseTenantKey" $rule }}
  {{- $_ := set $rule.params "rule_usualTier" $usual }}
  {{- $_ := set $rule.params "rule_tiers" $tiers }}
  {{- $_ := set $rule.params "rule_quotaKeys" (keys $keys | sortAlpha) }}
{{- end }}

{{/*
(rule): sets `keyLength`, and the pattern that finds so much of a name's end. The rule matches only its own namespaces,
so an ending that tells those apart is key enough. With thousands of tenants, that keeps a copy of every name out of
Helm's 1 MiB.
*/}}
{{- define "lockstep.chooseTenantKey" }}
  {{- $rule := . }}
  {{- $_ := set $rule "keyLength" 63 }}
  {{- $_ := set $rule.params "rule_tenantKey" ".*" }}
  {{- range $length := list 4 6 8 12 16 24 32 }}
    {{- if and (gt (len $rule.namespaces) 1000) (eq $rule.keyLength 63) }}
      {{- $endings := dict }}
      {{- range $namespace, $_ := $rule.namespaces }}{{ $_ := set $endings (trunc (sub 0 $length | int) $namespace) true }}{{ end }}
      {{- if eq (len $endings) (len $rule.namespaces) }}
        {{- $_ := set $rule "keyLength" $length }}
        {{- $_ := set $rule.params "rule_tenantKey" (printf ".{0,%d}$" $length) }}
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
