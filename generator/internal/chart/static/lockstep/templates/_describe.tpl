{{/*
(context, rule, part): the annotations that `lockstep describe --cluster` needs, beside what it reads from the spec. They say in
words what a VAP has only as CEL. None grows with the number of tenants, or says anything that the spec does not.

lockstep/format is that of chartmeta.Format. Raise both if the command would misread the objects of the release before.
*/}}
{{- define "lockstep.scopeAnnotations" }}
  {{- $rule := get (first .).rules (index . 1).name }}
  {{- $part := last . }}
  {{- $labels := list }}
  {{- range $key, $value := $rule.labels }}{{ $labels = append $labels (print $key "=" $value) }}{{ end }}
  {{- $said := dict "labels" (join "," $labels) "help" $rule.help "tier" ($part.params.rule_usualTier | default $part.tier) }}
  {{- range list "users" "groups" }}{{ $_ := set $said (print "exempt-" .) (get $rule.exempt . | default list | join ", ") }}{{ end }}
    lockstep/format: v3
  {{- range $name, $text := $said }}
    {{- with $text }}
    lockstep/{{ $name }}: {{ regexReplaceAll "(?s)^(.{1000}).+" . "${1}..." | include "lockstep.json" }}
    {{- end }}
  {{- end }}
{{- end }}
