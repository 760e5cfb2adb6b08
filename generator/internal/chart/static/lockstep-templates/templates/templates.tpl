{{- if and (lookup "v1" "Namespace" "" "kube-system") (not (.Capabilities.APIVersions.Has "templates.gatekeeper.sh/v1/ConstraintTemplate")) }}
  {{- fail "this cluster has no Gatekeeper. Install Gatekeeper 3.7 or later first; a cluster with ValidatingAdmissionPolicy does not need this chart" }}
{{- end }}
{{- if .Release.IsUpgrade }}{{ include "lockstep-templates.refuseLosses" . }}{{ end }}
{{- /* The templates are files, so that Helm never takes a policy's text for template syntax. */}}
{{- range $path, $_ := .Files.Glob "policies/*.yaml" }}
---
{{ $.Files.Get $path | trim }}
{{- end }}
