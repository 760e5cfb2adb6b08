# Day 0 is 2000-01-01. The exceptions a to d end as day 8 starts, and `later` two days after that.
rule_files: [cel.rules]
evaluation_interval: 1d
tests:
  - interval: 1d
    alert_rule_test:
      - {eval_time: 0d, alertname: LockstepExceptionEnding}
      - eval_time: 1d
        alertname: LockstepExceptionEnding
        exp_alerts:
          - exp_labels: {release: guard, severity: warning, exception: "a, b, c and 1 more"}
            exp_annotations:
              summary: An exception ends within 7 days.
              description: "7d 0h 0m 0s is left for: a, b, c and 1 more. After that, the new Pods of the workloads that it excuses are refused. To list those workloads, run: lockstep check -f VALUES.yaml --cluster"
      - eval_time: 8d
        alertname: LockstepExceptionEnding
        exp_alerts:
          - exp_labels: {release: guard, severity: warning, exception: later}
            exp_annotations:
              summary: An exception ends within 7 days.
              description: "2d 0h 0m 0s is left for: later. After that, the new Pods of the workloads that it excuses are refused. To list those workloads, run: lockstep check -f VALUES.yaml --cluster"
      - {eval_time: 10d, alertname: LockstepExceptionEnding}
