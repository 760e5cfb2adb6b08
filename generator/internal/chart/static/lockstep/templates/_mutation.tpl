{{/*
(context): sets `mutation` to cel, rego or both, or to nothing if the chart makes no Pod defaults, and sets `mutationAPI`.
It fails rather than let the rules count on defaults that nothing gives.
*/}}
{{- define "lockstep.chooseMutation" }}
  {{- $c := . }}
  {{- $served := $c.root.Capabilities.APIVersions }}
  {{- $stable := $served.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy" }}
  {{- $beta := and (not $stable) ($served.Has "admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy") }}
  {{- $_ := set $c "mutationAPI" (print "admissionregistration.k8s.io/" ($beta | ternary "v1beta1" "v1")) }}
  {{- $_ := set $c "mutation" "" }}
  {{- if and $c.hasPodDefaults (eq $c.create.podDefaults "true") }}
    {{- /* Argo CD tells the kinds that a cluster serves, though `lookup` finds nothing there. */}}
    {{- $known := or $c.live ($served.Has "v1/Pod") }}
    {{- $gatekeeper := $served.Has "mutations.gatekeeper.sh/v1/Assign" }}
    {{- $mutation := $c.values.mutation | default "auto" }}
    {{- if ne $mutation "auto" }}
    {{- else if or $stable $beta }}
      {{- $mutation = "cel" }}
    {{- else if or $gatekeeper $known }}
      {{- $mutation = "rego" }}
    {{- else }}
      {{- $mutation = $c.cel | ternary ($c.rego | ternary "both" "cel") "rego" }}
    {{- end }}
    {{- $_ := set $c "mutation" $mutation }}

    {{- $otherwise := "If a webhook of your own sets these fields, add `--set create.podDefaults=external`. To do without the defaults, add `--set create.podDefaults=false`" }}
    {{- $version := $c.root.Capabilities.KubeVersion.Version }}
    {{- $missing := and $known (eq $mutation "cel" | ternary (not (or $stable $beta)) (not $gatekeeper)) }}
    {{- if and $missing $c.values.actionOverride }}
      {{- /* Breaking glass must always work. */}}
      {{- $_ := set $c "mutation" "" }}
      {{- include "lockstep.warning" (list $c "mutation" "this cluster does not serve the mutators, so no Pod gets its podDefaults") }}
    {{- else if and $missing (eq $mutation "cel") }}
      {{- fail (printf "mutation: this cluster (%s) does not serve MutatingAdmissionPolicy, which podDefaults need. Use `--set mutation=rego` with Gatekeeper 3.23 or later. %s" $version $otherwise) }}
    {{- else if $missing }}
      {{- $lacks := or $stable $beta | ternary "no Gatekeeper mutators" "neither MutatingAdmissionPolicy nor Gatekeeper's mutators" }}
      {{- fail (printf "mutation: this cluster (%s) has %s, so no Pod would get its podDefaults. Install Gatekeeper 3.23 or later. Kubernetes serves MutatingAdmissionPolicy from 1.36, and from 1.34 behind a feature gate. %s" $version $lacks $otherwise) }}
    {{- else if and $c.live (eq $mutation "rego") }}
      {{- with include "lockstep.unfitGatekeeper" . }}
        {{- if not $c.values.actionOverride }}{{ fail (printf "mutation: %s. %s" . $otherwise) }}{{ end }}
        {{- include "lockstep.warning" (list $c "mutation" .) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Writes why the cluster's Gatekeeper cannot give Pods their defaults, if it cannot. */}}
{{- define "lockstep.unfitGatekeeper" }}
  {{- $createOnly := false }}
  {{- range dig "spec" "versions" list (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "assign.mutations.gatekeeper.sh") }}
    {{- if dig "schema" "openAPIV3Schema" "properties" "spec" "properties" "applyTo" "items" "properties" "operations" "" . }}{{ $createOnly = true }}{{ end }}
  {{- end }}
  {{- $called := false }}
  {{- range (lookup "admissionregistration.k8s.io/v1" "MutatingWebhookConfiguration" "" "").items }}
    {{- range .webhooks }}{{ if eq .name "mutation.gatekeeper.sh" }}{{ $called = true }}{{ end }}{{ end }}
  {{- end }}
  {{- if not $createOnly -}}
    this Gatekeeper would also apply podDefaults to updates, so a Pod from before the install could not lose its finalizer. Upgrade Gatekeeper, with its CRDs, to 3.23 or later
  {{- else if not $called -}}
    Gatekeeper's mutating webhook is off, so no Pod would get its podDefaults. Install Gatekeeper with disableMutation=false
  {{- end }}
{{- end }}

{{/* (context, mutation): the objects that give Pods their defaults. */}}
{{- define "lockstep.mutators" }}
  {{- $c := first . }}
  {{- $mutation := last . }}
  {{- range $name, $tier := $c.tiers }}
    {{- $found := dict }}
    {{- include "lockstep.findMutated" (list $c $name $found) }}
    {{- range $cell := $found.cells }}
      {{- $_ := merge $cell (dict "owner" $name "name" (print $c.root.Release.Name "." $name $cell.suffix) "selector" (first $cell.selectors)) }}
      {{- if ne $mutation "rego" }}{{ include "lockstep.mutatingPolicy" (list $c $cell) }}{{ end }}
      {{- if ne $mutation "cel" }}{{ include "lockstep.gatekeeperMutators" (list $c $cell) }}{{ end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/*
(context, tier's name, out): sets the `cells` of the dict `out`, as _cells.tpl describes them. Each also has the `set` of
defaults that its namespaces get, and its patterns as `wildcards`. Tenants with equal defaults share a cell.
*/}}
{{- define "lockstep.findMutated" }}
  {{- $c := first . }}
  {{- $name := index . 1 }}
  {{- $tier := get $c.tiers $name }}
  {{- $out := merge (last .) (dict "cells" list "tiers" (list $name) "patterns" list "excluded" list "namespaces" dict "splitTiers" dict) }}
  {{- if and $c.sync.image $tier.labels }}{{ $_ := set $out "excluded" (list $c.sync.namespace) }}{{ end }}
  {{- if and $tier.open $tier.podDefaults.leaves }}{{ include "lockstep.findCells" (list $c $out) }}{{ end }}
  {{- range $cell := $out.cells }}
    {{- $_ := set $cell "suffix" (regexReplaceAll "^([.][a-z]+)-[^.]*" $cell.suffix "${1}") }}
    {{- $_ := set (set $cell "set" $tier.podDefaults) "wildcards" ($cell.patterns | empty | ternary list $tier.namespaces) }}
  {{- end }}

  {{- $alike := dict }}
  {{- range $namespace, $_ := $tier.members }}
    {{- $set := (get $c.tenants $namespace).podDefaults.name }}
    {{- $_ := set $alike $set (set (get $alike $set | default dict) $namespace true) }}
  {{- end }}
  {{- range $set, $members := omit $alike "none" }}
    {{- /* `kubectl apply` keeps a copy of an object in an annotation of at most 256 KiB. */}}
    {{- range $i, $chunk := keys $members | sortAlpha | chunk 2400 }}
      {{- $names := dict }}
      {{- range $chunk }}{{ $_ := set $names . true }}{{ end }}
      {{- $suffix := and (eq $set $tier.podDefaults.name) (not $i) | ternary "" (print ".for-" (first $chunk)) }}
      {{- include "lockstep.addCell" (list $out (dict "suffix" $suffix "names" $names)) }}
      {{- $_ := set (last $out.cells) "set" (get $c.podSets $set) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, cell, name) */}}
{{- define "lockstep.mutatorMetadata" -}}
metadata:
  name: {{ last . | include "lockstep.name" | include "lockstep.word" }}
  labels:
    {{- include "lockstep.labels" (first .) | nindent 4 }}
    lockstep/tier: {{ include "lockstep.word" (index . 1).owner }}
{{- end }}

{{/* The body of a selector for the Pods that take defaults. */}}
{{- define "lockstep.takesDefaults" }}
      matchExpressions:
      - {key: lockstep/pod-defaults, operator: NotIn, values: ["off"]}
{{- end }}
