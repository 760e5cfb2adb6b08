{{/* (context, rule, its params, match.kinds): sets `resources`, in the form of a policy's own, and the parameters that follow. */}}
{{- define "lockstep.readKinds" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $policy := $rule.policy }}
  {{- $listed := last . | default list }}
  {{- $key := print $rule.key ".match.kinds" }}
  {{- range $i, $entry := $listed }}
    {{- if include "lockstep.lacks" (list $c (printf "%s.%d" $key $i) $entry "group" "kind" "resource") }}{{ include "lockstep.failOnProblems" $c }}{{ end }}
  {{- end }}
  {{- $workloads := has $policy.kinds (list "workloads" "scalableWorkloads" "workloadsOrFromRule") }}
  {{- range $listed }}
    {{- if and (eq $policy.kinds "workloadsOrFromRule") (not .podTemplate) }}
      {{- $workloads = false }}
      {{- $_ := set $rule.params "rule_listedOnly" true }}
    {{- end }}
  {{- end }}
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

  {{- /* The rule's own paths for a kind win over those under `workloads`, which still says what its controller does. */}}
  {{- $own := $listed }}
  {{- range $offered := $workloads | ternary $c.workloads list }}
    {{- $taken := not (or $offered.podTemplate (has "rule_expires" $policy.reads)) }}
    {{- range $entry := $own }}
      {{- if and (eq .group $offered.group) (eq .kind $offered.kind) }}
        {{- $taken = true }}
        {{- $known := eq (toJson .podTemplate) (toJson $offered.podTemplate) | ternary (omit $offered "replicas" "resource" "preset") (pick $offered "injected") }}
        {{- range $field, $value := $known }}{{ $_ := set $entry $field $value }}{{ end }}
      {{- end }}
    {{- end }}
    {{- if not $taken }}
      {{- $kinds = append $kinds $offered }}
      {{- $listed = append $listed $offered }}
    {{- end }}
  {{- end }}

  {{- $resources := list }}
  {{- $podTemplates := dict }}
  {{- $replicas := dict }}
  {{- range $kinds }}
    {{- if and (has .kind ($rule.exempt.kinds | default list)) (has . $c.cluster.workloads) }}{{ continue }}{{ end }}
    {{- $operations := and (not .group) (eq .kind "Pod") $policy.podOperations | default $policy.operations }}
    {{- $resources = append $resources (dict "group" .group "resource" .resource "kindGroup" .group "kind" .kind "operations" $operations) }}
    {{- if and .podTemplate (has . $listed) }}{{ $_ := set $podTemplates (printf "%s/%s" .group .kind) .podTemplate }}{{ end }}
    {{- if .replicas }}{{ $_ := set $replicas (printf "%s/%s" .group .kind) .replicas }}{{ end }}
    {{- if and .replicas (not .noScale) (eq $policy.kinds "scalableWorkloads") }}
      {{- $resources = append $resources (dict "group" .group "resource" (print .resource "/scale") "kindGroup" "autoscaling" "kind" "Scale" "operations" (list "UPDATE")) }}
    {{- end }}
  {{- end }}
  {{- if has "rule_guardsScale" $policy.reads }}
    {{- $guard := dict "path" (index . 2 | default dict).path "resources" list }}
    {{- range $kinds }}{{ include "lockstep.guardSubresources" (list $c $rule $guard .) }}{{ end }}
    {{- $resources = concat $resources $guard.resources }}
  {{- end }}
  {{- $resources = concat $resources ($policy.resources | default list) }}
  {{- $requests := dict }}
  {{- range $resources }}
    {{- $request := printf "%s/%s" .group (contains "/" .resource | ternary .resource .kind) }}
    {{- range .operations }}{{ $_ := set $requests . (print (get $requests .) " " $request | trim) }}{{ end }}
  {{- end }}
  {{- $_ := set $rule "judgesWorkloads" $workloads }}
  {{- $_ := set $rule "listedKinds" $listed }}
  {{- $outside := not (empty $own) }}
  {{- range $policy.resources }}{{ $outside = or $outside (has (print .resource "." .group | trimSuffix ".") $c.cluster.clusterScoped) (not (hasKey $c.cluster.resources .group)) }}{{ end }}
  {{- $_ := set $rule "mayBeClusterWide" $outside }}
  {{- range $listed }}{{ $outside = or $outside (not .preset) }}{{ end }}
  {{- $_ := set $rule "isNamespaced" (not $outside) }}
  {{- $_ := set $rule "resources" $resources }}
  {{- $_ := set $rule.params "rule_requests" $requests }}
  {{- $_ := set $rule.params "rule_podTemplates" $podTemplates }}
  {{- $_ := set $rule.params "rule_replicas" $replicas }}
  {{- include "lockstep.describeKinds" $rule }}
{{- end }}

{{/* (context, rule, guard, kind): adds to the guard's `resources` the subresources through which its `path` can change. */}}
{{- define "lockstep.guardSubresources" }}
  {{- $c := first . }}
  {{- $rule := index . 1 }}
  {{- $guard := index . 2 }}
  {{- $kind := last . }}
  {{- $path := print "/" ($guard.path | default list | join "/") "/" }}
  {{- $builtIn := hasKey $c.cluster.resources $kind.group }}
  {{- $ways := list }}
  {{- /* The status of a built-in kind also takes changes to the metadata. */}}
  {{- $takesMetadata := has (print $kind.resource "." $kind.group | trimSuffix ".") $c.cluster.withStatus }}
  {{- if or (hasPrefix "/status/" $path) (and $takesMetadata (hasPrefix "/metadata/" $path)) }}{{ $ways = list "status" }}{{ end }}
  {{- $others := dict
    "pods/resize" "^/spec/(containers/|initContainers/|resources/|$)"
    "pods/ephemeralcontainers" "^/spec/(ephemeralContainers/|$)"
    "pods/dynamic" "^/(spec|metadata)/"
    "namespaces/finalize" "^/(metadata/|spec/)"
    "certificatesigningrequests/approval" "^/(metadata/|status/(conditions/|$))" }}
  {{- range $name, $paths := $others }}
    {{- if and $builtIn (eq (dir $name) $kind.resource) (regexMatch $paths $path) }}{{ $ways = append $ways (base $name) }}{{ end }}
  {{- end }}
  {{- $new := dict "group" $kind.group "kindGroup" $kind.group "kind" $kind.kind "operations" (list "UPDATE") }}
  {{- range $ways }}{{ $_ := set $guard "resources" (append $guard.resources (set (omit $new) "resource" (print $kind.resource "/" .))) }}{{ end }}

  {{- $replicas := $builtIn | ternary list (list "spec" "replicas") }}
  {{- range concat $c.cluster.workloads $c.workloads (list $kind) }}
    {{- if and (eq .group $kind.group) (eq .kind $kind.kind) }}{{ $replicas = .noScale | empty | ternary (.replicas | default $replicas) list }}{{ end }}
  {{- end }}
  {{- if and $replicas $guard.path (hasPrefix $path (print "/" (join "/" $replicas) "/")) }}
    {{- $scale := merge (dict "resource" (print $kind.resource "/scale") "kindGroup" "autoscaling" "kind" "Scale") (omit $new) }}
    {{- $_ := set $guard "resources" (append $guard.resources $scale) }}
    {{- $_ := set $rule.params "rule_guardsScale" true }}
    {{- if $rule.labels }}
      {{- include "lockstep.warning" (list $c (print $rule.key ".match.labels") (printf "a request to %s/scale has no labels, so it gets past this rule; choose by namespaces instead" $kind.resource)) }}
    {{- end }}
  {{- end }}
{{- end }}
