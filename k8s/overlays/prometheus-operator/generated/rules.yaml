# Generated from k8s/monitoring/alerts.yaml. To update it, see docs/internals/testing.md.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: broadsheet
spec:
  groups:
    - name: broadsheet
      rules:
        - alert: BroadsheetStopped
          expr: |
            max by (publication, subscription, reason) (
              broadsheet_publication_status{phase="Stopped"} or broadsheet_subscription_status{phase="Stopped"})
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "{{ or $labels.subscription $labels.publication }} has stopped: {{ $labels.reason }}."
            runbook: docs/tasks/runbook.md#broadsheetstopped
        - alert: BroadsheetNoProgress
          expr: |
            (
              max by (publication) (broadsheet_publisher_to_distributor_seconds) > 60
              unless on (publication) broadsheet_publication_status{phase=~"Paused|Scheduled"})
            or max by (publication) (broadsheet_publication_status{phase="Retrying"})
            or max by (subscription) (broadsheet_subscription_status{phase="Retrying", reason!="PublicationNotReady"})
            or (
              max by (subscription) (broadsheet_undistributed_commands) > 0
              unless on (subscription) increase(broadsheet_rows_total{agent="apply"}[5m]) > 0
              unless on (subscription) broadsheet_subscription_status{phase=~"Paused|Stopped|Retired"}
              unless on (subscription) broadsheet_subscription_status{reason="Waiting"})
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: "{{ or $labels.subscription $labels.publication }} is not getting on."
            runbook: docs/tasks/runbook.md#broadsheetnoprogress
        - alert: BroadsheetLagging
          expr: |
            max by (subscription) (broadsheet_subscription_latency_seconds) > 60
            and on (subscription) broadsheet_subscription_status{phase="Replicating"}
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.subscription }} is {{ humanizeDuration $value }} behind."
            runbook: docs/tasks/runbook.md#broadsheetlagging
        - alert: BroadsheetLogGrowing
          expr: |
            max by (publication) (min_over_time(broadsheet_publisher_log_held_bytes[15m])) > 1024 ^ 3
            and on (publication) delta(broadsheet_publisher_log_held_bytes[15m]) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "The publisher of {{ $labels.publication }} holds over {{ humanize1024 $value }}B of log, and it is growing."
            runbook: docs/tasks/runbook.md#broadsheetloggrowing
        - alert: BroadsheetRetentionRunningOut
          expr: |
            min by (publication) (
              broadsheet_retention_left_seconds
              or broadsheet_publisher_log_headroom_bytes / clamp_min(deriv(broadsheet_publisher_log_held_bytes[15m]), 0)
            ) < 12 * 3600
            and on (publication) broadsheet_publisher_to_distributor_seconds > 60
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "The publisher of {{ $labels.publication }} may discard unread changes in {{ humanizeDuration $value }}."
            runbook: docs/tasks/runbook.md#broadsheetretentionrunningout
        - alert: BroadsheetMismatch
          expr: max by (subscription) (broadsheet_validation_differing_rows) > 0
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.subscription }} has {{ $value }} rows that differ from the publisher's."
            runbook: docs/tasks/runbook.md#broadsheetmismatch
        - alert: BroadsheetExpiring
          expr: min by (subscription) (broadsheet_subscription_expires_in_seconds) > 0
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.subscription }} expires in {{ humanizeDuration $value }}."
            runbook: docs/tasks/runbook.md#broadsheetexpiring
        - alert: BroadsheetMetricsAbsent
          expr: |
            absent(broadsheet_service_ready{component="capture"})
            or absent(broadsheet_service_ready{component="distribution"})
            or absent(broadsheet_service_ready{component="apply"})
            or max by (component) (broadsheet_service_ready) == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "No ready instance of the {{ $labels.component }} service is being scraped."
            runbook: docs/tasks/runbook.md#broadsheetmetricsabsent
