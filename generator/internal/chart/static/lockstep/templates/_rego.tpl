{{/* (context, rule, part) */}}
{{- define "lockstep.constraint" }}
  {{- $c := first . }}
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
    {{- include "lockstep.annotations" . }}
spec:
  enforcementAction: {{ replace "audit" "dryrun" $rule.action }}
  match:
  {{- if $c.originalsOnly }}
    source: Original
  {{- end }}
    kinds:
  {{- range $group, $names := $kinds }}
      - {apiGroups: [{{ quote $group }}], kinds: {{ toJson $names }}}
  {{- end }}
  {{- if $part.gatorOnly }}
    scope: Namespaced
  {{- end }}
  {{- if $part.names }}
    namespaces: {{ keys $part.names | sortAlpha | toJson }}
  {{- else if $part.starts }}
    {{- /* This only spares other namespaces the template, which matches exactly. An old Gatekeeper refuses a * after two dashes. */}}
    namespaces: {{ regexReplaceAll "-+[*]" (toJson $part.starts) "-*" }}
  {{- end }}
  {{- with keys $part.without.names $part.claimed }}
    excludedNamespaces: {{ sortAlpha . | toJson }}
  {{- end }}
  {{- with include "lockstep.selector" (list $part list list) }}
    namespaceSelector:{{ . }}
  {{- end }}
  parameters:
  {{- range $name := $rule.policy.reads }}
    {{- $value := get $part.params $name }}
    {{- $implied := and (hasKey $rule.policy.fallbacks $name) (eq (toJson $value) (get $rule.policy.fallbacks $name | toJson)) }}
    {{- if and (not $implied) (hasKey (get $c.declared $rule.policy.name | default $part.params) $name) }}
    {{ quote $name }}: {{ include "lockstep.json" $value }}
    {{- end }}
  {{- end }}
{{- end }}
