{{/*
(context): sets `installed`, the VAPs and Constraints that the release has now, and fails an upgrade that would lose its
rules or take Pods by surprise. It runs before the rules are read. Only Helm itself can look at a cluster, so under
`helm template` and Argo CD nothing is installed.
*/}}
{{- define "lockstep.guardUpgrade" }}
  {{- $c := . }}
  {{- $_ := set $c "installed" (dict "cel" list "rego" list) }}
  {{- if $c.root.Release.IsUpgrade }}{{ include "lockstep.findInstalled" $c }}{{ end }}
  {{- include "lockstep.findEdited" $c }}

  {{- $rules := dict }}
  {{- range concat $c.installed.cel $c.installed.rego }}
    {{- $_ := set $rules (index .labels "lockstep/rule") true }}
    {{- if hasKey .annotations "lockstep/resources" }}
      {{- fail "this release is from lockstep 0.1. Upgrade it to lockstep 0.2 first, and then to this version" }}
    {{- end }}
    {{- if eq (index .labels "lockstep/policy") "runtime-class" }}{{ include "lockstep.guardRuntimeClass" (list $c .) }}{{ end }}
  {{- end }}
  {{- if and $rules (not $c.values.rules) (not $c.values.allowEmpty) }}
    {{- fail (printf "rules: these values hold no rule, so the upgrade would remove all of the release's (%s). Pass your values files with -f, or add --reuse-values to keep them. To remove the rules on purpose, add `--set allowEmpty=true`" (keys $rules | sortAlpha | join ", " | abbrev 200)) }}
  {{- end }}
{{- end }}

{{/* (context): fills `installed` with each object's metadata, by engine. */}}
{{- define "lockstep.findInstalled" }}
  {{- $c := . }}
  {{- $release := $c.root.Release }}
  {{- $served := $c.root.Capabilities.APIVersions }}
  {{- $kinds := dict }}
  {{- range list "admissionregistration.k8s.io/v1beta1" "admissionregistration.k8s.io/v1" }}
    {{- if $served.Has (print . "/ValidatingAdmissionPolicy") }}{{ $_ := set $kinds "ValidatingAdmissionPolicy" . }}{{ end }}
  {{- end }}
  {{- range $served }}
    {{- if hasPrefix "constraints.gatekeeper.sh/v1beta1/Lockstep" . }}{{ $_ := set $kinds (base .) (dir .) }}{{ end }}
  {{- end }}
  {{- range $kind, $version := $kinds }}
    {{- $engine := eq $kind "ValidatingAdmissionPolicy" | ternary "cel" "rego" }}
    {{- range (lookup $version $kind "" "").items }}
      {{- $notes := .metadata.annotations | default dict }}
      {{- $ours := and (eq (get $notes "meta.helm.sh/release-name") $release.Name) (eq (get $notes "meta.helm.sh/release-namespace") $release.Namespace) }}
      {{- if and $ours (dig "labels" "lockstep/rule" "" .metadata) }}
        {{- $_ := set $c.installed $engine (append (get $c.installed $engine) .metadata) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/*
(context, metadata): a rule that admits Pods with no runtime class must not start to refuse them by default. No template
shows that its Pods need one, so they would be lost one by one. Breaking glass keeps the rule as it is, and does not fail.
*/}}
{{- define "lockstep.guardRuntimeClass" }}
  {{- $c := first . }}
  {{- $installed := last . }}
  {{- $name := index $installed.labels "lockstep/rule" }}
  {{- $rule := dig "rules" $name dict $c.values }}
  {{- $params := $rule.params | default dict }}
  {{- $wasOptional := not (or (hasKey $installed.labels "lockstep/exception") (contains "required: true" (get $installed.annotations "lockstep/description"))) }}
  {{- $byDefault := false }}
  {{- if and $wasOptional (eq (get $rule "policy") "runtime-class") (dig "enabled" true $rule) $params.allowed (not (hasKey $params "required")) }}
    {{- /* A user's own policy may have taken the name. */}}
    {{- range ($c.root.Subcharts.compiled.Files.Get "policies/runtime-class.json" | mustFromJson).parameters }}
      {{- if eq (join "." .path) "required" }}{{ $byDefault = .default }}{{ end }}
    {{- end }}
  {{- end }}
  {{- if and $byDefault $c.values.actionOverride }}
    {{- $_ := set $params "required" false }}
  {{- else if $byDefault }}
    {{- include "lockstep.problem" (list $c (printf "rules.%s.params.required" $name) "missing, and the installed rule admits Pods that name no runtime class. Set it to false to go on admitting them, or to true once `lockstep check --cluster` finds none") }}
  {{- end }}
{{- end }}

{{/*
(context): sets `edited`, which has by KIND/NAMESPACE the spec of each of the tenants' objects that someone edited by hand.
An upgrade that breaks glass renders those as they are. Helm 4 would otherwise fail on the conflict, and Helm 3 would undo
the edit in the middle of an incident.
*/}}
{{- define "lockstep.findEdited" }}
  {{- $c := . }}
  {{- $_ := set $c "edited" dict }}
  {{- if and $c.root.Release.IsUpgrade $c.values.actionOverride $c.values.tenants }}
    {{- range $kind := list "ResourceQuota" "LimitRange" (include "lockstep.hasNetworkPolicies" $c | empty | ternary "" "NetworkPolicy") | compact }}
      {{- range $object := (lookup (include "lockstep.versionOf" $kind) $kind "" "").items }}
        {{- $namespace := .metadata.namespace }}
        {{- range and (eq .metadata.name $c.root.Release.Name) (hasKey $c.values.tenants $namespace) | ternary .metadata.managedFields list }}
          {{- if and (dig "fieldsV1" "f:spec" "" .) (not (regexMatch "helm|^lockstep$" (.manager | default ""))) }}
            {{- $_ := set $c.edited (print $kind "/" $namespace) $object.spec }}
            {{- include "lockstep.warning" (list $c (print "tenants." $namespace) (printf "its %s was edited by hand, and stays as it is while actionOverride is set" $kind)) }}
          {{- end }}
        {{- end }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context, namespace, kind): the object as it was edited by hand, or nothing. */}}
{{- define "lockstep.asEdited" }}
  {{- $kind := index . 2 }}
  {{- with get (first .).edited (print $kind "/" (index . 1)) -}}
apiVersion: {{ include "lockstep.versionOf" $kind }}
kind: {{ $kind }}
{{ include "lockstep.tenantMetadata" (initial $) }}
spec: {{ toJson . }}
  {{- end }}
{{- end }}
