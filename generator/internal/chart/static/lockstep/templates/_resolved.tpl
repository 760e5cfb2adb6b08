{{/*
(context): the values as the chart has understood them, as one line of JSON. The lockstep command reads them here, into
its type render.Resolved, so that it never interprets a values file itself.
*/}}
{{- define "lockstep.resolved" }}
  {{- $c := . }}
  {{- $out := dict "create" $c.create "actionOverride" $c.values.actionOverride "tiers" dict "tenants" dict "rules" list "exceptions" list "presets" $c.values.workloads }}
  {{- range $name, $tier := $c.tiers }}
    {{- $_ := set $out.tiers $name (dict "quota" $tier.quota "containerDefaults" $tier.defaults.canonical "certainDefaults" (get $c.defaultSets $tier.certain) "namespaces" $tier.namespaces "namespaceLabels" $tier.labels) }}
  {{- end }}
  {{- range $namespace, $tenant := $c.tenants }}
    {{- $quota := merge dict $tenant.quota (get $c.tiers $tenant.tier).quota }}
    {{- $_ := set $out.tenants $namespace (dict "tier" $tenant.tier "quota" $quota "containerDefaults" $tenant.defaults.canonical "certainDefaults" (get $c.defaultSets $tenant.certain)) }}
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
  {{- $_ := set $out "warnings" (keys $c.warnings | sortAlpha) }}
  {{- include "lockstep.json" $out }}
{{- end }}
