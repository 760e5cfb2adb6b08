{{/*
(rule, part, name): a parameter as CEL. An empty list or map would have elements of type dyn, and the policy was checked
with the declared type. A branch that is never taken gives it that type.
*/}}
{{- define "lockstep.parameter" }}
  {{- $literal := include "lockstep.literal" (get (index . 1).params (last .)) }}
  {{- if or (contains "[]" $literal) (contains "{}" $literal) }}
    {{- printf "true ? %s : %s" $literal (get (first .).policy.samples (last .)) }}
  {{- else }}
    {{- $literal }}
  {{- end }}
{{- end }}

{{/* (text): an expression as YAML, in a readable block unless it holds what a block, or Helm, would change. */}}
{{- define "lockstep.expression" }}
  {{- if regexMatch "<no value>|[^\n -~]" . }}{{ include "lockstep.json" . }}{{ else }}|-{{ nindent 8 . }}{{ end }}
{{- end }}

{{/* (context, rule, part): a VAP's variables and validations. */}}
{{- define "lockstep.judgement" }}
  {{- $rule := index . 1 }}
  {{- $part := last . }}
  {{- $used := dict }}
  {{- range $rule.validations }}
    {{- range .uses }}{{ $_ := set $used . true }}{{ end }}
  {{- end }}
  variables:
  {{- range $name := $rule.policy.reads }}
    {{- if hasKey $used (print "param_" $name) }}
    - name: param_{{ $name }}
      expression: {{ include "lockstep.parameter" (list $rule $part $name) | include "lockstep.json" }}
    {{- end }}
  {{- end }}
  {{- range $rule.policy.variables }}
    {{- if hasKey $used .name }}
    - name: {{ quote .name }}
      expression: {{ include "lockstep.expression" .expression }}
    {{- end }}
  {{- end }}
  validations:
  {{- range $rule.validations }}
    - expression: {{ include "lockstep.expression" .expression }}
      message: {{ printf "%s: %s" $rule.name .message | include "lockstep.json" }}
    {{- with .messageExpression }}
      messageExpression: {{ include "lockstep.expression" . }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, rule, part): the match conditions that come from the policy. */}}
{{- define "lockstep.policyConditions" }}
  {{- $rule := index . 1 }}
  {{- $part := last . }}
  {{- range $rule.policy.matchConditions }}
    {{- if or (not .when) (get $part.params (.when | default "")) }}
    - name: {{ quote .name }}
      expression: {{ include "lockstep.joinParts" (list $rule $part .parts) | include "lockstep.json" }}
    {{- end }}
  {{- end }}
  {{- with include "lockstep.shortcut" . }}
    # Only saves time: false for a new Pod that the first test of every validation passes.
    - name: lockstep/needs-judging
      expression: {{ include "lockstep.expression" . }}
  {{- end }}
{{- end }}

{{/* (rule, part, parts): a match condition's text, with its parameters' values. */}}
{{- define "lockstep.joinParts" }}
  {{- $in := . }}
  {{- range last . }}
    {{- .text }}
    {{- with .parameter }}({{ include "lockstep.parameter" (list (first $in) (index $in 1) .) }}){{ end }}
  {{- end }}
{{- end }}

{{/*
(context, rule, part): a test that is false for a new Pod that plainly passes, if each of the rule's validations has a
shortcut. It only saves time, so a long one is left out. The API server evaluates every match condition, even after a
false one, so a rule for a few namespaces names them again, and costs the others nothing.
*/}}
{{- define "lockstep.shortcut" }}
  {{- $rule := index . 1 }}
  {{- $part := last . }}
  {{- $shortcuts := list }}
  {{- range $rule.validations }}
    {{- with .shortcut }}{{ $shortcuts = append $shortcuts (printf "(%s)" (include "lockstep.joinParts" (list $rule $part .))) }}{{ end }}
  {{- end }}
  {{- if and $shortcuts (eq (len $shortcuts) (len $rule.validations)) }}
    {{- $scope := list }}
    {{- if and $part.namespaces (le (len $part.namespaces) 100) }}
      {{- $scope = list (print "has(request.namespace) && request.namespace in " (include "lockstep.literal" $part.namespaces)) }}
    {{- end }}
    {{- range $rule.policy.shortcutScope }}
      {{- if or (not .when) (get $part.params (.when | default "")) }}
        {{- $scope = append $scope (include "lockstep.joinParts" (list $rule $part .parts)) }}
      {{- end }}
    {{- end }}
    {{- $text := concat $scope (uniq $shortcuts) | join "\n&& " }}
    {{- if le (len $text) 20000 }}!({{ $text }}){{ end }}
  {{- end }}
{{- end }}
