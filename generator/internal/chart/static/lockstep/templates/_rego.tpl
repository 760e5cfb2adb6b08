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
  {{- /* A parameter that the template would assume is left out, unless a reader would assume the policy's other default. */}}
  {{- $fallbacks := $rule.policy.fallbacks }}
  {{- range $rule.policy.parameters }}
    {{- $name := join "_" .path }}
    {{- if and (hasKey . "default") (ne (toJson .default) (get $fallbacks $name | toJson)) }}{{ $fallbacks = omit $fallbacks $name }}{{ end }}
  {{- end }}
  {{- range $name := $rule.policy.reads }}
    {{- $value := get $part.params $name }}
    {{- $implied := and (hasKey $fallbacks $name) (eq (toJson $value) (get $fallbacks $name | toJson)) }}
    {{- if and (not $implied) (hasKey (get $c.declared $rule.policy.name | default $part.params) $name) }}
    {{ quote $name }}: {{ include "lockstep.json" $value }}
    {{- end }}
  {{- end }}
{{- end }}
