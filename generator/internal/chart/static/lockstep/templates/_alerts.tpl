{{/*
(context): the rules of the PrometheusRule.

A controller doubles its wait after each refusal, up to 1,000 seconds. So the alerts look 20 minutes back, and a workload
that stays refused keeps its alert firing.
*/}}
{{- define "lockstep.alerts" }}
  {{- $c := . }}
  {{- $policies := $c.monitoring.policies }}
  {{- if $c.cel }}
    {{- $denials := printf `apiserver_validating_admission_policy_check_total{policy=~"%s", enforcement_action="deny"}` $policies }}
    {{- include "lockstep.refusalAlerts" (list $c "cel" "422" "" (printf "%s > 0" (include "lockstep.growth" (list "cluster" "20m" $denials)))) }}
    {{- include "lockstep.failureAlert" (list $c "expression"
      (include "lockstep.growth" (list "cluster, policy" "20m" (printf `apiserver_validating_admission_policy_check_total{policy=~"%s", error_type=~"compile_error|out_of_budget"}` $policies)))
      "An expression of the ValidatingAdmissionPolicy {{ $labels.policy }} does not compile, or has run out of its cost budget. If the rule's action is deny, those requests are refused.") }}
    {{- include "lockstep.failureAlert" (list $c "match-condition"
      (include "lockstep.growth" (list "cluster, name" "20m" (printf `apiserver_admission_match_condition_evaluation_errors_total{kind="policy", name=~"%s"}` $policies)))
      "A match condition of the admission policy {{ $labels.name }} could not be evaluated. If the rule's action is deny, those requests are refused.") }}
  {{- end }}
  {{- if $c.rego }}
    {{- $plugins := `apiserver_admission_controller_admission_duration_seconds_count{name=~"ResourceQuota|PodSecurity", operation="CREATE", rejected="true"}` }}
    {{- /* The API server counts a webhook's dry runs with its other refusals. Gatekeeper, if it is scraped, tells them apart. */}}
    {{- $denials := `apiserver_admission_webhook_rejection_count{name="validation.gatekeeper.sh", operation="CREATE", rejection_code="403"}` }}
    {{- $real := include "lockstep.growth" (list "cluster" "20m" (include "lockstep.gatekeeperAnswers" `admission_status="deny", admission_dryrun!="true"`)) }}
    {{- $noneReal := printf "count by (cluster) (%s)\nunless %s > 0" (include "lockstep.gatekeeperAnswers" "") $real }}
    {{- include "lockstep.refusalAlerts" (list $c "rego" "403" $plugins (printf "%s > 0\nunless (\n%s\n)" (include "lockstep.growth" (list "cluster" "20m" $denials)) (indent 2 $noneReal))) }}
    {{- include "lockstep.failureAlert" (list $c "failed-open"
      (include "lockstep.growth" (list "cluster" "20m" `apiserver_admission_webhook_fail_open_count{name="validation.gatekeeper.sh"}`))
      "Gatekeeper did not answer, so the API server admitted requests that no rule has judged.") }}
    {{- include "lockstep.failureAlert" (list $c "failed-closed"
      (include "lockstep.growth" (list "cluster" "20m" `apiserver_admission_webhook_rejection_count{name="validation.gatekeeper.sh", rejection_code!~"403|422"}`))
      "Gatekeeper did not answer, or answered with an error, so the API server refused requests that no rule has judged.") }}
    {{- include "lockstep.failureAlert" (list $c "not-loaded"
      `max by (cluster) (min_over_time(gatekeeper_constraints{status="error"}[5m]) > 0 or min_over_time(gatekeeper_constraint_templates{status="error"}[5m]) > 0)`
      "Gatekeeper cannot load a Constraint or a ConstraintTemplate, which may be one of this release's. What it cannot load is not enforced.") }}
  {{- end }}
  {{- if $c.monitoring.ends }}
    {{- include "lockstep.alert" (list $c "LockstepExceptionEnding" (dict "severity" "warning") (printf "%s > 0 <= 7 * 24 * 3600" (include "lockstep.timeLeft" $c))
      "An exception ends within 7 days."
      "{{ $value | humanizeDuration }} is left for: {{ $labels.exception }}. After that, the new Pods of the workloads that it excuses are refused. To list those workloads, run: lockstep check -f VALUES.yaml --cluster") }}
  {{- end }}
  {{- include "lockstep.alert" (list $c "LockstepMetricsMissing" (dict "severity" "warning") "absent(apiserver_request_total)"
    "The alerts about refused Pods cannot fire."
    "This Prometheus has no apiserver_request_total. Have it scrape the API server's /metrics.") }}
  for: 15m
{{- end }}

{{/*
(context, engine, its status code, the counter of other refusals with that code, PromQL that says whether the engine has
refused anything).

An engine's own counter has every kind and every dry run, and the API server's counter of requests does not say who refused.
It takes both. Neither names a workload. The alert names no rule either, or the dry runs of `doctor` would raise one for each.
*/}}
{{- define "lockstep.refusalAlerts" }}
  {{- $c := first . }}
  {{- $engine := index . 1 }}
  {{- $find := printf "To find the workloads and the rules, run: %s" (include "lockstep.doctorCommand" $c) }}
  {{- $pods := include "lockstep.creations" (list "pods" (index . 2)) }}
  {{- include "lockstep.alert" (list $c "LockstepPodsRefused" (dict "severity" "warning" "engine" $engine)
    (printf "%s > 0\nand %s" (include "lockstep.growth" (list "cluster" "20m" $pods)) (last .))
    "Pods are being refused." (print "A new Pod was refused in the last 20 minutes. " $find)) }}
  {{- /* A person gives up. A controller tries 18 times in its first 20 minutes, and then 7 times in 2 hours. */}}
  {{- $made := include "lockstep.creations" (list "pods|jobs|replicasets" (index . 2)) }}
  {{- $tries := include "lockstep.growth" (list "cluster" "2h" $made) }}
  {{- $often := printf "and %s > 5" $tries }}
  {{- /* That counter has every kind, so it can take off too much. The warning does without it. */}}
  {{- with index . 3 }}{{ $often = printf "%s\nunless %s - %s <= 5" $often $tries (include "lockstep.growth" (list "cluster" "2h" .)) }}{{ end }}
  {{- include "lockstep.alert" (list $c "LockstepPodsRefused" (dict "severity" "critical" "engine" $engine)
    (printf "%s > 0\n%s\nand %s" (include "lockstep.growth" (list "cluster" "20m" $made)) $often (last .))
    "Pods are being refused again and again." (print "New Pods, Jobs or ReplicaSets keep being refused, so a workload is probably short of Pods. " $find)) }}
{{- end }}

{{/* (context, cause, PromQL for how often, description) */}}
{{- define "lockstep.failureAlert" }}
  {{- $c := first . }}
  {{- include "lockstep.alert" (list $c "LockstepRuleFailing" (dict "severity" "warning" "cause" (index . 1)) (printf "%s > 0" (index . 2))
    "A rule fails to evaluate." (printf "%s To check each rule, run: %s" (last .) (include "lockstep.doctorCommand" $c))) }}
{{- end }}

{{/* (context, name, labels, PromQL, summary, description) */}}
{{- define "lockstep.alert" }}
- alert: {{ index . 1 }}
  expr: |-
    {{- index . 3 | nindent 4 }}
  labels:
    release: {{ quote (first .).root.Release.Name }}
  {{- range $name, $value := index . 2 }}
    {{ $name }}: {{ $value }}
  {{- end }}
  annotations:
    summary: {{ index . 4 }}
    description: {{ last . | quote }}
{{- end }}

{{/* (context) */}}
{{- define "lockstep.doctorCommand" -}}
lockstep doctor -f VALUES.yaml{{ if ne .root.Release.Name "lockstep" }} --release {{ .root.Release.Name }}{{ end }}
{{- end }}
