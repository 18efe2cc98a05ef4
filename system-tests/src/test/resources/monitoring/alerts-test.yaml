# For promtool test rules.
rule_files: [../../../../../k8s/monitoring/alerts.yaml]
tests:
  - name: a stop fires once, however many instances show it
    interval: 1m
    input_series:
      - {series: 'broadsheet_subscription_status{subscription="s", publication="p", phase="Stopped", reason="RowNotFound", pod="a"}', values: '1x40'}
      - {series: 'broadsheet_subscription_status{subscription="s", publication="p", phase="Stopped", reason="RowNotFound", pod="b"}', values: '1x40'}
      - {series: 'broadsheet_subscription_status{subscription="well", publication="p", phase="Replicating", reason="Replicating"}', values: '1x40'}
      - {series: 'broadsheet_publication_status{publication="q", phase="Stopped", reason="LogGap"}', values: '1x40'}
    alert_rule_test:
      - eval_time: 30s
        alertname: BroadsheetStopped
        exp_alerts: []
      - eval_time: 2m
        alertname: BroadsheetStopped
        exp_alerts:
          - exp_labels: {severity: critical, publication: p, subscription: s, reason: RowNotFound}
            exp_annotations:
              summary: "s has stopped: RowNotFound."
              runbook: docs/tasks/runbook.md#broadsheetstopped
          - exp_labels: {severity: critical, publication: q, reason: LogGap}
            exp_annotations:
              summary: "q has stopped: LogGap."
              runbook: docs/tasks/runbook.md#broadsheetstopped
  - name: a stall fires, and neither a pause nor a backlog that is being applied does
    interval: 1m
    input_series:
      - {series: 'broadsheet_publisher_to_distributor_seconds{publication="silent"}', values: '10+60x40'}
      - {series: 'broadsheet_publisher_to_distributor_seconds{publication="idle"}', values: '0x40'}
      - {series: 'broadsheet_undistributed_commands{subscription="stuck"}', values: '9x40'}
      - {series: 'broadsheet_rows_total{agent="apply", subscription="stuck"}', values: '5x40'}
      - {series: 'broadsheet_undistributed_commands{subscription="busy"}', values: '9x40'}
      - {series: 'broadsheet_rows_total{agent="apply", subscription="busy"}', values: '0+9x40'}
      - {series: 'broadsheet_undistributed_commands{subscription="paused"}', values: '9x40'}
      - {series: 'broadsheet_undistributed_commands{subscription="nightly"}', values: '9x40'}
      - {series: 'broadsheet_subscription_status{subscription="nightly", publication="p", phase="Scheduled", reason="Waiting"}', values: '1x40'}
      - {series: 'broadsheet_publisher_to_distributor_seconds{publication="nightly"}', values: '10+60x40'}
      - {series: 'broadsheet_publication_status{publication="nightly", phase="Scheduled", reason="Waiting"}', values: '1x40'}
      - {series: 'broadsheet_subscription_status{subscription="paused", publication="p", phase="Paused", reason="Paused"}', values: '1x40'}
      - {series: 'broadsheet_subscription_status{subscription="away", publication="p", phase="Retrying", reason="Unreachable"}', values: '1x40'}
      - {series: 'broadsheet_subscription_status{subscription="waiting", publication="p", phase="Retrying", reason="PublicationNotReady"}', values: '1x40'}
    alert_rule_test:
      - eval_time: 9m
        alertname: BroadsheetNoProgress
        exp_alerts: []
      - eval_time: 15m
        alertname: BroadsheetNoProgress
        exp_alerts:
          - exp_labels: {severity: critical, publication: silent}
            exp_annotations:
              summary: "silent is not getting on."
              runbook: docs/tasks/runbook.md#broadsheetnoprogress
          - exp_labels: {severity: critical, subscription: stuck}
            exp_annotations:
              summary: "stuck is not getting on."
              runbook: docs/tasks/runbook.md#broadsheetnoprogress
          - exp_labels: {severity: critical, subscription: away}
            exp_annotations:
              summary: "away is not getting on."
              runbook: docs/tasks/runbook.md#broadsheetnoprogress
  - name: lasting lag fires, and neither a burst nor a pause does
    interval: 1m
    input_series:
      - {series: 'broadsheet_subscription_latency_seconds{subscription="slow"}', values: '90x40'}
      - {series: 'broadsheet_subscription_status{subscription="slow", publication="p", phase="Replicating", reason="Replicating"}', values: '1x40'}
      - {series: 'broadsheet_subscription_latency_seconds{subscription="burst"}', values: '90x5 1x35'}
      - {series: 'broadsheet_subscription_status{subscription="burst", publication="p", phase="Replicating", reason="Replicating"}', values: '1x40'}
      - {series: 'broadsheet_subscription_latency_seconds{subscription="paused"}', values: '900x40'}
      - {series: 'broadsheet_subscription_status{subscription="paused", publication="p", phase="Paused", reason="Paused"}', values: '1x40'}
    alert_rule_test:
      - eval_time: 12m
        alertname: BroadsheetLagging
        exp_alerts:
          - exp_labels: {severity: warning, subscription: slow}
            exp_annotations:
              summary: "slow is 1m 30s behind."
              runbook: docs/tasks/runbook.md#broadsheetlagging
  - name: only a log that is both large and growing fires
    interval: 1m
    input_series:
      - {series: 'broadsheet_publisher_log_held_bytes{publication="growing"}', values: '2147483648+1073741824x40'}
      - {series: 'broadsheet_publisher_log_held_bytes{publication="draining"}', values: '90000000000-1000000000x40'}
      - {series: 'broadsheet_publisher_log_held_bytes{publication="small"}', values: '0+1000000x40'}
    alert_rule_test:
      - eval_time: 20m
        alertname: BroadsheetLogGrowing
        exp_alerts:
          - exp_labels: {severity: warning, publication: growing}
            exp_annotations:
              summary: "The publisher of growing holds over 7GiB of log, and it is growing."
              runbook: docs/tasks/runbook.md#broadsheetloggrowing
  - name: retention runs out by time or by space, and only while capture is behind
    interval: 1m
    input_series:
      - {series: 'broadsheet_retention_left_seconds{publication="timed"}', values: '7800-60x40'}
      - {series: 'broadsheet_publisher_to_distributor_seconds{publication="timed"}', values: '900x40'}
      - {series: 'broadsheet_retention_left_seconds{publication="current"}', values: '7200x40'}
      - {series: 'broadsheet_publisher_to_distributor_seconds{publication="current"}', values: '1x40'}
      - {series: 'broadsheet_publisher_log_held_bytes{publication="capped"}', values: '0+60x40'}
      - {series: 'broadsheet_publisher_log_headroom_bytes{publication="capped"}', values: '4200-60x40'}
      - {series: 'broadsheet_publisher_to_distributor_seconds{publication="capped"}', values: '900x40'}
      - {series: 'broadsheet_publisher_log_held_bytes{publication="unlimited"}', values: '0+60x40'}
      - {series: 'broadsheet_publisher_log_headroom_bytes{publication="unlimited"}', values: 'Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf'}
      - {series: 'broadsheet_publisher_to_distributor_seconds{publication="unlimited"}', values: '900x40'}
    alert_rule_test:
      - eval_time: 10m
        alertname: BroadsheetRetentionRunningOut
        exp_alerts:
          - exp_labels: {severity: critical, publication: timed}
            exp_annotations:
              summary: "The publisher of timed may discard unread changes in 2h 0m 0s."
              runbook: docs/tasks/runbook.md#broadsheetretentionrunningout
          - exp_labels: {severity: critical, publication: capped}
            exp_annotations:
              summary: "The publisher of capped may discard unread changes in 1h 0m 0s."
              runbook: docs/tasks/runbook.md#broadsheetretentionrunningout
  - name: a mismatch and a coming expiry fire, and a match and a past expiry do not
    interval: 1m
    input_series:
      - {series: 'broadsheet_validation_differing_rows{subscription="damaged"}', values: '3x5'}
      - {series: 'broadsheet_validation_differing_rows{subscription="sound"}', values: '0x5'}
      - {series: 'broadsheet_subscription_expires_in_seconds{subscription="behind"}', values: '3600x5'}
      - {series: 'broadsheet_subscription_expires_in_seconds{subscription="expired"}', values: '0x5'}
    alert_rule_test:
      - eval_time: 2m
        alertname: BroadsheetMismatch
        exp_alerts:
          - exp_labels: {severity: critical, subscription: damaged}
            exp_annotations:
              summary: "damaged has 3 rows that differ from the publisher's."
              runbook: docs/tasks/runbook.md#broadsheetmismatch
      - eval_time: 2m
        alertname: BroadsheetExpiring
        exp_alerts:
          - exp_labels: {severity: warning, subscription: behind}
            exp_annotations:
              summary: "behind expires in 1h 0m 0s."
              runbook: docs/tasks/runbook.md#broadsheetexpiring
  - name: a service with no ready instance fires, and one ready instance of two is enough
    interval: 1m
    input_series:
      - {series: 'broadsheet_service_ready{component="capture", pod="a"}', values: '1x40'}
      - {series: 'broadsheet_service_ready{component="capture", pod="b"}', values: '0x40'}
      - {series: 'broadsheet_service_ready{component="distribution"}', values: '0x40'}
    alert_rule_test:
      - eval_time: 6m
        alertname: BroadsheetMetricsAbsent
        exp_alerts:
          - exp_labels: {severity: critical, component: distribution}
            exp_annotations:
              summary: "No ready instance of the distribution service is being scraped."
              runbook: docs/tasks/runbook.md#broadsheetmetricsabsent
          - exp_labels: {severity: critical, component: apply}
            exp_annotations:
              summary: "No ready instance of the apply service is being scraped."
              runbook: docs/tasks/runbook.md#broadsheetmetricsabsent
