{{/* (context, name, rule) */}}
{{- define "lockstep.readRule" }}
  {{- $c := first . }}
  {{- $name := index . 1 }}
  {{- $source := last . }}
  {{- if not (hasKey $c.policies $source.policy) }}
    {{- $_ := set $c.policies $source.policy (printf "policies/%s.json" $source.policy | $c.root.Files.Get | mustFromJson) }}
  {{- end }}
  {{- $match := $source.match | default dict }}
  {{- $exempt := $source.exempt | default dict }}
  {{- $rule := dict "name" $name "key" (print "rules." $name) "policy" (get $c.policies $source.policy) "ordered" dict "nested" dict }}
  {{- $_ := merge $rule (dict "tiers" ($match.tiers | default list) "labels" ($match.labels | default dict) "exempt" $exempt) }}
  {{- $_ := set $c.rules $name $rule }}

  {{- $strength := dict "audit" 0 "warn" 1 "deny" 2 }}
  {{- $action := $source.action | default "deny" }}
  {{- with $c.values.actionOverride }}
    {{- if lt (get $strength .) (get $strength $action) }}{{ $action = . }}{{ end }}
  {{- end }}
  {{- $_ := set $rule "action" $action }}

  {{- $_ := set $rule "params" (dict
    "rule_name" $name
    "rule_labels" (include "lockstep.entries" $match.labels | fromJsonArray)
    "rule_exemptUsers" ($exempt.users | default list)
    "rule_exemptGroups" ($exempt.groups | default list)) }}
  {{- include "lockstep.readParameters" (list $c $rule ($source.params | default dict)) }}
  {{- $_ := set $rule "description" (include "lockstep.describe" $rule) }}
  {{- include "lockstep.readNamespaces" (list $c $rule $match ($exempt.namespaces | default list)) }}
  {{- include "lockstep.readKinds" (list $c $rule $match.kinds) }}
  {{- if $rule.policy.ascending }}{{ include "lockstep.checkChains" (list $c $rule) }}{{ end }}

  {{- $validations := list }}
  {{- $switches := list }}
  {{- range $rule.policy.validations }}
    {{- if or (not .when) (get $rule.params (.when | default "")) }}
      {{- $validations = append $validations . }}
    {{- else }}
      {{- $switches = append $switches (replace "_" "." .when) }}
    {{- end }}
  {{- end }}
  {{- $_ := set $rule "validations" $validations }}
  {{- if not $validations }}
    {{- include "lockstep.problem" (list $c (print $rule.key ".params") (print "the rule would enforce nothing; set one of " (uniq $switches | join ", "))) }}
  {{- end }}
  {{- range $name, $value := $rule.params }}
    {{- if gt (toJson $value | len) 40000 }}
      {{- include "lockstep.problem" (list $c $rule.key (printf "%s is over 40000 characters long; split the rule" (trimPrefix "rule_" $name | replace "_" "."))) }}
    {{- end }}
  {{- end }}

  {{- $features := list }}
  {{- range $rule.policy.features }}
    {{- if or (not .when) (get $rule.params (.when | default "" | replace "." "_")) }}{{ $features = append $features .name }}{{ end }}
  {{- end }}
  {{- $_ := set $rule "features" $features }}
{{- end }}

{{/* (context, rule, match, exempt namespaces): sets `everywhere` and `excluded`, or else the dict `namespaces`. */}}
{{- define "lockstep.readNamespaces" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $match := index . 2 }}
  {{- $exempt := last . }}
  {{- $tenantsOnly := has "rule_tenants" $rule.policy.reads }}
  {{- $namespaces := dict }}
  {{- range $i, $name := $match.tiers }}
    {{- with get $c.tiers $name }}
      {{- range $namespace, $_ := .members }}{{ $_ := set $namespaces $namespace true }}{{ end }}
    {{- else }}
      {{- include "lockstep.unknownTier" (list $c (printf "%s.match.tiers.%d" $rule.key $i) $name) }}
    {{- end }}
  {{- end }}
  {{- range $i, $namespace := $match.namespaces }}
    {{- $_ := set $namespaces $namespace true }}
    {{- if and $tenantsOnly (not (hasKey ($c.values.tenants | default dict) $namespace)) }}
      {{- include "lockstep.problem" (list $c (printf "%s.match.namespaces.%d" $rule.key $i) (printf "%s is no tenant, so %s has no quota for it; add it under tenants" $namespace $rule.policy.name)) }}
    {{- end }}
  {{- end }}

  {{- $everywhere := not (or $match.tiers $match.namespaces) }}
  {{- if $everywhere }}
    {{- range list "tiers" "namespaces" }}
      {{- if hasKey $match . }}
        {{- include "lockstep.problem" (list $c (printf "%s.match.%s" $rule.key .) "an empty list could mean no namespace or all of them; list some, or remove the key to match all") }}
      {{- end }}
    {{- end }}
    {{- $exempt = concat (list "gatekeeper-system" "kube-system") $exempt }}
    {{- if $tenantsOnly }}
      {{- range $namespace, $_ := $c.tenants }}{{ $_ := set $namespaces $namespace true }}{{ end }}
      {{- $everywhere = false }}
    {{- end }}
  {{- end }}
  {{- range $exempt }}{{ $_ := unset $namespaces . }}{{ end }}
  {{- $_ := set $rule "everywhere" $everywhere }}
  {{- $_ := set $rule "needsTier" $tenantsOnly }}
  {{- $_ := set $rule "excluded" (uniq $exempt | sortAlpha) }}
  {{- $_ := set $rule "namespaces" $namespaces }}
  {{- if not (or $everywhere $namespaces) }}
    {{- include "lockstep.warning" (list $c $rule.key (print $rule.name " matches no namespace, so it is left out")) }}
  {{- end }}
{{- end }}

{{/* (context, rule, match.kinds): sets `resources`, in the form of a policy's own, and the parameters that follow. */}}
{{- define "lockstep.readKinds" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $policy := $rule.policy }}
  {{- $listed := last . | default list }}
  {{- $key := print $rule.key ".match.kinds" }}
  {{- range $i, $entry := $listed }}
    {{- if include "lockstep.lacks" (list $c (printf "%s.%d" $key $i) $entry "group" "kind" "resource") }}{{ include "lockstep.failOnProblems" $c }}{{ end }}
  {{- end }}
  {{- $workloads := has $policy.kinds (list "workloads" "scalableWorkloads") }}
  {{- if and (eq $policy.kinds "fromRule") (not $listed) }}
    {{- include "lockstep.problem" (list $c $key (printf "%s has no kinds of its own; list them, each as {group, kind, resource}" $policy.name)) }}
  {{- else if and (not $policy.kinds) $listed }}
    {{- include "lockstep.problem" (list $c $key (printf "%s judges only its own kinds; remove the key" $policy.name)) }}
  {{- end }}

  {{- $kinds := $workloads | ternary $c.cluster.workloads list }}
  {{- range $i, $entry := $listed }}
    {{- $problem := "" }}
    {{- if and $workloads (not $entry.podTemplate) }}
      {{- $problem = printf "%s needs the kind's Pod template; add its path, as in podTemplate: [spec, template]" $policy.name }}
    {{- end }}
    {{- range $kinds }}
      {{- if and (eq .group $entry.group) (or (eq .kind $entry.kind) (eq .resource $entry.resource)) }}
        {{- $problem = printf "the rule judges %s already; remove the entry" .kind }}
      {{- end }}
    {{- end }}
    {{- /* A VAP matches on the resource and a Constraint on the kind, so a wrong one would silence one engine. */}}
    {{- with get $c.cluster.resources $entry.group }}
      {{- $resource := get . $entry.kind }}
      {{- if and $resource (ne $resource $entry.resource) }}
        {{- $problem = printf "the resource of %s is %s, not %s" $entry.kind $resource $entry.resource }}
      {{- else if and (not $resource) (or (not (contains "." $entry.group)) (has $entry.resource (values .))) }}
        {{- $problem = printf "unknown kind %q; use one of %s" $entry.kind (keys . | sortAlpha | join ", ") }}
      {{- end }}
    {{- else }}
      {{- if not (contains "." $entry.group) }}
        {{- $problem = printf "unknown group %q; a CRD's group has a dot, and the core group is \"\"" $entry.group }}
      {{- end }}
    {{- end }}
    {{- with $problem }}{{ include "lockstep.problem" (list $c (printf "%s.%d" $key $i) .) }}{{ end }}
    {{- $kinds = append $kinds $entry }}
  {{- end }}

  {{- $resources := list }}
  {{- $podTemplates := dict }}
  {{- $replicas := dict }}
  {{- range $kinds }}
    {{- $resources = append $resources (dict "group" .group "resource" .resource "kindGroup" .group "kind" .kind "operations" $policy.operations) }}
    {{- if and .podTemplate (has . $listed) }}{{ $_ := set $podTemplates (printf "%s/%s" .group .kind) .podTemplate }}{{ end }}
    {{- if .replicas }}{{ $_ := set $replicas (printf "%s/%s" .group .kind) .replicas }}{{ end }}
    {{- if and .replicas (eq $policy.kinds "scalableWorkloads") }}
      {{- $resources = append $resources (dict "group" .group "resource" (print .resource "/scale") "kindGroup" "autoscaling" "kind" "Scale" "operations" (list "UPDATE")) }}
    {{- end }}
  {{- end }}
  {{- $resources = concat $resources ($policy.resources | default list) }}
  {{- $requests := dict }}
  {{- range $resources }}
    {{- $request := printf "%s/%s" .group (contains "/" .resource | ternary .resource .kind) }}
    {{- range .operations }}{{ $_ := set $requests . (print (get $requests .) " " $request | trim) }}{{ end }}
  {{- end }}
  {{- $_ := set $rule "judgesWorkloads" $workloads }}
  {{- $_ := set $rule "listedKinds" $listed }}
  {{- $_ := set $rule "resources" $resources }}
  {{- $_ := set $rule.params "rule_requests" $requests }}
  {{- $_ := set $rule.params "rule_podTemplates" $podTemplates }}
  {{- $_ := set $rule.params "rule_replicas" $replicas }}
{{- end }}
