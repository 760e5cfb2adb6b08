{{- if and (lookup "v1" "Namespace" "" "kube-system") (not (.Capabilities.APIVersions.Has "templates.gatekeeper.sh/v1/ConstraintTemplate")) }}
  {{- fail "this cluster has no Gatekeeper. Install Gatekeeper 3.7 or later first; a cluster with ValidatingAdmissionPolicy does not need this chart" }}
{{- end }}
{{- if .Release.IsUpgrade }}{{ include "lockstep-templates.refuseLosses" . }}{{ end }}
{{- /*
The templates are files, so that Helm never takes a policy's text for template syntax. They lie in a subchart, because
Helm would store this chart's own files in the release, beside the manifest.
*/}}
{{- range .Subcharts.compiled.Files.Glob "policies/*.yaml" }}
---
{{ toString . | trim }}
{{- end }}
