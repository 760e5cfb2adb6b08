{{/* (context): sets `sync`, the values of that name, and `synced`, whether anything runs `lockstep sync`. */}}
{{- define "lockstep.readSync" }}
  {{- $sync := deepCopy (.values.sync | default dict) }}
  {{- $_ := set $sync "namespace" ($sync.namespace | default "kube-system") }}
  {{- $_ := set $sync "name" (print .root.Release.Name "-sync") }}
  {{- $_ := set . "sync" $sync }}
  {{- $_ := set . "synced" (or $sync.image $sync.external | empty | not) }}
{{- end }}

{{/*
(context): no rule or tier of the release may block sync's Pod. An exemption for that one Pod would be open to whoever can
copy its name, so it runs in a namespace that is exempt as a whole. By default that is kube-system, which only its exact
name brings under a rule. Values that name the namespace are refused, and a pattern passes over it.
*/}}
{{- define "lockstep.clearSyncsWay" }}
  {{- $c := . }}
  {{- $namespace := $c.sync.namespace }}
  {{- $claims := list }}
  {{- if $c.sync.image }}
    {{- if hasKey $c.tenants $namespace }}{{ $claims = list (print "tenants." $namespace) }}{{ end }}
    {{- range $name, $tier := $c.tiers }}
      {{- $sorted := dict }}
      {{- include "lockstep.sortNames" (list $tier.namespaces $sorted) }}
      {{- if include "lockstep.among" (list $sorted $namespace) }}{{ $claims = append $claims (print "tiers." $name) }}{{ end }}
    {{- end }}
    {{- range $rule := $c.rules }}
      {{- if hasKey $rule.namespaces $namespace }}{{ $claims = append $claims $rule.key }}{{ end }}
      {{- $mayMatch := or $rule.everywhere $rule.patterns }}
      {{- range $rule.tiers }}{{ $mayMatch = or $mayMatch (dig . "labels" false $c.tiers) }}{{ end }}
      {{- if $mayMatch }}{{ $_ := set $rule "excluded" (append $rule.excluded $namespace | uniq | sortAlpha) }}{{ end }}
    {{- end }}
  {{- end }}
  {{- with $claims }}
    {{- include "lockstep.problem" (list $c "sync.namespace" (printf "sync would run in %s, where %s could block its Pod; set this to a namespace that is for sync alone" $namespace (join ", " .))) }}
  {{- end }}
{{- end }}

{{/*
(context): the values that sync needs, as JSON. Without the rules it needs none of a user's own policies, and a change to
a rule does not restart it.
*/}}
{{- define "lockstep.syncValues" }}
  {{- $values := pick .values "actionOverride" "allowEmpty" "budgets" }}
  {{- $_ := set $values "create" (pick .create "quotas" "containerDefaults" "networkPolicies") }}
  {{- $_ := set $values "sync" (pick .sync "image" "namespace") }}
  {{- range $section := list "tiers" "tenants" }}
    {{- $entries := dict }}
    {{- range $name, $entry := get $.values $section | default dict }}
      {{- $_ := set $entries $name (pick $entry "tier" "namespaces" "namespaceLabels" "quota" "containerDefaults" "networkPolicy") }}
    {{- end }}
    {{- $_ := set $values $section $entries }}
  {{- end }}
  {{- toJson $values }}
{{- end }}

{{/*
(context): what runs `lockstep sync --watch`. It must start after the tenants' objects are written, or it would make them
first. Helm writes a List last, so where those are in one, these are too.
*/}}
{{- define "lockstep.syncObjects" }}
  {{- $metadata := printf "metadata:\n  name: %q\n  labels:\n%s\n    app.kubernetes.io/component: sync" .sync.name (include "lockstep.labels" . | indent 4) }}
  {{- $objects := print (include "lockstep.syncRights" (list . $metadata)) "\n---\n" (include "lockstep.syncWorkload" (list . $metadata)) }}
  {{- if and .live (gt (len .tenants) 1000) }}
---
apiVersion: v1
kind: List
items:
    {{- range splitList "\n---\n" $objects }}
- {{ indent 2 . | trim }}
    {{- end }}
  {{- else }}
---
{{ $objects }}
  {{- end }}
{{- end }}

{{/* (context, metadata). Of the three kinds, sync can read and write only the objects that have the release's name. */}}
{{- define "lockstep.syncRights" }}
  {{- $sync := (first .).sync }}
  {{- $release := (first .).root.Release.Name }}
  {{- $metadata := last . -}}
apiVersion: v1
kind: ServiceAccount
{{ $metadata }}
  namespace: {{ quote $sync.namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ $metadata }}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  - apiGroups: [""]
    resources: [resourcequotas, limitranges]
    resourceNames: [{{ quote $release }}]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    resourceNames: [{{ quote $release }}]
    verbs: [list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $sync.name }}}
subjects: [{kind: ServiceAccount, name: {{ quote $sync.name }}, namespace: {{ quote $sync.namespace }}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ $metadata }}
  namespace: {{ quote $sync.namespace }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ quote $sync.name }}], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ $metadata }}
  namespace: {{ quote $sync.namespace }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ quote $sync.name }}}
subjects: [{kind: ServiceAccount, name: {{ quote $sync.name }}, namespace: {{ quote $sync.namespace }}}]
{{- end }}

{{/* (context, metadata) */}}
{{- define "lockstep.syncWorkload" }}
  {{- $c := first . }}
  {{- $sync := $c.sync }}
  {{- $values := include "lockstep.syncValues" $c }}
  {{- $labels := dict "app.kubernetes.io/name" "lockstep" "app.kubernetes.io/instance" $c.root.Release.Name "app.kubernetes.io/component" "sync" | toJson }}
  {{- $resources := $sync.resources | default (dict "requests" (dict "cpu" "50m" "memory" "128Mi") "limits" (dict "memory" "1Gi")) -}}
apiVersion: v1
kind: ConfigMap
{{ last . }}
  namespace: {{ quote $sync.namespace }}
data:
  values.yaml: |
    {{ $values }}
---
apiVersion: apps/v1
kind: Deployment
{{ last . }}
  namespace: {{ quote $sync.namespace }}
spec:
  replicas: {{ dig "replicas" 2 $sync | int }}
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
      annotations:
        lockstep/values: {{ sha256sum $values | trunc 16 | quote }}
    spec:
      serviceAccountName: {{ quote $sync.name }}
  {{- range $key, $value := pick $sync "imagePullSecrets" "nodeSelector" "tolerations" }}
      {{ $key }}: {{ include "lockstep.json" $value }}
  {{- end }}
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {{ $labels }}}}
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: sync
          image: {{ quote $sync.image }}
          args: [sync, --watch, --values=/etc/lockstep/values.yaml, "--release={{ $c.root.Release.Name }}"]
          env:
            - {name: LOCKSTEP_METRICS_ADDRESS, value: ":8080"}
            - {name: LOCKSTEP_HEALTH_ADDRESS, value: ":8081"}
          ports:
            - {name: metrics, containerPort: 8080, protocol: TCP}
            - {name: health, containerPort: 8081, protocol: TCP}
          startupProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 2, failureThreshold: 150}
          livenessProbe: {httpGet: {path: /healthz, port: health}}
          readinessProbe: {httpGet: {path: /readyz, port: health}}
          resources: {{ toJson $resources }}
          securityContext: {runAsUser: 65532, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: values, mountPath: /etc/lockstep, readOnly: true}]
      volumes: [{name: values, configMap: {name: {{ quote $sync.name }}}}]
{{- end }}
