{{/* (text): an expression as YAML: plain or in a block, unless it holds what those, or Helm, would change. */}}
{{- define "lockstep.expression" }}
  {{- if regexMatch "<no value>|[^\n -~]" . }}
    {{- include "lockstep.json" . }}
  {{- else if and (regexMatch "^[a-z].*[.(]" .) (lt (len .) 110) (not (regexMatch "\n|: | #" .)) }}
    {{- . }}
  {{- else -}}
    |-{{ nindent 8 . }}
  {{- end }}
{{- end }}

{{/* (text): a comment before an item of a VAP's list. */}}
{{- define "lockstep.comment" }}
  {{- range wrap 120 (. | default "") | splitList "\n" | compact }}
    # {{ . }}
  {{- end }}
{{- end }}

{{/*
(context, rule, part): sets the part's `conditions`, `variables` and `validations`, each as YAML, and the `ids` of the last. A
test that holds for every request of this rule is left out, and so is a variable that nothing reads.
*/}}
{{- define "lockstep.specialise" }}
  {{- $rule := index . 1 }}
  {{- $offenders := (first .).root.Capabilities.APIVersions.Has "lockstep/offenders" }}
  {{- $part := last . }}
  {{- $build := dict "params" $part.params "switches" dict "used" dict }}
  {{- include "lockstep.setSwitches" (list $rule.policy $part.params $build.switches) }}

  {{- $conditions := "" }}
  {{- range $rule.policy.matchConditions }}
    {{- include "lockstep.pick" (list $build .variants) }}
    {{- if not $build.holds }}
      {{- $conditions = printf "%s\n    - name: %q\n      expression: %s" $conditions .name (include "lockstep.expression" $build.text) }}
    {{- end }}
  {{- end }}

  {{- $_ := set $build "long" dict }}
  {{- $ids := list }}
  {{- $validations := "" }}
  {{- range $i, $validation := $rule.policy.validations }}
    {{- include "lockstep.pick" (list $build .variants) }}
    {{- /* A VAP must have one. */}}
    {{- if or (not $build.holds) (and (not $ids) (eq (add1 $i) (len $rule.policy.validations))) }}
      {{- $ids = append $ids .id }}
      {{- $validations = print $validations (include "lockstep.comment" .comment) "\n    - expression: " (include "lockstep.expression" $build.text) }}
      {{- $validations = print $validations "\n      message: " (printf "%s: %s%s" $rule.name .message (and $rule.help (print "; " $rule.help)) | include "lockstep.json") }}
      {{- with $offenders | ternary .offenders .messages }}
        {{- include "lockstep.pick" (list $build .) }}
        {{- $validations = print $validations "\n      messageExpression: " (include "lockstep.expression" $build.text) }}
      {{- end }}
    {{- end }}
  {{- end }}

  {{- $variables := "" }}
  {{- range reverse ($rule.policy.variables | default list) }}
    {{- if hasKey $build.used .name }}
      {{- include "lockstep.pick" (list $build .variants) }}
      {{- $name := regexMatch "^(?i:y|n|yes|no|on|off|true|false|null)$" .name | ternary (quote .name) .name }}
      {{- $variables = print (include "lockstep.comment" .comment) "\n    - name: " $name "\n      expression: " (include "lockstep.expression" $build.text) $variables }}
    {{- end }}
  {{- end }}
  {{- range $name := keys $build.long | sortAlpha | reverse }}
    {{- $variables = print "\n    - name: param_" $name "\n      expression: " (get $build.long $name | include "lockstep.expression") $variables }}
  {{- end }}
  {{- $_ := set $part "conditions" $conditions }}
  {{- $_ := set $part "variables" $variables }}
  {{- $_ := set $part "validations" $validations }}
  {{- $_ := set $part "ids" $ids }}
{{- end }}
