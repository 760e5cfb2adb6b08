{{/* (value): a CEL literal. JSON is one. Where it is safe, single quotes spare the escapes in kubectl's annotation. */}}
{{- define "lockstep.literal" }}
  {{- $json := toJson . }}
  {{- regexMatch "['\\\\]" $json | ternary $json (replace "\"" "'" $json) }}
{{- end }}

{{/* (context, rule, part) */}}
{{- define "lockstep.admissionPolicy" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $part := last . }}
  {{- $ids := list }}
  {{- range $rule.validations }}
    {{- $ids = append $ids .id }}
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
  {{- include "lockstep.judgement" . }}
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
  {{- include "lockstep.policyConditions" . }}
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
