# Each value is one minute. _ is a scrape that lacks the series.
rule_files: [rego.rules]
evaluation_interval: 1m
tests:
  - name: a controller's Pods, where Gatekeeper is not scraped
    interval: 1m
    input_series:
      - &up {series: 'up{job="apiserver", instance="a"}', values: 1x30}
      - &pods {series: 'apiserver_request_total{job="apiserver", instance="a", verb="POST", resource="pods", code="403"}', values: _x5 14x25}
      - &denials
        series: 'apiserver_admission_webhook_rejection_count{job="apiserver", instance="a", name="validation.gatekeeper.sh", operation="CREATE", error_type="no_error", rejection_code="403"}'
        values: _x5 14x25
    promql_expr_test:
      - {expr: &firing 'count by (alertname, severity, cause) (ALERTS{alertstate="firing"})', eval_time: 4m}
      - &both
        expr: *firing
        eval_time: 6m
        exp_samples:
          - &warning {labels: '{alertname="LockstepPodsRefused", severity="warning"}', value: 1}
          - {labels: '{alertname="LockstepPodsRefused", severity="critical"}', value: 1}

  - name: and where it is
    interval: 1m
    input_series:
      - *up
      - *pods
      - *denials
      - &gatekeeper {series: 'up{job="gatekeeper", instance="g"}', values: 1x30}
      - {series: 'gatekeeper_validation_request_count_total{job="gatekeeper", instance="g", admission_status="deny", admission_dryrun="false"}', values: _x5 14x25}
    promql_expr_test: [*both]

  - name: an older Gatekeeper, whose counter has no suffix and no label for dry runs
    interval: 1m
    input_series:
      - *up
      - *pods
      - *denials
      - *gatekeeper
      - {series: 'gatekeeper_validation_request_count{job="gatekeeper", instance="g", admission_status="deny"}', values: _x5 14x25}
    promql_expr_test: [*both]

  - name: a quota refuses Pods while doctor runs
    interval: 1m
    input_series:
      - *up
      - *pods
      - *denials
      - *gatekeeper
      - {series: 'gatekeeper_validation_request_count_total{job="gatekeeper", instance="g", admission_status="deny", admission_dryrun="true"}', values: _x5 14x25}
    promql_expr_test: [{expr: *firing, eval_time: 6m}]

  - name: without Gatekeeper's metrics that gives only the warning
    interval: 1m
    input_series:
      - *up
      - *pods
      - *denials
      - {series: 'apiserver_admission_controller_admission_duration_seconds_count{job="apiserver", instance="a", name="ResourceQuota", operation="CREATE", rejected="true"}', values: _x5 14x25}
    promql_expr_test: [{expr: *firing, eval_time: 6m, exp_samples: [*warning]}]

  - name: a quota alone
    interval: 1m
    input_series: [*up, *pods]
    promql_expr_test: [{expr: *firing, eval_time: 6m}]

  - name: failures
    interval: 1m
    input_series:
      - *up
      - {series: 'apiserver_admission_webhook_fail_open_count{job="apiserver", instance="a", name="validation.gatekeeper.sh"}', values: _x5 1x25}
      - {series: 'apiserver_admission_webhook_rejection_count{job="apiserver", instance="a", name="validation.gatekeeper.sh", rejection_code="500"}', values: _x5 1x25}
      - {series: 'gatekeeper_constraints{status="error"}', values: 0x30}
      - {series: 'gatekeeper_constraint_templates{status="error"}', values: 0 1x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m}
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - {labels: '{alertname="LockstepRuleFailing", severity="warning", cause="failed-open"}', value: 1}
          - {labels: '{alertname="LockstepRuleFailing", severity="warning", cause="failed-closed"}', value: 1}
          - {labels: '{alertname="LockstepRuleFailing", severity="warning", cause="not-loaded"}', value: 1}
