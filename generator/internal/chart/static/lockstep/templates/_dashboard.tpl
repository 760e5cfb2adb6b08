{{/* (context): the Grafana dashboard, as JSON. */}}
{{- define "lockstep.dashboard" }}
  {{- $c := . }}
  {{- $release := $c.root.Release.Name }}
  {{- $window := "$__rate_interval" }}
  {{- $board := dict "title" (print "lockstep: " $release) "uid" (print "lockstep-" (sha256sum $release | trunc 12)) "tags" (list "lockstep") "panels" list }}
  {{- $_ := merge $board (dict "schemaVersion" 39 "refresh" "1m" "time" (dict "from" "now-6h" "to" "now")) }}
  {{- $_ := set $board "templating" (dict "list" (list (dict "name" "datasource" "label" "Data source" "type" "datasource" "query" "prometheus"))) }}

  {{- include "lockstep.panel" (list $board "Firing alerts" "short"
    (printf "To find the workloads and the rules, run: %s" (include "lockstep.doctorCommand" $c))
    (dict "{{alertname}} {{severity}}" (printf `count by (alertname, severity) (ALERTS{alertname=~"Lockstep.+", alertstate="firing", release="%s"})` $release))) }}
  {{- include "lockstep.panel" (list $board "Refused Pods" "short"
    "Creations of Pods that were refused, without dry runs. A ValidatingAdmissionPolicy answers 422, as does an invalid Pod. Gatekeeper answers 403, as does a ResourceQuota."
    (dict "{{code}}" (include "lockstep.growth" (list "code" $window (include "lockstep.creations" (list "pods" "403|422")))))) }}
  {{- if $c.cel }}
    {{- $checks := printf `apiserver_validating_admission_policy_check_total{policy=~"%s"` $c.monitoring.policies }}
    {{- include "lockstep.panel" (list $board "Violations by rule" "short"
      "Validations that failed, for every kind, and with dry runs. A rule with the action warn counts under both warn and audit."
      (dict "{{policy}} {{enforcement_action}}" (include "lockstep.growth" (list "policy, enforcement_action" $window (print $checks "}"))))) }}
    {{- include "lockstep.panel" (list $board "Rules that fail to evaluate" "short"
      "Expressions that do not compile or run out of their cost budget, and match conditions that fail. The API server counts any other error as a violation."
      (dict "{{policy}} {{error_type}}" (include "lockstep.growth" (list "policy, error_type" $window (print $checks `, error_type=~"compile_error|out_of_budget"}`)))
        "{{name}} match condition" (include "lockstep.growth" (list "name" $window (printf `apiserver_admission_match_condition_evaluation_errors_total{kind="policy", name=~"%s"}` $c.monitoring.policies))))) }}
    {{- include "lockstep.panel" (list $board "Time in admission policies" "s" "The mean time that all of the cluster's ValidatingAdmissionPolicies add to a request."
      (dict "{{operation}}" (include "lockstep.meanTime" (list "controller" "ValidatingAdmissionPolicy")))) }}
  {{- end }}
  {{- if $c.rego }}
    {{- include "lockstep.panel" (list $board "Gatekeeper's refusals and failures" "short"
      "As the API server counts them: for every Constraint and every kind, and with dry runs. A Constraint refuses with 403."
      (dict "refused with {{rejection_code}}" (include "lockstep.growth" (list "rejection_code" $window `apiserver_admission_webhook_rejection_count{name="validation.gatekeeper.sh"}`))
        "admitted without an answer" (include "lockstep.growth" (list "name" $window `apiserver_admission_webhook_fail_open_count{name="validation.gatekeeper.sh"}`)))) }}
    {{- include "lockstep.panel" (list $board "Violations in Gatekeeper's audit" "short"
      "What the last audit found among the stored objects, for every Constraint. Prometheus must scrape Gatekeeper for this."
      (dict "{{enforcement_action}}" "max by (enforcement_action) (gatekeeper_violations)")) }}
    {{- include "lockstep.panel" (list $board "Time in Gatekeeper" "s" "The mean time that Gatekeeper's validating webhook adds to a request."
      (dict "{{operation}}" (include "lockstep.meanTime" (list "webhook" "validation.gatekeeper.sh")))) }}
  {{- end }}
  {{- if $c.monitoring.ends }}
    {{- include "lockstep.panel" (list $board "Time left for exceptions" "s" "The 20 exceptions that end next."
      (dict "{{exception}}" (printf "bottomk(20, %s > 0)" (include "lockstep.timeLeft" $c)))) }}
  {{- end }}
  {{- toPrettyJson $board }}
{{- end }}

{{/* (dashboard, title, unit, description, PromQL by legend): adds a graph, two to a row. */}}
{{- define "lockstep.panel" }}
  {{- $board := first . }}
  {{- $n := len $board.panels }}
  {{- $targets := list }}
  {{- range $legend, $query := last . }}
    {{- $targets = append $targets (dict "refId" (index (list "A" "B") (len $targets)) "expr" $query "legendFormat" $legend) }}
  {{- end }}
  {{- $panel := dict "id" (add1 $n) "type" "timeseries" "title" (index . 1) "description" (index . 3) "targets" $targets }}
  {{- $_ := set $panel "datasource" (dict "type" "prometheus" "uid" "${datasource}") }}
  {{- $_ := set $panel "fieldConfig" (dict "defaults" (dict "unit" (index . 2) "min" 0) "overrides" list) }}
  {{- $_ := set $panel "gridPos" (dict "x" (mod $n 2 | mul 12) "y" (div $n 2 | mul 8) "w" 12 "h" 8) }}
  {{- $_ := set $board "panels" (append $board.panels $panel) }}
{{- end }}

{{/* (controller or webhook, its name): PromQL for the mean time of that step of admission. */}}
{{- define "lockstep.meanTime" }}
  {{- $rate := printf `sum by (operation) (rate(apiserver_admission_%s_admission_duration_seconds_PART{name="%s"}[$__rate_interval]))` (first .) (last .) }}
  {{- replace "PART" "sum" $rate }} / {{ replace "PART" "count" $rate }}
{{- end }}
