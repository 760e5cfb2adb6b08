{{/*
Nothing of ours runs in the admission path, so the alerts and the dashboard read the API server's and Gatekeeper's own
metrics. This file has their objects, and the queries that they share.
*/}}

{{/* (context): sets `monitoring`, which is empty unless the values enable it. */}}
{{- define "lockstep.readMonitoring" }}
  {{- $given := .values.monitoring | default dict }}
  {{- $_ := set . "monitoring" dict }}
  {{- if $given.enabled }}
    {{- if and .live (not (.root.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PrometheusRule")) }}
      {{- fail "monitoring.enabled: this cluster does not serve the kind PrometheusRule, so nothing would load the alerts. Install the Prometheus Operator, which kube-prometheus-stack includes, or add `--set monitoring.enabled=false`" }}
    {{- end }}
    {{- /* The names of the release's VAPs. _parts.tpl cuts a long one, which leaves no dot after a release of 53 characters. */}}
    {{- $release := .root.Release.Name }}
    {{- $policies := printf "%s%s.+" (replace "." "[.]" $release) (lt (len $release) 53 | ternary "[.]" "[-.]") }}
    {{- $_ := set . "monitoring" (dict "namespace" $given.namespace "labels" ($given.labels | default dict) "policies" $policies "ends" dict) }}
    {{- range $e := .exceptions }}
      {{- with $e.ends }}{{ $_ := set $.monitoring.ends . (append (get $.monitoring.ends . | default list) $e.name) }}{{ end }}
    {{- end }}
    {{- if gt (len .monitoring.ends) 500 }}
      {{- include "lockstep.problem" (list . "monitoring.enabled" (printf "the exceptions end at %d different times, and an alert can hold 500; let more of them share one `until`" (len .monitoring.ends))) }}
      {{- include "lockstep.failOnProblems" . }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* (context) */}}
{{- define "lockstep.monitoringObjects" }}
  {{- /* A Prometheus loads only the rules that its selector matches, and passes over the others without a word. */}}
  {{- $selected := dict }}
  {{- if .root.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/Prometheus" }}
    {{- range (lookup "monitoring.coreos.com/v1" "Prometheus" "" "").items }}
      {{- $_ := merge $selected (dig "spec" "ruleSelector" "matchLabels" dict .) }}
    {{- end }}
  {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "lockstep.monitoringMetadata" (list . "alerts" (.monitoring.labels | empty | ternary $selected dict)) }}
spec:
  groups:
    - name: {{ print "lockstep." .root.Release.Name | quote }}
      rules:
        {{- include "lockstep.alerts" . | trim | nindent 8 }}
---
apiVersion: v1
kind: ConfigMap
{{ include "lockstep.monitoringMetadata" (list . "dashboard" (dict "grafana_dashboard" "1")) }}
data:
  {{ printf "%s-lockstep.json" .root.Release.Name | quote }}: |
    {{- include "lockstep.dashboard" . | nindent 4 }}
{{- end }}

{{/* (context, name, the labels by which the object is found) */}}
{{- define "lockstep.monitoringMetadata" }}
  {{- $c := first . }}
  {{- $own := set (include "lockstep.labels" $c | fromYaml) "app.kubernetes.io/component" "monitoring" -}}
metadata:
  name: {{ printf "%s-%s" $c.root.Release.Name (index . 1) | quote }}
  {{- with $c.monitoring.namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
  {{- range $key, $value := merge $own $c.monitoring.labels (last .) }}
    {{ quote $key }}: {{ quote $value }}
  {{- end }}
{{- end }}

{{/*
(labels to keep, window, counter): PromQL for how much a counter has grown.

A server exports a counter only once it has counted something, and `increase` does not see that first sample. So a counter
that is missing from a successful scrape in the window counts in full. One that was there from the first scrape does not.
*/}}
{{- define "lockstep.growth" }}
  {{- $window := index . 1 }}
  {{- $counter := last . -}}
sum by ({{ first . }}) (
  {{ $counter }}
    and count_over_time({{ $counter }}[{{ $window }}])
      < on (cluster, job, instance) group_left () max by (cluster, job, instance) (sum_over_time(up[{{ $window }}]))
  or increase({{ $counter }}[{{ $window }}])
)
{{- end }}

{{/* (resources, status codes): the counter of their creations that got such an answer, without dry runs. */}}
{{- define "lockstep.creations" -}}
apiserver_request_total{verb="POST", resource=~"{{ first . }}", subresource="", dry_run="", code=~"{{ last . }}"}
{{- end }}

{{/* (labels): the counter of Gatekeeper's answers. Its name has the suffix _total where OpenTelemetry exports it. */}}
{{- define "lockstep.gatekeeperAnswers" -}}
{__name__=~"gatekeeper_validation_request_count(_total)?"{{ with . }}, {{ . }}{{ end }}}
{{- end }}

{{/* (context): PromQL for the seconds that each exception has left. Those that end together share a series. */}}
{{- define "lockstep.timeLeft" }}
  {{- $terms := list }}
  {{- range $ends, $names := .monitoring.ends }}
    {{- $label := gt (len $names) 3 | ternary (printf "%s and %d more" (chunk 3 $names | first | join ", ") (sub (len $names) 3)) (join ", " $names) }}
    {{- $terms = append $terms (printf `label_replace(vector(%s), "exception", "%s", "", "")` (toDate "2006-01-02T15:04:05Z07:00" $ends | unixEpoch) $label) }}
  {{- end -}}
(
  {{ join "\n  or " $terms }}
) - time()
{{- end }}
