{{/*
(context, cell): a MutatingAdmissionPolicy and its binding. It has one JSON patch, because the server encodes and decodes the
Pod for each, and because an ApplyConfiguration cannot add to a nodeSelector or to tolerations. Policies run before
webhooks, so it is invoked again for the containers that those add.
*/}}
{{- define "lockstep.mutatingPolicy" }}
  {{- $c := first . }}
  {{- $cell := last . }}
  {{- $listed := keys $cell.names | sortAlpha }}
  {{- $selected := ternary $listed list (le (len $listed) 50) }}
  {{- $tests := list }}
  {{- range $cell.patterns }}{{ $tests = append $tests (printf "request.namespace.matches('%s')" .) }}{{ end }}
  {{- if $cell.without.patterns }}{{ $tests = append $tests (printf "!request.namespace.matches('%s')" $cell.without.regex) }}{{ end }}
  {{- $_ := set $cell "conditions" "" }}
  {{- with $tests }}
    {{- $_ := set $cell "conditions" (print "\n  - name: lockstep/namespace-patterns\n    expression: " (join " && " . | include "lockstep.expression")) }}
  {{- end }}
---
apiVersion: {{ $c.mutationAPI }}
kind: MutatingAdmissionPolicy
{{ include "lockstep.mutatorMetadata" (list $c $cell $cell.name) }}
spec:
  failurePolicy: Fail
  reinvocationPolicy: IfNeeded
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector:{{ include "lockstep.takesDefaults" . }}
    namespaceSelector:{{ include "lockstep.selector" (list $cell (keys $cell.without.names | sortAlpha) $selected) | default " {}" }}
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], scope: "*", resources: [pods]}
  {{- with include "lockstep.matchConditions" (list $cell (ternary list $listed (gt (len $selected) 0))) }}
  matchConditions:
    {{- . }}
  {{- end }}
  {{- if or $cell.set.tree.tolerations $cell.set.tree.containerSecurityContext }}
  variables:
  {{- end }}
  {{- if $cell.set.tree.tolerations }}
  # The Pod's tolerations, each as KEY:OPERATOR:VALUE:EFFECT:SECONDS.
  - name: tolerations
    expression: |-
      object.spec.?tolerations.orValue([]).map(t, '%s:%s:%s:%s:%s'.format([
        t.?key.orValue(''), t.?operator.orValue(''), t.?value.orValue(''), t.?effect.orValue(''), t.?tolerationSeconds.orValue('')]))
  {{- end }}
  {{- if $cell.set.tree.containerSecurityContext }}
  # Each container and init container, with its path in the Pod.
  - name: containers
    expression: |-
      object.spec.?containers.orValue([]).transformList(i, c, {'path': dyn('/spec/containers/' + string(i)), 'spec': dyn(c)})
        + object.spec.?initContainers.orValue([]).transformList(i, c, {'path': dyn('/spec/initContainers/' + string(i)), 'spec': dyn(c)})
  {{- end }}
  mutations:
  # Each step adds one value, unless the Pod has it.
  - patchType: JSONPatch
    jsonPatch:
      expression: {{ include "lockstep.patch" $cell.set | include "lockstep.expression" | replace "\n" "\n  " }}
---
apiVersion: {{ $c.mutationAPI }}
kind: MutatingAdmissionPolicyBinding
{{ include "lockstep.mutatorMetadata" (list $c $cell $cell.name) }}
spec:
  policyName: {{ include "lockstep.name" $cell.name | include "lockstep.word" }}
{{- end }}

{{/* (set): CEL for the patch. A JSON patch makes no parents, so each mapping on a leaf's path gets a step before it. */}}
{{- define "lockstep.patch" }}
  {{- $steps := list }}
  {{- range $id, $leaf := .leaves }}
    {{- range $i, $_ := initial $leaf.path }}
      {{- $steps = append $steps (include "lockstep.patchStep" (list (slice $leaf.path 0 (add1 $i)) dict)) }}
    {{- end }}
    {{- $isSet := eq $id "tolerations" }}
    {{- $steps = append $steps (include "lockstep.patchStep" (list $leaf.path ($isSet | ternary list $leaf.value))) }}
    {{- range $isSet | ternary $leaf.value list }}
      {{- $seconds := hasKey . "tolerationSeconds" | ternary (toJson .tolerationSeconds) "" }}
      {{- $test := list (get . "key") (get . "operator") (get . "value") (get . "effect") $seconds | join ":" | printf "'%s' in variables.tolerations" }}
      {{- $steps = append $steps (include "lockstep.addUnless" (list $test "/spec/tolerations/-" .)) }}
    {{- end }}
  {{- end }}
  {{- uniq $steps | join "\n+ " }}
{{- end }}

{{/* (path in podDefaults, value): adds the value to the Pod, or to each container, that has none there. */}}
{{- define "lockstep.patchStep" }}
  {{- $path := first . }}
  {{- if eq (first $path) "containerSecurityContext" }}
    {{- $path = prepend (rest $path) "securityContext" }}
    {{- $value := include "lockstep.mixedLiteral" (last .) | replace "\n" "\n  " }}
    {{- printf "variables.containers.map(c, !c.spec.?%s.hasValue(),\n  JSONPatch{op: 'add', path: c.path + '/%s', value: %s})" (join ".?" $path) (join "/" $path) $value }}
  {{- else if and (eq (first $path) "nodeSelector") (rest $path) }}
    {{- $test := printf "object.spec.?nodeSelector[?'%s'].hasValue()" (last $path) }}
    {{- include "lockstep.addUnless" (list $test (last $path | replace "/" "~1" | print "/spec/nodeSelector/") (last .)) }}
  {{- else }}
    {{- include "lockstep.addUnless" (list (join ".?" $path | printf "object.spec.?%s.hasValue()") (join "/" $path | print "/spec/") (last .)) }}
  {{- end }}
{{- end }}

{{/* (test, JSON pointer, value) */}}
{{- define "lockstep.addUnless" }}
  {{- printf "(%s ? [] :\n  [JSONPatch{op: 'add', path: '%s', value: %s}])" (first .) (index . 1) (include "lockstep.mixedLiteral" (last .) | replace "\n" "\n  ") }}
{{- end }}
