{{/*
(context, name, tier). Like a tenant, it gets `certain`: the name, among the context's `defaultSets`, of the defaults that
its namespaces are certain to supply. For a tier those are the namespaces that it has by pattern or label.
*/}}
{{- define "lockstep.readTier" }}
  {{- $c := first . }}
  {{- $key := print "tiers." (index . 1) }}
  {{- $tier := dict "quota" dict "members" dict "defaults" dict "source" (last .) }}
  {{- $_ := set $tier "namespaces" ((last .).namespaces | default list) }}
  {{- $_ := set $tier "labels" ((last .).namespaceLabels | default dict) }}
  {{- $_ := set $tier "open" (or $tier.namespaces $tier.labels | empty | not) }}
  {{- if $tier.open }}{{ $_ := set $c "openTiers" true }}{{ end }}
  {{- include "lockstep.readQuota" (list $c $key (last .).quota $tier.quota) }}
  {{- include "lockstep.readDefaults" (list $c (list (list $key (last .))) $tier.defaults) }}
  {{- include "lockstep.readNetworkPolicy" (list $c (list (list $key (last .))) $tier) }}
  {{- $_ := set $tier "certain" (and $tier.open $c.synced | ternary $tier.defaults.name "none") }}
  {{- $_ := set $c.tiers (index . 1) $tier }}
{{- end }}

{{/* (context, namespace, tenant). A tenant's `quota` is only what it sets itself. */}}
{{- define "lockstep.readTenant" }}
  {{- $c := first . }}
  {{- $key := print "tenants." (index . 1) }}
  {{- $source := last . }}
  {{- $tier := get $c.tiers ($source.tier | default "") }}
  {{- if $tier }}
    {{- $tenant := dict "tier" $source.tier "quota" dict "defaults" $tier.defaults "networkPolicy" $tier.networkPolicy }}
    {{- with $source.quota }}{{ include "lockstep.readQuota" (list $c $key . $tenant.quota) }}{{ end }}
    {{- if $source.containerDefaults }}
      {{- $_ := set $tenant "defaults" dict }}
      {{- include "lockstep.readDefaults" (list $c (list (list (print "tiers." $source.tier) $tier.source) (list $key $source)) $tenant.defaults) }}
    {{- end }}
    {{- if hasKey $source "networkPolicy" }}
      {{- include "lockstep.readNetworkPolicy" (list $c (list (list (print "tiers." $source.tier) $tier.source) (list $key $source)) $tenant) }}
    {{- end }}
    {{- $_ := set $tenant "certain" $tenant.defaults.name }}
    {{- $_ := set $tier.members (index . 1) true }}
    {{- $_ := set $c.tenants (index . 1) $tenant }}
  {{- else if not (include "lockstep.lacks" (list $c $key $source "tier")) }}
    {{- include "lockstep.unknownTier" (list $c (print $key ".tier") $source.tier) }}
  {{- end }}
{{- end }}

{{/* (context, key, quota, out): reads a quota into the dict `out`, as canonical text. */}}
{{- define "lockstep.readQuota" }}
  {{- $in := . }}
  {{- $quantities := dict }}
  {{- include "lockstep.quantities" (list (first .) (print (index . 1) ".quota") (index . 2) $quantities) }}
  {{- range $name, $quantity := $quantities }}
    {{- if and (not $quantity.whole) (not (regexMatch "(^|[./])(cpu|memory|storage|ephemeral-storage|hugepages-[^/]+)$" $name)) }}
      {{- include "lockstep.problem" (list (first $in) $quantity.key (printf "%s is not a whole number" $quantity.text)) }}
    {{- end }}
    {{- include "lockstep.checkQuotaKey" (list (first $in) $name $quantity) }}
    {{- $_ := set (last $in) $name $quantity.canonical }}
  {{- end }}
{{- end }}

{{/*
(context, list of (key, tier or tenant), out): merges containerDefaults into the dict `out`, the last on top. Equal
defaults get the same `name`, which is "none" if no LimitRange is made of them.
*/}}
{{- define "lockstep.readDefaults" }}
  {{- $c := first . }}
  {{- $out := last . }}
  {{- $_ := set $out "key" (index . 1 | last | first) }}
  {{- range $side := list "limits" "requests" }}{{ $_ := set $out $side dict }}{{ end }}
  {{- range $owner := index . 1 }}
    {{- range $side, $values := (last $owner).containerDefaults }}
      {{- include "lockstep.quantities" (list $c (printf "%s.containerDefaults.%s" (first $owner) $side) $values (get $out $side)) }}
    {{- end }}
  {{- end }}
  {{- range $name, $limit := $out.limits }}
    {{- if eq $limit.canonical "0" }}
      {{- include "lockstep.problem" (list $c $limit.key "a limit of zero is no limit; raise it or leave it out") }}
    {{- end }}
    {{- /* The API server makes a default limit the default request too. Rendering that keeps a GitOps diff empty. */}}
    {{- if not (hasKey $out.requests $name) }}{{ $_ := set $out.requests $name $limit }}{{ end }}
  {{- end }}
  {{- include "lockstep.checkAscending" (list $c $out.requests $out.limits) }}
  {{- include "lockstep.checkDefaults" (list $c $out) }}
  {{- $_ := set $out "canonical" (dict "requests" dict "limits" dict) }}
  {{- range $side, $texts := $out.canonical }}
    {{- range $name, $quantity := get $out $side }}{{ $_ := set $texts $name $quantity.canonical }}{{ end }}
  {{- end }}
  {{- $_ := set $out "name" "none" }}
  {{- if and $c.create.containerDefaults $out.requests }}
    {{- $json := toJson $out.canonical }}
    {{- $_ := set $out "name" (get $c.defaultNames $json | default (len $c.defaultSets | toString)) }}
    {{- $_ := set $c.defaultNames $json $out.name }}
    {{- $_ := set $c.defaultSets $out.name $out.canonical }}
  {{- end }}
{{- end }}

{{/*
(context): the objects of each tenant. Never a Namespace.

Helm sorts a release by kind and keeps it, compressed, in one Secret of 1 MiB. In a large install a List holds each
tenant's objects together, so that its name is stored once for all.
*/}}
{{- define "lockstep.tenantObjects" }}
  {{- $c := . }}
  {{- $asList := and $c.live $c.create.quotas (gt (len $c.tenants) 1000) }}
  {{- include "lockstep.leavingObjects" $c }}
  {{- if $asList }}
---
apiVersion: v1
kind: List
items:
  {{- end }}
  {{- range $namespace, $tenant := $c.tenants }}
    {{- $byKind := dict }}
    {{- if not (hasKey $c.gone $namespace) }}{{ include "lockstep.objectsOf" (list $c $namespace (get $c.tiers $tenant.tier) $tenant $byKind) }}{{ end }}
    {{- $objects := list }}
    {{- range $kind := list "ResourceQuota" "LimitRange" "NetworkPolicy" }}
      {{- if and (hasKey $byKind $kind) (not (hasKey $c.handovers.synced (print $kind "/" $namespace))) }}
        {{- $objects = append $objects (or (include "lockstep.asEdited" (list $c $namespace $kind)) (get $byKind $kind)) }}
      {{- end }}
    {{- end }}
    {{- if $asList }}
      {{- range $objects }}
- {{ indent 2 . | trim }}
      {{- end }}
    {{- else if $objects }}
---
{{ join "\n---\n" $objects }}
    {{- end }}
  {{- end }}
{{- end }}

{{/*
(context, namespace, tier, tenant or an empty dict, out): sets the dict `out` to a namespace's objects as YAML, by kind. It
has a ResourceQuota, a LimitRange if it has defaults, and a NetworkPolicy if it has one, as far as `create` allows.
*/}}
{{- define "lockstep.objectsOf" }}
  {{- $c := first . }}
  {{- $tier := index . 2 }}
  {{- $tenant := index . 3 }}
  {{- $own := $tenant | default $tier }}
  {{- $metadata := include "lockstep.tenantMetadata" (list $c (index . 1)) }}
  {{- if $c.create.quotas }}
    {{- $_ := set (last .) "ResourceQuota" (include "lockstep.resourceQuota" (list $metadata $tier.quota $own.quota)) }}
  {{- end }}
  {{- if and $c.create.containerDefaults $own.defaults.requests }}
    {{- $_ := set (last .) "LimitRange" (include "lockstep.limitRange" (list $metadata $own.defaults)) }}
  {{- end }}
  {{- if and $c.create.networkPolicies $own.networkPolicy }}
    {{- $_ := set (last .) "NetworkPolicy" (include "lockstep.networkPolicy" (list $metadata $own.networkPolicy)) }}
  {{- end }}
{{- end }}

{{/* (context, namespace) */}}
{{- define "lockstep.tenantMetadata" }}
  {{- $c := first . }}
  {{- if not $c.tenantLabels }}{{ $_ := set $c "tenantLabels" (include "lockstep.labels" $c | indent 4) }}{{ end }}
  {{- printf "metadata:\n  name: %q\n  namespace: %q\n  labels:\n%s" $c.root.Release.Name (last .) $c.tenantLabels }}
{{- end }}

{{/*
(context): sets `gone`, the tenants whose namespace is missing or ending. Helm would stop at such a tenant's quota, before
it reaches any rule, so an upgrade that breaks glass leaves them out.
*/}}
{{- define "lockstep.findGone" }}
  {{- $c := . }}
  {{- if and $c.live $c.root.Release.IsUpgrade $c.values.actionOverride $c.tenants }}
    {{- range $namespace, $_ := $c.tenants }}{{ $_ := set $c.gone $namespace true }}{{ end }}
    {{- range (lookup "v1" "Namespace" "" "").items }}
      {{- if not .metadata.deletionTimestamp }}{{ $_ := unset $c.gone .metadata.name }}{{ end }}
    {{- end }}
    {{- range $namespace, $_ := $c.gone }}
      {{- include "lockstep.warning" (list $c (print "tenants." $namespace) "the namespace is gone, so it gets no quota; remove the tenant") }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (metadata, the tier's quota, the tenant's own) */}}
{{- define "lockstep.resourceQuota" }}
  {{- $tier := index . 1 }}
  {{- $own := last . -}}
apiVersion: v1
kind: ResourceQuota
{{ first . }}
  {{- with keys $tier $own | uniq | sortAlpha }}
spec:
  hard:
    {{- range . }}
    {{ . }}: {{ get $own . | default (get $tier .) | quote }}
    {{- end }}
  {{- else }}
spec: {}
  {{- end }}
{{- end }}

{{/* (metadata, defaults) */}}
{{- define "lockstep.limitRange" -}}
apiVersion: v1
kind: LimitRange
{{ first . }}
spec:
  limits:
    - type: Container
  {{- with (last .).limits }}
      default:
    {{- range $name, $quantity := . }}
        {{ $name }}: {{ $quantity.canonical | quote }}
    {{- end }}
  {{- end }}
      defaultRequest:
  {{- range $name, $quantity := (last .).requests }}
        {{ $name }}: {{ $quantity.canonical | quote }}
  {{- end }}
{{- end }}
