# For `promtool test rules`. A sample comes each minute, and _ stands for none.
rule_files:
  - ../../deploy/prometheus/alerts.yml

tests:
  - name: the very first error of a rule fires, and resolves five minutes later
    interval: 1m
    input_series:
      - series: agui_findings_total{job="p",instance="a",route="/chat",rule="AGUI101",severity="error"}
        values: _x20 1+0x20
      - series: agui_findings_total{job="p",instance="a",route="/chat",rule="AGUI506",severity="warning"}
        values: 0+1x40
    alert_rule_test:
      - {alertname: AguiNewErrors, eval_time: 19m}
      - alertname: AguiNewErrors
        eval_time: 20m
        exp_alerts: &one_error
          - exp_labels: {job: p, route: /chat, rule: AGUI101, severity: warning}
            exp_annotations:
              summary: "AGUI101 on /chat: 1 new"
              description: "`agui-proxy rules AGUI101` explains it; the log names each event."
      - {alertname: AguiNewErrors, eval_time: 24m, exp_alerts: *one_error}
      - {alertname: AguiNewErrors, eval_time: 25m}

  - name: the very first symptom of a rule fires, and is no error
    interval: 1m
    input_series:
      - series: agui_symptoms_total{job="p",instance="a",route="/chat",rule="AGUI2005"}
        values: _x20 1+0x20
      - series: agui_findings_total{job="p",instance="a",route="/chat",rule="AGUI2005",severity="info"}
        values: _x20 1+0x20
    alert_rule_test:
      - {alertname: AguiNewSymptoms, eval_time: 19m}
      - alertname: AguiNewSymptoms
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: p, route: /chat, rule: AGUI2005, severity: warning}
            exp_annotations:
              summary: "Symptom AGUI2005 on /chat: 1 new"
              description: "Users saw a broken chat. `agui-proxy rules AGUI2005` explains it."
      - {alertname: AguiNewErrors, eval_time: 20m}
      - {alertname: AguiNewSymptoms, eval_time: 25m}

  - name: a later error fires, and old ones are not counted
    interval: 1m
    input_series:
      - series: agui_findings_total{job="p",instance="a",route="/chat",rule="AGUI101",severity="error"}
        values: 7+0x19 8+0x20
    alert_rule_test:
      - {alertname: AguiNewErrors, eval_time: 19m}
      - {alertname: AguiNewErrors, eval_time: 20m, exp_alerts: *one_error}

  - name: an error after a restart fires though the counter reads as before
    interval: 1m
    input_series:
      - series: agui_findings_total{job="p",instance="a",route="/chat",rule="AGUI101",severity="error"}
        values: 1+0x19 stale _ 1+0x20
      - series: process_start_time_seconds{job="p",instance="a"}
        values: 0+0x19 1200+0x22
    alert_rule_test:
      - {alertname: AguiNewErrors, eval_time: 21m}
      - {alertname: AguiNewErrors, eval_time: 22m, exp_alerts: *one_error}
      - {alertname: AguiNewErrors, eval_time: 31m}

  - name: failed scrapes do not make old errors new
    interval: 1m
    input_series:
      - series: agui_findings_total{job="p",instance="a",route="/chat",rule="AGUI101",severity="error"}
        values: 7+0x19 stale _ 7+0x20
    alert_rule_test:
      - {alertname: AguiNewErrors, eval_time: 22m}
      - {alertname: AguiNewErrors, eval_time: 25m}
      - {alertname: AguiNewErrors, eval_time: 26m}

  - name: replicas add up, on a route that is new to one of them
    interval: 1m
    input_series:
      - series: agui_exchanges_total{job="p",instance="a",route="/chat",outcome="truncated"}
        values: 4+0x19 6+0x20
      - series: agui_exchanges_total{job="p",instance="b",route="/chat",outcome="truncated"}
        values: _x20 1+0x20
      - series: agui_exchanges_total{job="p",instance="a",route="/chat",outcome="client_abort"}
        values: 0+1x40
    alert_rule_test:
      - {alertname: AguiRunsTruncated, eval_time: 19m}
      - alertname: AguiRunsTruncated
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: p, route: /chat, severity: warning}
            exp_annotations:
              summary: "Truncated runs on /chat: 3 new"
              description: The agent's side ended early. Look for a crash, or a timeout on the way.
      - {alertname: AguiAgentUnreachable, eval_time: 20m}

  - name: an agent that fails before the first scrape is unreachable
    interval: 1m
    input_series:
      - series: agui_exchanges_total{job="p",instance="a",route="other",outcome="upstream_unreachable"}
        values: 2+0x20
    alert_rule_test:
      - alertname: AguiAgentUnreachable
        eval_time: 0m
        exp_alerts:
          - exp_labels: {job: p, severity: critical}
            exp_annotations:
              summary: "Requests that did not reach the agent: 2 new"
              description: Clients got 502. The log's exchange lines give the cause.
      - {alertname: AguiAgentUnreachable, eval_time: 5m}

  - name: a failed run fires for its outcome, and other traffic and replays do not
    interval: 1m
    input_series:
      - series: agui_runs_failed_total{job="p",instance="a",route="/chat",outcome="run_error"}
        values: 0+0x19 1+0x20
      - series: agui_exchanges_total{job="p",instance="a",route="/chat",outcome="run_error"}
        values: 0+1x40
      - series: agui_runs_failed_total{job="p",instance="a",route="other",outcome="http_error"}
        values: 0+0x19 2+0x20
      - series: agui_exchanges_total{job="p",instance="a",route="other",outcome="http_error"}
        values: 0+9x40
      - series: agui_runs_failed_total{job="p",instance="a",route="/chat",outcome="truncated"}
        values: 0+1x40
    alert_rule_test:
      - {alertname: AguiRunsFailed, eval_time: 19m}
      - alertname: AguiRunsFailed
        eval_time: 20m
        exp_alerts:
          - &one_run_error
            exp_labels: {job: p, route: /chat, outcome: run_error, severity: warning}
            exp_annotations:
              summary: "Runs on /chat that ended in run_error: 1 new"
              description: Users got an error for an answer. The live page lists these runs by outcome.
          - exp_labels: {job: p, route: other, outcome: http_error, severity: warning}
            exp_annotations:
              summary: "Runs on other that ended in http_error: 2 new"
              description: Users got an error for an answer. The live page lists these runs by outcome.
      - {alertname: AguiRunsFailed, eval_time: 25m}

  - name: a RUN_ERROR fires for a proxy of an earlier release too
    interval: 1m
    input_series:
      - series: agui_exchanges_total{job="p",instance="a",route="/chat",outcome="run_error"}
        values: 0+0x19 1+0x20
      - series: agui_exchanges_total{job="p",instance="a",route="other",outcome="http_error"}
        values: 0+9x40
    alert_rule_test:
      - {alertname: AguiRunsFailed, eval_time: 20m, exp_alerts: [*one_run_error]}

  - name: lost history and dropped spans fire while they grow
    interval: 1m
    input_series:
      - series: agui_history_lost_total{job="p",instance="a",reason="write_failed"}
        values: 0+0x19 3+0x20
      - series: agui_history_lost_total{job="p",instance="b",reason="write_failed"}
        values: 0+0x40
      - series: agui_spans_dropped_total{job="p",instance="a",reason="export_failed"}
        values: 0+0x19 4+0x20
      - series: agui_spans_dropped_total{job="p",instance="b",reason="export_failed"}
        values: 0+0x19 1+0x20
    alert_rule_test:
      - {alertname: AguiHistoryLost, eval_time: 19m}
      - {alertname: AguiSpansDropped, eval_time: 19m}
      - alertname: AguiHistoryLost
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: p, instance: a, reason: write_failed, severity: warning}
            exp_annotations:
              summary: "History lost on a, for write_failed: 3 new"
              description: The traffic passed untouched. Look for a full, slow or read-only disk.
      - alertname: AguiSpansDropped
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: p, reason: export_failed, severity: warning}
            exp_annotations:
              summary: "Spans dropped, for export_failed: 5 new"
              description: The traffic passed untouched. Look at the collector, and at the proxy's log.
      - {alertname: AguiHistoryLost, eval_time: 25m}
      - {alertname: AguiSpansDropped, eval_time: 25m}

  - name: a skip fires for its reason alone
    interval: 1m
    input_series:
      - series: agui_validation_skipped_total{job="p",instance="a",reason="event_size"}
        values: 0+0x19 1+0x20
      - series: agui_validation_skipped_total{job="p",instance="a",reason="nesting"}
        values: 0+0x40
    alert_rule_test:
      - {alertname: AguiValidationSkipped, eval_time: 1m}
      - alertname: AguiValidationSkipped
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: p, reason: event_size, severity: info}
            exp_annotations:
              summary: "Exchanges not fully judged, for event_size: 1 new"
              description: The traffic passed untouched. If the reason is a limit, raise its setting.

  - name: a lost capture fires for the proxy whose disk it is
    interval: 1m
    input_series:
      - series: agui_captures_failed_total{job="p",instance="a",reason="write_failed"}
        values: 0+0x19 2+0x20
      - series: agui_captures_failed_total{job="p",instance="b",reason="write_failed"}
        values: 0+0x40
    alert_rule_test:
      - {alertname: AguiCapturesFailed, eval_time: 19m}
      - alertname: AguiCapturesFailed
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: p, instance: a, reason: write_failed, severity: warning}
            exp_annotations:
              summary: "Captures lost on a, for write_failed: 2 new"
              description: The traffic passed untouched. Look at the disk, or raise the --capture limits.
      - {alertname: AguiCapturesFailed, eval_time: 25m}

  - name: a proxy that is down fires, and another kind of target does not
    interval: 1m
    input_series:
      - series: up{job="p",instance="a"}
        values: 1+0x9 0+0x30
      - series: agui_build_info{job="p",instance="a",version="1"}
        values: 1+0x9 stale
      - series: up{job="database",instance="b"}
        values: 0+0x40
    alert_rule_test:
      - {alertname: AguiProxyDown, eval_time: 11m}
      - alertname: AguiProxyDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job: p, instance: a, severity: critical}
            exp_annotations:
              summary: a does not answer scrapes
              description: Its clients may be cut off from the agent, and no other alert can fire for it.
