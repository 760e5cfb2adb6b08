{{/*
(root, context): checks what values.schema.json cannot, and fills the dict `context` for the other templates. A template
cannot return a value, so helpers write into a dict that they are given.

Thousands of tenants are gathered in dicts, not lists: `append` copies its list.
*/}}
{{- define "lockstep.context" }}
  {{- $root := first . }}
  {{- $c := last . }}
  {{- $_ := set $c "root" $root }}
  {{- $_ := set $c "cluster" ($root.Files.Get "kubernetes.json" | mustFromJson) }}
  {{- range list "problems" "warnings" "quantities" "policies" "tiers" "tenants" "budgets" "rules" "exceptions" "gone" "declared" "defaultSets" "defaultNames" "memory" }}{{ $_ := set $c . dict }}{{ end }}
  {{- $_ := set $c "values" (omit $root.Values "global" "compiled") }}
  {{- include "lockstep.prune" $c.values }}
  {{- include "lockstep.guardUpgrade" $c }}
  {{- $create := $c.values.create | default dict }}
  {{- $_ := set $c "create" (dict "quotas" (dig "quotas" true $create) "containerDefaults" (dig "containerDefaults" true $create)) }}
  {{- $_ := set $c.create "networkPolicies" (dig "networkPolicies" true $create) }}
  {{- include "lockstep.readSync" $c }}
  {{- $_ := set $c.defaultSets "none" (dict "requests" dict "limits" dict) }}

  {{- $tenants := $c.values.tenants | default dict }}
  {{- if gt (len $tenants) 10000 }}
    {{- include "lockstep.problem" (list $c "tenants" (printf "%d tenants are more than the 10000 that one release takes; split them over several releases" (len $tenants))) }}
    {{- include "lockstep.failOnProblems" $c }}
  {{- end }}
  {{- range $name, $tier := $c.values.tiers }}{{ include "lockstep.readTier" (list $c $name $tier) }}{{ end }}
  {{- include "lockstep.checkLabelledTiers" $c }}
  {{- range $name, $tenant := $tenants }}{{ include "lockstep.readTenant" (list $c $name $tenant) }}{{ end }}
  {{- include "lockstep.readPodDefaults" $c }}
  {{- range $name, $budget := $c.values.budgets }}{{ include "lockstep.readBudget" (list $c $name $budget) }}{{ end }}
  {{- include "lockstep.readWorkloads" $c }}
  {{- range $name, $rule := $c.values.rules }}
    {{- if and (dig "enabled" true $rule) (not (include "lockstep.lacks" (list $c (print "rules." $name) $rule "policy"))) }}
      {{- include "lockstep.readRule" (list $c $name $rule) }}
    {{- end }}
  {{- end }}
  {{- range $name, $exception := $c.values.exceptions }}
    {{- if dig "enabled" true $exception }}{{ include "lockstep.readException" (list $c $name $exception) }}{{ end }}
  {{- end }}
  {{- include "lockstep.clearSyncsWay" $c }}
  {{- include "lockstep.failOnProblems" $c }}
  {{- range $c.rules }}{{ include "lockstep.placeRule" (list $c .) }}{{ end }}
  {{- range $c.hasPodDefaults | ternary $c.rules dict }}{{ include "lockstep.checkPodDefaultsFit" (list $c .) }}{{ end }}
  {{- include "lockstep.failOnProblems" $c }}
  {{- range $c.rules }}{{ include "lockstep.checkInjected" (list $c .) }}{{ end }}
  {{- include "lockstep.chooseEngines" $c }}
  {{- include "lockstep.chooseMutation" $c }}
  {{- include "lockstep.readMonitoring" $c }}
  {{- include "lockstep.findGone" $c }}
  {{- include "lockstep.findHandovers" $c }}
{{- end }}

{{/* (mapping): removes every key that is null, at any depth. Helm removes only those that the chart's own values have. */}}
{{- define "lockstep.prune" }}
  {{- $mapping := . }}
  {{- if contains ":null" (toJson .) }}
    {{- range $key, $value := . }}
      {{- if kindIs "invalid" $value }}
        {{- $_ := unset $mapping $key }}
      {{- else if kindIs "map" $value }}
        {{- include "lockstep.prune" $value }}
      {{- else if kindIs "slice" $value }}
        {{- range $value }}{{ if kindIs "map" . }}{{ include "lockstep.prune" . }}{{ end }}{{ end }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, key, mapping, name...): records each name that the mapping lacks, and writes something if there is one. */}}
{{- define "lockstep.lacks" }}
  {{- $in := . }}
  {{- range slice . 3 }}
    {{- if not (hasKey (index $in 2) .) }}
      {{- include "lockstep.problem" (list (first $in) (printf "%s.%s" (index $in 1) .) "missing; add it") }}{{ . }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, key, text): records a bad value. The lockstep command reads this form, to add the place in the file. */}}
{{- define "lockstep.problem" }}
  {{- $_ := set (first .).problems (printf "%s: %s" (index . 1) (index . 2)) true }}
{{- end }}

{{/* (context, key, text): records what the user should hear of, in the same form. */}}
{{- define "lockstep.warning" }}
  {{- $_ := set (first .).warnings (printf "%s: %s" (index . 1) (index . 2)) true }}
{{- end }}

{{- define "lockstep.failOnProblems" }}
  {{- with .problems }}
    {{- fail (print "bad values:\n" (keys . | sortAlpha | join "\n")) }}
  {{- end }}
{{- end }}

{{/* (context, key, name): records a tier that is not defined. */}}
{{- define "lockstep.unknownTier" }}
  {{- include "lockstep.unknown" (list (first .) (index . 1) "tier" (last .) (keys (first .).tiers)) }}
{{- end }}

{{/* (context, key, what, name, choices): records a name that is none of the choices. The lockstep command picks the likely one. */}}
{{- define "lockstep.unknown" }}
  {{- $what := index . 2 }}
  {{- $fix := last . | empty | ternary (printf "define it under %ss" $what) (last . | uniq | sortAlpha | join ", " | print "use one of ") }}
  {{- include "lockstep.problem" (list (first .) (index . 1) (printf "unknown %s %q; %s" $what (index . 3) $fix)) }}
{{- end }}

{{/* (context): the labels of every object. */}}
{{- define "lockstep.labels" -}}
app.kubernetes.io/name: lockstep
app.kubernetes.io/instance: {{ include "lockstep.word" .root.Release.Name }}
{{- end }}

{{/* (name): the name as YAML, in quotes unless it is sure to be read as text. */}}
{{- define "lockstep.word" }}
  {{- and (regexMatch "^[a-z][-a-z0-9./]{3,}$" .) (not (has . (list "true" "false" "null"))) | ternary . (quote .) }}
{{- end }}

{{/*
(value): the value as YAML in which a user's text stays text. JSON is nearly that. It also hides the words
"<no value>" from Helm, which deletes them, but leaves characters that YAML takes for a line break or refuses.
*/}}
{{- define "lockstep.json" }}
  {{- $json := toJson . }}
  {{- range regexFindAll "[\\x{7f}-\\x{9f}\\x{feff}\\x{fffe}\\x{ffff}]" $json -1 | uniq }}
    {{- $json = replace . (printf "%+q" . | trimAll "\"" | replace "\\x" "\\u00") $json }}
  {{- end }}
  {{- $json }}
{{- end }}
