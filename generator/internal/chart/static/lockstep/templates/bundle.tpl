{{- $c := dict }}
{{- include "lockstep.context" (list $ $c) }}
{{- range $rule := $c.rules }}
  {{- include "lockstep.split" (list $c $rule) }}
  {{- range $part := $rule.parts }}
    {{- if $c.cel }}
---
{{ include "lockstep.admissionPolicy" (list $c $part.rule $part) }}
---
{{ include "lockstep.binding" (list $c $part.rule $part) }}
    {{- end }}
    {{- if $c.rego }}
---
{{ include "lockstep.constraint" (list $c $part.rule $part) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- include "lockstep.tenantObjects" $c }}
{{- /* No cluster serves this: the lockstep command asks for it. */}}
{{- if .Capabilities.APIVersions.Has "lockstep/resolved" }}
# resolved: {{ include "lockstep.resolved" $c }}
{{- end }}
