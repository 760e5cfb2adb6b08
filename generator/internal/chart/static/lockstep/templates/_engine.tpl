{{/*
(context): sets `cel`, `rego` and `policyAPI`, or fails: an install never succeeds with nothing enforced.

Only GROUP/VERSION/KIND tells what a cluster serves. `helm template` knows no kinds, and `lookup` finds nothing there
or under Argo CD, so an engine that is named is checked only against a cluster that Helm itself can see.
*/}}
{{- define "lockstep.chooseEngines" }}
  {{- $c := . }}
  {{- $served := $c.root.Capabilities.APIVersions }}
  {{- $version := $c.root.Capabilities.KubeVersion.Version }}
  {{- $stable := $served.Has "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy" }}
  {{- $beta := and (not $stable) ($served.Has "admissionregistration.k8s.io/v1beta1/ValidatingAdmissionPolicy") }}
  {{- $gatekeeper := $served.Has "templates.gatekeeper.sh/v1/ConstraintTemplate" }}
  {{- $live := lookup "v1" "Namespace" "" "kube-system" | empty | not }}
  {{- $_ := set $c "live" $live }}

  {{- $engine := $c.values.engine | default "auto" }}
  {{- $auto := eq $engine "auto" }}
  {{- if $auto }}
    {{- /* An upgrade keeps the engine: a switch would leave every rule off for about a second. */}}
    {{- if $c.installed.rego }}
      {{- $engine = empty $c.installed.cel | ternary "rego" "both" }}
    {{- else if or $stable $c.installed.cel (and $beta (not (and $gatekeeper (semverCompare "<1.29.0-0" $version)))) }}
      {{- /* A 1.28 server takes new expressions only in the CEL of 1.27, which has no quantities. */}}
      {{- $engine = "cel" }}
    {{- else if $gatekeeper }}
      {{- $engine = "rego" }}
    {{- else if $live }}
      {{- fail (printf "engine: this cluster (%s) has neither ValidatingAdmissionPolicy nor Gatekeeper, so nothing would be enforced. Install Gatekeeper 3.7 or later, run `helm install lockstep-templates charts/lockstep-templates`, and install again. `lockstep doctor` shows what the cluster supports" $version) }}
    {{- else }}
      {{- fail "engine: auto found neither ValidatingAdmissionPolicy nor Gatekeeper; `helm template` cannot ask a cluster. Add `--set engine=cel` (Kubernetes 1.30 and later) or `--set engine=rego` (Gatekeeper). `lockstep doctor` shows which a cluster supports" }}
    {{- end }}
  {{- end }}
  {{- $_ := set $c "cel" (ne $engine "rego") }}
  {{- $_ := set $c "rego" (ne $engine "cel") }}
  {{- $_ := set $c "policyAPI" (print "admissionregistration.k8s.io/" ($beta | ternary "v1beta1" "v1")) }}

  {{- if and $live $c.cel (not $stable) (not $beta) }}
    {{- fail (printf "engine: this cluster (%s) does not serve ValidatingAdmissionPolicy. Use `--set engine=rego` with Gatekeeper; `lockstep doctor` shows what the cluster supports" $version) }}
  {{- end }}
  {{- if and $live $c.rego (not $gatekeeper) }}
    {{- fail "engine: this cluster has no Gatekeeper. Install Gatekeeper 3.7 or later, run `helm install lockstep-templates charts/lockstep-templates`, and install again" }}
  {{- end }}
  {{- if and $c.rego (or $live $auto) }}
    {{- range $c.policies }}{{ include "lockstep.checkTemplate" (list $c .) }}{{ end }}
  {{- end }}
  {{- if $c.rego }}{{ include "lockstep.chooseSource" $c }}{{ end }}
{{- end }}

{{/*
(context): sets `originalsOnly`, whether Constraints say `source: Original`. That keeps from them the Pod that an
ExpansionTemplate makes of a workload. It has no old object, so every update of an existing violator, its stop too, would
be refused as a new Pod. But Gatekeeper before 3.10 lacks the field, and an audit from the cache cannot match it.
*/}}
{{- define "lockstep.chooseSource" }}
  {{- $c := . }}
  {{- $given := $c.values.gatekeeper | default dict }}
  {{- $expands := dig "expansion" ($c.root.Capabilities.APIVersions.Has "expansion.gatekeeper.sh/v1alpha1/ExpansionTemplate") $given }}
  {{- $fromCache := $given.auditFromCache }}
  {{- if and $expands (not (hasKey $given "auditFromCache")) }}
    {{- $auditors := dict }}
    {{- range (lookup "status.gatekeeper.sh/v1beta1" "ConstraintTemplatePodStatus" "" "").items }}
      {{- if has "audit" (dig "status" "operations" list .) }}{{ $_ := set $auditors .status.id .metadata.namespace }}{{ end }}
    {{- end }}
    {{- range $pod, $namespace := $auditors }}
      {{- range dig "spec" "containers" list (lookup "v1" "Pod" $namespace $pod) }}
        {{- range .args }}{{ if regexMatch "^--?audit-from-cache(=(1|[tT].*))?$" . }}{{ $fromCache = true }}{{ end }}{{ end }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $_ := set $c "originalsOnly" (and $expands (not $fromCache)) }}
{{- end }}

{{/* (context, policy): the policy's ConstraintTemplate must be installed, ready, and from the same source. */}}
{{- define "lockstep.checkTemplate" }}
  {{- $c := first . }}
  {{- $policy := last . }}
  {{- $name := lower $policy.constraintKind }}
  {{- $ready := printf "constraints.gatekeeper.sh/v1beta1/%s" $policy.constraintKind | $c.root.Capabilities.APIVersions.Has }}
  {{- $installed := lookup "templates.gatekeeper.sh/v1" "ConstraintTemplate" "" $name }}
  {{- $wait := printf "`kubectl wait --for=jsonpath='{.status.created}'=true constrainttemplate/%s`" $name }}
  {{- if and (not $installed) (or $c.live (not $ready)) }}
    {{- fail (printf "engine: Gatekeeper has no ConstraintTemplate for %s. Run `helm upgrade --install lockstep-templates charts/lockstep-templates`, then %s, and install again" $policy.name $wait) }}
  {{- else if not $ready }}
    {{- fail (printf "engine: Gatekeeper has not made the CRD of the %s template yet. Run %s, and install again" $policy.name $wait) }}
  {{- else if and $installed (ne (dig "metadata" "annotations" "lockstep/digest" "" $installed) $policy.digest) }}
    {{- if not $c.values.actionOverride }}
      {{- fail (printf "engine: the installed ConstraintTemplate for %s is from another version of the policy. Run `helm upgrade --install lockstep-templates charts/lockstep-templates` first" $policy.name) }}
    {{- end }}
    {{- /* Breaking glass must not wait for another release, and the server refuses a parameter that it has no schema for. */}}
    {{- $_ := set $c.declared $policy.name (dig "spec" "crd" "spec" "validation" "openAPIV3Schema" "properties" dict $installed) }}
  {{- else if and $installed (not $c.values.actionOverride) (include "lockstep.isBehind" $installed) }}
    {{- fail (printf "engine: Gatekeeper has not loaded the changed ConstraintTemplate for %s yet, so the server would drop its new parameters. See that Gatekeeper runs, wait a few seconds, and install again" $policy.name) }}
  {{- end }}
{{- end }}

{{/*
(ConstraintTemplate): not empty if its CRD may still be that of an earlier generation. `status.created` stays true through a
change. The Pod with the operation `generate` makes the CRD; where no Pod has it, any does.
*/}}
{{- define "lockstep.isBehind" }}
  {{- $all := list }}
  {{- $generators := list }}
  {{- range dig "status" "byPod" list . }}
    {{- $generation := int64 .observedGeneration }}
    {{- $all = append $all $generation }}
    {{- if has "generate" (.operations | default list) }}{{ $generators = append $generators $generation }}{{ end }}
  {{- end }}
  {{- if and $all (not (has (int64 .metadata.generation) ($generators | default $all))) }}true{{ end }}
{{- end }}
