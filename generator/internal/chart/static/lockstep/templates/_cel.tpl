{{/* (context, rule, part) */}}
{{- define "lockstep.admissionPolicy" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $part := last . }}
  {{- include "lockstep.specialise" (list $c $rule $part) }}
  {{- /*
  A selector scans its names for each request, where a match condition looks one up by hash, but has the API server
  convert the object once more. A Namespace's own labels are what its writer says, so a selector cannot name it or a namesake.
  */}}
  {{- $listed := keys $part.names | sortAlpha }}
  {{- $unselected := $rule.namesake | empty | ternary (keys $part.without.names | sortAlpha) list }}
  {{- $selected := ternary $listed list (and (le (len $listed) 50) (not $rule.judgesNamespaces) (not $rule.namesake)) -}}
apiVersion: {{ $c.policyAPI }}
kind: ValidatingAdmissionPolicy
{{ include "lockstep.ruleMetadata" . }}
  annotations:
    {{- include "lockstep.annotations" . }}
    lockstep/validations: {{ regexReplaceAll "(.{80}[^,]*,)" (join "," $part.ids | quote) "${1}\\\n      " }}
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
    namespaceSelector:{{ include "lockstep.selector" (list $part $unselected $selected) | default " {}" }}
    resourceRules:
  {{- $grouped := dict }}
  {{- $operations := dict }}
  {{- range $rule.resources }}
    {{- /* These subresources can only be updated, so they can share the group's first line that has updates. */}}
    {{- $first := get $operations .group | default .operations }}
    {{- if has "UPDATE" $first }}{{ $_ := set $operations .group $first }}{{ end }}
    {{- $shares := and (regexMatch "/(scale|status|resize|dynamic|ephemeralcontainers)$" .resource) (has "UPDATE" .operations) }}
    {{- $start := printf "{apiGroups: [%s], apiVersions: [\"*\"], operations: [%s], scope: \"*\"," (include "lockstep.word" .group) (ternary $first .operations $shares | join ", ") }}
    {{- $_ := set $grouped $start (append (get $grouped $start | default list) (include "lockstep.word" .resource)) }}
  {{- end }}
  {{- range $start, $names := $grouped }}
    {{- $resources := printf "resources: [%s]}" (join ", " $names) }}
    - {{ $start }}{{ lt (add (len $start) (len $resources)) 128 | ternary (print " " $resources) (wrap 128 $resources | nindent 7) }}
  {{- end }}
  {{- with include "lockstep.matchConditions" (list $part (ternary list $listed (gt (len $selected) 0))) }}
  matchConditions:
    {{- . }}
  {{- end }}
  {{- with $part.variables }}
  variables:
    {{- . }}
  {{- end }}
  validations:
    {{- $part.validations }}
{{- end }}

{{/*
(part, names). A long list is cut into ranges of names, each within the limit on an expression. As with a selector, an
object outside any namespace always matches.
*/}}
{{- define "lockstep.matchConditions" }}
  {{- $part := first . }}
  {{- $chunks := last . | chunk 1200 }}
  {{- range $i, $chunk := $chunks }}
    {{- $tests := list "!has(request.namespace)" }}
    {{- if $i }}{{ $tests = append $tests (printf "request.namespace < '%s'" (first $chunk)) }}{{ end }}
    {{- if lt (add1 $i) (len $chunks) }}
      {{- $tests = append $tests (printf "request.namespace >= '%s'" (index $chunks (add1 $i) | first)) }}
    {{- end }}
  - name: lockstep/namespaces{{ if $i }}-{{ add1 $i }}{{ end }}
    expression: {{ printf "%s || request.namespace in %s" (join " || " $tests) (include "lockstep.literal" $chunk | replace "\n" "\n  ") | include "lockstep.expression" }}
  {{- end }}
  {{- range $i, $chunk := keys $part.claimed (dig "rule" "namesake" "" $part | empty | ternary dict $part.without.names) | sortAlpha | chunk 1200 }}
  - name: lockstep/not-listed{{ if $i }}-{{ add1 $i }}{{ end }}
    expression: {{ printf "!(request.?namespace.orValue('') in %s)" (include "lockstep.literal" $chunk) | include "lockstep.expression" }}
  {{- end }}
  {{- $part.conditions }}
{{- end }}

{{/*
(context, rule, part, field): the field of matchResources that takes the part's selector, if the binding has it. For an
update of a Namespace, a namespaceSelector sees only the new labels. An objectSelector sees the old ones too, as Gatekeeper does.
*/}}
{{- define "lockstep.binding" }}
  {{- $part := index . 2 }}
  {{- $field := last . -}}
apiVersion: {{ (first .).policyAPI }}
kind: ValidatingAdmissionPolicyBinding
{{ include "lockstep.ruleMetadata" (initial .) }}
spec:
  policyName: {{ include "lockstep.word" $part.policyName }}
  validationActions: [{{ title (index . 1).action | replace "Warn" "Warn, Audit" }}]
  {{- if $field }}
  matchResources:
    matchPolicy: Equivalent
    {{- range list "namespaceSelector" "objectSelector" }}
    {{ . }}:{{ eq . $field | ternary (include "lockstep.selector" (list $part list list)) " {}" }}
    {{- end }}
    {{- if $part.rule.judgesNamespaces }}
    {{ eq $field "objectSelector" | ternary "resourceRules" "excludeResourceRules" }}:
    - {apiGroups: [""], apiVersions: ["*"], operations: ["*"], scope: "*", resources: ["namespaces", "namespaces/*"]}
    {{- end }}
  {{- end }}
{{- end }}
