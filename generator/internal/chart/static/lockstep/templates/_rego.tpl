{{/* (context, rule, part) */}}
{{- define "lockstep.constraint" }}
  {{- $rule := index . 1 }}
  {{- $part := last . }}
  {{- $kinds := dict }}
  {{- range $rule.resources }}
    {{- $_ := set $kinds .kindGroup (append (get $kinds .kindGroup | default list) .kind | uniq) }}
  {{- end -}}
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: {{ $rule.policy.constraintKind }}
{{ include "lockstep.ruleMetadata" . }}
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
    {{- include "lockstep.needs" $rule | nindent 4 }}
spec:
  enforcementAction: {{ replace "audit" "dryrun" $rule.action }}
  match:
    kinds:
  {{- range $group, $names := $kinds }}
      - {apiGroups: [{{ quote $group }}], kinds: {{ toJson $names }}}
  {{- end }}
  {{- if $rule.everywhere }}
    excludedNamespaces: {{ toJson $rule.excluded }}
  {{- else }}
    namespaces: {{ toJson $part.namespaces }}
  {{- end }}
  parameters:
  {{- range $name := append $rule.policy.reads "rule_requests" | uniq | sortAlpha }}
    {{ quote $name }}: {{ get $part.params $name | include "lockstep.json" }}
  {{- end }}
{{- end }}
