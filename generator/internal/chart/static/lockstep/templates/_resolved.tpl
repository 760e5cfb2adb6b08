{{/*
(context): the values as the chart has understood them, as one line of JSON. The lockstep command reads them here, into
its type render.Resolved, so that it never interprets a values file itself.
*/}}
{{- define "lockstep.resolved" }}
  {{- $c := . }}
  {{- $out := dict "create" $c.create "actionOverride" $c.values.actionOverride "tiers" dict "tenants" dict "rules" list "exceptions" list "presets" $c.presets "workloads" $c.workloads }}
  {{- range $name, $tier := $c.tiers }}
    {{- $_ := set $out.tiers $name (dict "quota" $tier.quota "containerDefaults" $tier.defaults.canonical "certainDefaults" (get $c.defaultSets $tier.certain) "namespaces" $tier.namespaces "namespaceLabels" $tier.labels) }}
    {{- include "lockstep.resolveObjects" (list $c $tier dict (get $out.tiers $name)) }}
  {{- end }}
  {{- range $namespace, $tenant := $c.tenants }}
    {{- $quota := merge dict $tenant.quota (get $c.tiers $tenant.tier).quota }}
    {{- $_ := set $out.tenants $namespace (dict "tier" $tenant.tier "quota" $quota "containerDefaults" $tenant.defaults.canonical "certainDefaults" (get $c.defaultSets $tenant.certain)) }}
    {{- if gt (get $c.values.tenants $namespace | len) 1 }}
      {{- include "lockstep.resolveObjects" (list $c (get $c.tiers $tenant.tier) $tenant (get $out.tenants $namespace)) }}
    {{- end }}
  {{- end }}
  {{- include "lockstep.resolvePodDefaults" (list $c $out) }}
  {{- range $rule := $c.rules }}
    {{- $resolved := pick $rule "name" "action" "everywhere" "labels" "exempt" "resources" "features" "tiers" "description" "needsTier" "judgesWorkloads" "patterns" "help" "nameSuffixes" }}
    {{- $_ := set $resolved "policy" $rule.policy.name }}
    {{- $_ := set $resolved "params" $rule.nested }}
    {{- $_ := set $resolved "kinds" $rule.listedKinds }}
    {{- $_ := set $resolved "namespaces" (keys $rule.namespaces | sortAlpha) }}
    {{- $_ := set $resolved "excluded" $rule.excluded }}
    {{- $_ := set $out "rules" (append $out.rules $resolved) }}
  {{- end }}
  {{- range $c.exceptions }}{{ $_ := set $out "exceptions" (append $out.exceptions (omit . "key" "where" "overrides")) }}{{ end }}
  {{- $_ := set $out "synced" $c.synced }}
  {{- $_ := set $out "syncNamespace" $c.sync.namespace }}
  {{- $_ := set $out "syncImage" $c.sync.image }}
  {{- $_ := set $out "allowEmpty" $c.values.allowEmpty }}
  {{- $_ := set $out "budgets" dict }}
  {{- range $name, $budget := $c.budgets }}{{ $_ := set $out.budgets $name (pick $budget "namespaces" "quota") }}{{ end }}
  {{- $_ := set $out "warnings" (keys $c.warnings | sortAlpha) }}
  {{- include "lockstep.json" $out }}
{{- end }}

{{/* (context, tier, tenant or an empty dict, out): sets `objects` in the dict `out`, for a namespace that has no name yet. */}}
{{- define "lockstep.resolveObjects" }}
  {{- $objects := dict }}
  {{- include "lockstep.objectsOf" (list (first .) "" (index . 1) (index . 2) $objects) }}
  {{- $_ := set (last .) "objects" $objects }}
  {{- $_ := set (last .) "networkPolicy" (index . 2 | default (index . 1)).networkPolicy }}
{{- end }}
