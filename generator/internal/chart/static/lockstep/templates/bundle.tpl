{{- $c := dict }}
{{- include "lockstep.context" (list $ $c) }}
{{- if $c.live }}{{ include "lockstep.tenantObjects" $c }}{{ end }}
{{- with $c.mutation }}{{ include "lockstep.mutators" (list $c .) }}{{ end }}
{{- range $rule := $c.rules }}
  {{- include "lockstep.split" (list $c $rule) }}
  {{- /* Helm would write all VAPs before any binding, and so narrow one part before the next is in force. A List keeps its order. */}}
  {{- $asList := and $c.live $c.cel (gt (len $rule.parts) 1) }}
  {{- if $asList }}
---
apiVersion: v1
kind: List
items:
  {{- end }}
  {{- range $part := $rule.parts }}
    {{- include "lockstep.partObjects" (list $c $part) }}
    {{- range $part.objects }}
      {{- if $asList }}
- {{ indent 2 . | trim }}
      {{- else }}
---
{{ . }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if not $c.live }}{{ include "lockstep.tenantObjects" $c }}{{ end }}
{{- if $c.sync.image }}{{ include "lockstep.syncObjects" $c }}{{ end }}
{{- if $c.monitoring }}{{ include "lockstep.monitoringObjects" $c }}{{ end }}
{{- /* No cluster serves this: the lockstep command asks for it. */}}
{{- if .Capabilities.APIVersions.Has "lockstep/resolved" }}
# resolved: {{ include "lockstep.resolved" $c }}
{{- end }}
