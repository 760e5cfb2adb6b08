{{/* (value): a CEL literal. JSON is one. Where it is safe, single quotes spare the escapes in kubectl's annotation. */}}
{{- define "lockstep.literal" }}
  {{- $json := toJson . }}
  {{- regexMatch "['\\\\]" $json | ternary $json (replace "\"" "'" $json) }}
{{- end }}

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

{{/* (context, rule, part) */}}
{{- define "lockstep.admissionPolicy" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $part := last . }}
  {{- $ids := list }}
  {{- $used := dict }}
  {{- range $rule.validations }}
    {{- $ids = append $ids .id }}
    {{- range .uses }}{{ $_ := set $used . true }}{{ end }}
  {{- end -}}
apiVersion: {{ $c.policyAPI }}
kind: ValidatingAdmissionPolicy
{{ include "lockstep.ruleMetadata" . }}
  annotations:
    lockstep/validations: {{ join "," $ids | quote }}
    {{- include "lockstep.needs" $rule | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
  {{- if $rule.everywhere }}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ toJson $rule.excluded }}
  {{- else }}
    namespaceSelector: {}
  {{- end }}
    resourceRules:
  {{- range $rule.resources }}
      - {apiGroups: [{{ quote .group }}], apiVersions: ["*"], resources: [{{ quote .resource }}], operations: {{ toJson .operations }}, scope: "*"}
  {{- end }}
  {{- with include "lockstep.matchConditions" . }}
  matchConditions:
    {{- . }}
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

{{/*
(context, rule, part). A constant list costs the API server one hash look-up, where a namespaceSelector would cost a
scan. A long one is cut into ranges of names, each within the limit on an expression. As with a selector, an object
outside any namespace always matches.
*/}}
{{- define "lockstep.matchConditions" }}
  {{- $rule := index . 1 }}
  {{- $part := last . }}
  {{- $chunks := chunk 1200 $part.namespaces }}
  {{- range $i, $chunk := $chunks }}
    {{- $tests := list "!has(request.namespace)" }}
    {{- if $i }}{{ $tests = append $tests (printf "request.namespace < '%s'" (first $chunk)) }}{{ end }}
    {{- if lt (add1 $i) (len $chunks) }}
      {{- $tests = append $tests (printf "request.namespace >= '%s'" (index $chunks (add1 $i) | first)) }}
    {{- end }}
    - name: lockstep/namespaces{{ if $i }}-{{ add1 $i }}{{ end }}
      expression: |-
        {{ join " || " $tests }} || request.namespace in {{ include "lockstep.literal" $chunk }}
  {{- end }}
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

{{/* (context, rule, part) */}}
{{- define "lockstep.binding" -}}
apiVersion: {{ (first .).policyAPI }}
kind: ValidatingAdmissionPolicyBinding
{{ include "lockstep.ruleMetadata" . }}
spec:
  policyName: {{ (last .).name | quote }}
  validationActions: [{{ title (index . 1).action }}]
{{- end }}
