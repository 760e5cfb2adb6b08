{{/*
A namespace can move between `tenants` and a tier by pattern or label, and keeps its objects throughout. Objects only ever
pass from Helm to `lockstep sync`, which can adopt any of ours, where Helm refuses what it did not make.

(context): sets two dicts by KIND/NAMESPACE.
  synced   The objects of listed tenants that are not Helm's. The chart leaves them out, and sync keeps them up to date.
  leaving  Helm's objects in a namespace that is no tenant any more, but still in a tier. The chart renders them once more, as
           they are, with the annotation that keeps Helm from deleting them. That annotation also tells sync to take over.
*/}}
{{- define "lockstep.findHandovers" }}
  {{- $c := . }}
  {{- $release := $c.root.Release }}
  {{- $_ := set $c "handovers" (dict "synced" dict "leaving" dict) }}
  {{- $kinds := dict }}
  {{- if and $c.live (or $c.tenants (and $c.openTiers $release.IsUpgrade)) }}
    {{- $kinds = dict "ResourceQuota" "v1" "LimitRange" "v1" }}
    {{- if include "lockstep.hasNetworkPolicies" $c }}{{ $_ := set $kinds "NetworkPolicy" "networking.k8s.io/v1" }}{{ end }}
  {{- end }}
  {{- range $kind, $version := $kinds }}
    {{- range $object := (lookup $version $kind "" "").items }}
      {{- if or (ne .metadata.name $release.Name) (ne (dig "labels" "app.kubernetes.io/name" "" .metadata) "lockstep") }}{{ continue }}{{ end }}
      {{- $namespace := .metadata.namespace }}
      {{- $key := print $kind "/" $namespace }}
      {{- $notes := .metadata.annotations | default dict }}
      {{- $helms := and (eq (get $notes "meta.helm.sh/release-name") $release.Name) (eq (get $notes "meta.helm.sh/release-namespace") $release.Namespace) }}
      {{- if hasKey $c.tenants $namespace }}
        {{- $printed := and (not (hasKey $notes "meta.helm.sh/release-name")) (include "lockstep.openTierOf" (list $c $namespace)) }}
        {{- if or (hasKey $notes "lockstep/synced") $printed }}
          {{- $_ := set $c.handovers.synced $key true }}
          {{- if not $c.synced }}
            {{- include "lockstep.warning" (list $c (print "tenants." $namespace) "Helm did not make its objects, and leaves them as they are; run `lockstep sync` to bring them up to date") }}
          {{- end }}
        {{- end }}
      {{- else if and $helms (not (hasKey $notes "helm.sh/resource-policy")) }}
        {{- with include "lockstep.openTierOf" (list $c $namespace) | get $c.tiers }}
          {{- $objects := dict }}
          {{- include "lockstep.objectsOf" (list $c $namespace . dict $objects) }}
          {{- if hasKey $objects $kind }}{{ $_ := set $c.handovers.leaving $key (set (deepCopy $object) "kind" $kind) }}{{ end }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, namespace): writes the tier that has a live namespace by pattern or label, whatever `tenants` says. */}}
{{- define "lockstep.openTierOf" }}
  {{- $namespace := last . }}
  {{- $found := "" }}
  {{- $metadata := (lookup "v1" "Namespace" "" $namespace).metadata | default dict }}
  {{- range $name, $tier := (first .).tiers }}
    {{- $sorted := dict }}
    {{- include "lockstep.sortNames" (list $tier.namespaces $sorted) }}
    {{- if include "lockstep.among" (list $sorted $namespace) }}{{ $found = $name }}{{ break }}{{ end }}
    {{- $fits := $tier.labels }}
    {{- range $key, $value := $tier.labels }}{{ $fits = and $fits (eq (dig "labels" $key "no label" $metadata) $value) }}{{ end }}
    {{- if $fits }}{{ $found = $name }}{{ end }}
  {{- end }}
  {{- if and $metadata (not $metadata.deletionTimestamp) }}{{ $found }}{{ end }}
{{- end }}

{{/* (context): the objects that are leaving the release. */}}
{{- define "lockstep.leavingObjects" }}
  {{- $c := . }}
  {{- range $c.handovers.leaving }}
---
apiVersion: {{ include "lockstep.versionOf" .kind }}
kind: {{ .kind }}
{{ include "lockstep.tenantMetadata" (list $c .metadata.namespace) }}
  annotations:
    helm.sh/resource-policy: keep
spec: {{ toJson .spec }}
  {{- end }}
{{- end }}

{{/* (kind): the apiVersion of one of a tenant's objects. */}}
{{- define "lockstep.versionOf" }}{{ eq . "NetworkPolicy" | ternary "networking.k8s.io/v1" "v1" }}{{ end }}
