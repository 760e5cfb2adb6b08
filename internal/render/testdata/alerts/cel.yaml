# Each value is one minute. _ is a scrape that lacks the series.
rule_files: [cel.rules]
evaluation_interval: 1m
tests:
  - name: the first Pod that a server ever refuses
    interval: 1m
    input_series:
      - &up {series: 'up{job="apiserver", instance="a"}', values: 1x60}
      - {series: &pods 'apiserver_request_total{job="apiserver", instance="a", verb="POST", resource="pods", code="422"}', values: _x10 1x50}
      - series: &denials 'apiserver_validating_admission_policy_check_total{job="apiserver", instance="a", policy="guard.memory", enforcement_action="deny", error_type="invalid_error"}'
        values: _x10 1x50
    alert_rule_test:
      - {eval_time: 9m, alertname: LockstepPodsRefused}
      - eval_time: 10m
        alertname: LockstepPodsRefused
        exp_alerts:
          - &warning
            exp_labels: {release: guard, engine: cel, severity: warning}
            exp_annotations:
              summary: Pods are being refused.
              description: "A new Pod was refused in the last 20 minutes. To find the workloads and the rules, run: lockstep doctor -f VALUES.yaml --release guard"
      - {eval_time: 28m, alertname: LockstepPodsRefused, exp_alerts: [*warning]}
      - {eval_time: 31m, alertname: LockstepPodsRefused}
      - {eval_time: 10m, alertname: LockstepRuleFailing}
      - {eval_time: 40m, alertname: LockstepMetricsMissing}

  - name: a controller that has slowed down to one try in 17 minutes
    interval: 1m
    input_series:
      - {series: 'up{job="apiserver", instance="a"}', values: 1x160}
      - {series: *pods, values: &tries 20x16 21x16 22x16 23x16 24x16 25x16 26x16 27x16 28x16}
      - {series: *denials, values: *tries}
    alert_rule_test:
      - eval_time: 135m
        alertname: LockstepPodsRefused
        exp_alerts:
          - *warning
          - &critical
            exp_labels: {release: guard, engine: cel, severity: critical}
            exp_annotations:
              summary: Pods are being refused again and again.
              description: "New Pods, Jobs or ReplicaSets keep being refused, so a workload is probably short of Pods. To find the workloads and the rules, run: lockstep doctor -f VALUES.yaml --release guard"

  - name: a server that restarts, and counts up to the same number
    interval: 1m
    input_series:
      - *up
      - {series: *pods, values: &again 1x30 stale _x3 1x10}
      - {series: *denials, values: *again}
    alert_rule_test:
      - {eval_time: 36m, alertname: LockstepPodsRefused, exp_alerts: [*warning]}

  - name: a person's Job is refused, and later a CronJob's
    interval: 1m
    input_series:
      - *up
      - {series: 'apiserver_request_total{job="apiserver", instance="a", verb="POST", resource="jobs", code="422"}', values: &jobs _x5 1x10 15x10}
      - {series: *denials, values: *jobs}
    alert_rule_test:
      - {eval_time: 10m, alertname: LockstepPodsRefused}
      - {eval_time: 20m, alertname: LockstepPodsRefused, exp_alerts: [*critical]}

  - name: refusals from before Prometheus started
    interval: 1m
    input_series:
      - *up
      - {series: *pods, values: 40x60}
      - {series: *denials, values: 40x60}
    alert_rule_test:
      - {eval_time: 0m, alertname: LockstepPodsRefused}
      - {eval_time: 5m, alertname: LockstepPodsRefused}

  - name: dry runs, and a refused Deployment
    interval: 1m
    input_series:
      - *up
      - {series: 'apiserver_request_total{job="apiserver", instance="a", verb="POST", resource="pods", code="422", dry_run="All"}', values: 0+5x60}
      - {series: 'apiserver_request_total{job="apiserver", instance="a", verb="POST", resource="deployments", code="422"}', values: 0+5x60}
      - {series: *denials, values: 0+10x60}
    alert_rule_test:
      - {eval_time: 10m, alertname: LockstepPodsRefused}

  - name: Pods that others refuse, and that this release only warns of
    interval: 1m
    input_series:
      - *up
      - {series: *pods, values: 0+5x60}
      - {series: 'apiserver_validating_admission_policy_check_total{job="apiserver", instance="a", policy="guardian.memory", enforcement_action="deny"}', values: 0+5x60}
      - {series: 'apiserver_validating_admission_policy_check_total{job="apiserver", instance="a", policy="guard.memory", enforcement_action="warn"}', values: 0+5x60}
      - {series: 'apiserver_validating_admission_policy_check_total{cluster="east", job="apiserver", instance="a", policy="guard.memory", enforcement_action="deny"}', values: 0+5x60}
    alert_rule_test:
      - {eval_time: 10m, alertname: LockstepPodsRefused}

  - name: failures
    interval: 1m
    input_series:
      - *up
      - {series: 'apiserver_validating_admission_policy_check_total{job="apiserver", instance="a", policy="guard.memory", error_type="out_of_budget"}', values: _x5 1x30}
      - {series: 'apiserver_admission_match_condition_evaluation_errors_total{job="apiserver", instance="a", kind="policy", name="guard.pool"}', values: 3+1x30}
      - {series: 'apiserver_admission_match_condition_evaluation_errors_total{job="apiserver", instance="a", kind="policy", name="other"}', values: 3+1x30}
    alert_rule_test:
      - eval_time: 6m
        alertname: LockstepRuleFailing
        exp_alerts:
          - exp_labels: {release: guard, severity: warning, cause: expression, policy: guard.memory}
            exp_annotations:
              summary: A rule fails to evaluate.
              description: "An expression of the ValidatingAdmissionPolicy guard.memory does not compile, or has run out of its cost budget. If the rule's action is deny, those requests are refused. To check each rule, run: lockstep doctor -f VALUES.yaml --release guard"
          - exp_labels: {release: guard, severity: warning, cause: match-condition, name: guard.pool}
            exp_annotations:
              summary: A rule fails to evaluate.
              description: "A match condition of the admission policy guard.pool could not be evaluated. If the rule's action is deny, those requests are refused. To check each rule, run: lockstep doctor -f VALUES.yaml --release guard"
      - eval_time: 15m
        alertname: LockstepMetricsMissing
        exp_alerts:
          - exp_labels: {release: guard, severity: warning}
            exp_annotations:
              summary: The alerts about refused Pods cannot fire.
              description: This Prometheus has no apiserver_request_total. Have it scrape the API server's /metrics.
