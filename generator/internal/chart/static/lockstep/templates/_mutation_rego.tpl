{{/*
(context, cell): Gatekeeper's mutators. One sets a single field, so there is an Assign for each leaf, and two for a
container's. A ModifySet adds the tolerations.
*/}}
{{- define "lockstep.gatekeeperMutators" }}
  {{- $c := first . }}
  {{- $cell := last . }}
  {{- range $id, $leaf := $cell.set.leaves }}
    {{- $field := first $leaf.path }}
    {{- $word := join "-" (rest $leaf.path | default $leaf.path) | kebabcase }}
    {{- /* By the end of the mutator's name, the field that it sets. */}}
    {{- $locations := dict $word (print "spec." $id) }}
    {{- if eq $field "nodeSelector" }}
      {{- $locations = dict (last $leaf.path | sha256sum | trunc 8 | print "node-selector-") (printf "spec.nodeSelector.%q" (last $leaf.path)) }}
    {{- else if eq $field "containerSecurityContext" }}
      {{- $inside := rest $leaf.path | join "." | print "[name:*].securityContext." }}
      {{- $locations = dict (print "app-" $word) (print "spec.containers" $inside) (print "init-" $word) (print "spec.initContainers" $inside) }}
    {{- end }}
    {{- range $end, $location := $locations }}
---
apiVersion: mutations.gatekeeper.sh/v1
kind: {{ eq $id "tolerations" | ternary "ModifySet" "Assign" }}
{{ include "lockstep.mutatorMetadata" (list $c $cell (print $cell.name "." $end)) }}
spec:
  applyTo:
    - {groups: [""], versions: [v1], kinds: [Pod], operations: [CREATE]}
  match:
      {{- include "lockstep.mutatorMatch" $cell }}
  location: {{ squote $location }}
  parameters:
      {{- if eq $id "tolerations" }}
    operation: merge
    values:
      fromList: {{ include "lockstep.json" $leaf.value }}
      {{- else }}
    pathTests:
      - {subPath: {{ squote $location }}, condition: MustNotExist}
    assign:
      value: {{ include "lockstep.json" $leaf.value }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (cell) */}}
{{- define "lockstep.mutatorMatch" }}
  {{- with keys .names | sortAlpha | default .wildcards }}
    namespaces: {{ toJson . }}
  {{- end }}
  {{- with concat (keys .without.names .claimed) .without.patterns }}
    excludedNamespaces: {{ sortAlpha . | toJson }}
  {{- end }}
  {{- with include "lockstep.selector" (list . list list) }}
    namespaceSelector:{{ . }}
  {{- end }}
    labelSelector:{{ include "lockstep.takesDefaults" . }}
{{- end }}
