# Alerts for agui-proxy; tests/deploy/alerts_test.yml has their tests.
groups:
  - name: agui-proxy
    rules:
      # What each counter has gained in five minutes. increase() would miss the count with which a
      # series appears, such as the first finding of a rule. So a series that has no earlier value,
      # or whose process has restarted since, counts in full. last_over_time bridges failed scrapes.
      - record: agui:findings:new5m
        expr: |
          agui_findings_total - (
            last_over_time(agui_findings_total[5m] offset 5m)
            unless on (job, instance) changes(process_start_time_seconds[10m]) > 0
          ) or agui_findings_total
      - record: agui:symptoms:new5m
        expr: |
          agui_symptoms_total - (
            last_over_time(agui_symptoms_total[5m] offset 5m)
            unless on (job, instance) changes(process_start_time_seconds[10m]) > 0
          ) or agui_symptoms_total
      - record: agui:exchanges:new5m
        expr: |
          agui_exchanges_total - (
            last_over_time(agui_exchanges_total[5m] offset 5m)
            unless on (job, instance) changes(process_start_time_seconds[10m]) > 0
          ) or agui_exchanges_total
      - record: agui:validation_skipped:new5m
        expr: |
          agui_validation_skipped_total - (
            last_over_time(agui_validation_skipped_total[5m] offset 5m)
            unless on (job, instance) changes(process_start_time_seconds[10m]) > 0
          ) or agui_validation_skipped_total
      - record: agui:captures_failed:new5m
        expr: |
          agui_captures_failed_total - (
            last_over_time(agui_captures_failed_total[5m] offset 5m)
            unless on (job, instance) changes(process_start_time_seconds[10m]) > 0
          ) or agui_captures_failed_total
      - record: agui:runs_failed:new5m
        expr: |
          agui_runs_failed_total - (
            last_over_time(agui_runs_failed_total[5m] offset 5m)
            unless on (job, instance) changes(process_start_time_seconds[10m]) > 0
          ) or agui_runs_failed_total
      - record: agui:history_lost:new5m
        expr: |
          agui_history_lost_total - (
            last_over_time(agui_history_lost_total[5m] offset 5m)
            unless on (job, instance) changes(process_start_time_seconds[10m]) > 0
          ) or agui_history_lost_total
      - record: agui:spans_dropped:new5m
        expr: |
          agui_spans_dropped_total - (
            last_over_time(agui_spans_dropped_total[5m] offset 5m)
            unless on (job, instance) changes(process_start_time_seconds[10m]) > 0
          ) or agui_spans_dropped_total

      - alert: AguiNewErrors
        expr: sum by (job, route, rule) (agui:findings:new5m{severity="error"}) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.rule }} on {{ $labels.route }}: {{ $value }} new"
          description: "`agui-proxy rules {{ $labels.rule }}` explains it; the log names each event."

      - alert: AguiNewSymptoms
        expr: sum by (job, route, rule) (agui:symptoms:new5m) > 0
        labels:
          severity: warning
        annotations:
          summary: "Symptom {{ $labels.rule }} on {{ $labels.route }}: {{ $value }} new"
          description: "Users saw a broken chat. `agui-proxy rules {{ $labels.rule }}` explains it."

      # The other two ways to fail have the next two alerts. A proxy of an earlier release counts only
      # exchanges, where an http_error may be a missing favicon.
      - alert: AguiRunsFailed
        expr: |
          sum by (job, route, outcome) (
            agui:runs_failed:new5m{outcome=~"run_error|http_error"}
            or agui:exchanges:new5m{outcome="run_error"}
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: "Runs on {{ $labels.route }} that ended in {{ $labels.outcome }}: {{ $value }} new"
          description: Users got an error for an answer. The live page lists these runs by outcome.

      - alert: AguiRunsTruncated
        expr: sum by (job, route) (agui:exchanges:new5m{outcome="truncated"}) > 0
        labels:
          severity: warning
        annotations:
          summary: "Truncated runs on {{ $labels.route }}: {{ $value }} new"
          description: The agent's side ended early. Look for a crash, or a timeout on the way.

      - alert: AguiAgentUnreachable
        expr: sum by (job) (agui:exchanges:new5m{outcome="upstream_unreachable"}) > 0
        labels:
          severity: critical
        annotations:
          summary: "Requests that did not reach the agent: {{ $value }} new"
          description: Clients got 502. The log's exchange lines give the cause.

      - alert: AguiValidationSkipped
        expr: sum by (job, reason) (agui:validation_skipped:new5m) > 0
        labels:
          severity: info
        annotations:
          summary: "Exchanges not fully judged, for {{ $labels.reason }}: {{ $value }} new"
          description: The traffic passed untouched. If the reason is a limit, raise its setting.

      - alert: AguiCapturesFailed
        expr: sum by (job, instance, reason) (agui:captures_failed:new5m) > 0
        labels:
          severity: warning
        annotations:
          summary: "Captures lost on {{ $labels.instance }}, for {{ $labels.reason }}: {{ $value }} new"
          description: The traffic passed untouched. Look at the disk, or raise the --capture limits.

      - alert: AguiHistoryLost
        expr: sum by (job, instance, reason) (agui:history_lost:new5m) > 0
        labels:
          severity: warning
        annotations:
          summary: "History lost on {{ $labels.instance }}, for {{ $labels.reason }}: {{ $value }} new"
          description: The traffic passed untouched. Look for a full, slow or read-only disk.

      - alert: AguiSpansDropped
        expr: sum by (job, reason) (agui:spans_dropped:new5m) > 0
        labels:
          severity: warning
        annotations:
          summary: "Spans dropped, for {{ $labels.reason }}: {{ $value }} new"
          description: The traffic passed untouched. Look at the collector, and at the proxy's log.

      # A proxy is known by its metrics, whatever its job is called.
      - alert: AguiProxyDown
        expr: up == 0 and on (job, instance) last_over_time(agui_build_info[1d])
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes"
          description: Its clients may be cut off from the agent, and no other alert can fire for it.
