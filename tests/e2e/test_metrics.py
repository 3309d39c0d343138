"""The admin port."""
import json
import re
import socket
import subprocess
import unittest

from support import (FINISHED, ROOT, RUN_INPUT, STARTED, STRAY, STRAY_RULE, ProxyTest, request,
                     run_request)


class Metrics(ProxyTest):
    def test_exchanges_events_and_times_add_up_over_workers(self):
        self.start("--workers", "2")
        for number in range(6):
            self.play(STARTED, {"type": "NEW_KIND"}, FINISHED, request_id=str(number))
            self.proxy.wait_for("exchange", requestId=str(number))
        self.open_stream()
        metrics = self.proxy.metrics()
        for series, value in {
                'agui_exchanges_total{route="/agent",outcome="success"}': 6,
                'agui_exchanges_total{route="/agent",outcome="truncated"}': 0,
                'agui_events_total{route="/agent",type="RUN_STARTED"}': 6,
                'agui_events_total{route="/agent",type="unknown"}': 6,
                'agui_first_event_seconds_count{route="/agent"}': 6,
                'agui_event_gap_seconds_bucket{route="/agent",le="+Inf"}': 12,
                'agui_run_duration_seconds_count{route="/agent"}': 6,
                "agui_streams_active": 1, "agui_log_dropped_total": 0}.items():
            self.assertEqual(metrics[series], value, series)
        for series in ('agui_first_event_seconds_sum{route="/agent"}', "process_cpu_seconds_total",
                       "process_resident_memory_bytes", "process_open_fds"):
            self.assertGreater(metrics[series], 0, series)

    def test_failed_runs_leave_out_other_traffic_and_replays(self):
        self.start()
        error = {"type": "RUN_ERROR", "message": "m"}
        for name, target in (("failed", "/agent"), ("replayed", "/agent/connect")):
            self.play(STARTED, error, request_id=name, target=target)
        for data in (run_request("refused"), request("GET", "/agent", ["X-Request-Id: icon"])):
            self.forward(data)[1].send(b"HTTP/1.1 404 No\r\nContent-Length: 0\r\n"
                                       b"Connection: close\r\n\r\n")
        for name in ("failed", "replayed", "refused", "icon"):
            self.proxy.wait_for("exchange", requestId=name)
        self.assertEqual({name: value for name, value in self.proxy.metrics().items()
                          if name.startswith("agui_runs_failed_total") and value},
                         {'agui_runs_failed_total{route="/agent",outcome="run_error"}': 1,
                          'agui_runs_failed_total{route="/agent",outcome="http_error"}': 1})

    def assert_counted_everywhere(self, rule, count):
        line = self.proxy.wait_for("exchange")
        totals = {name: line[name] for name in ("errors", "warnings", "info")}
        self.assertLess(len(self.proxy.logged("finding", rule=rule)), count)
        series = {name: value for name, value in self.proxy.metrics().items()
                  if name.startswith("agui_findings_total")}
        self.assertEqual([value for name, value in series.items() if f'"{rule}"' in name], [count])
        [route] = json.loads(self.proxy.admin("/live/totals")[1])["routes"]
        self.assertEqual(sum(route["rules"][rule].values()), count)
        report = json.loads(self.proxy.admin("/report")[1])
        for name, total in totals.items():
            label = f'severity="{name.removesuffix("s")}"'
            self.assertEqual(sum(value for key, value in series.items() if label in key), total)
            self.assertEqual(sum(each[name] for each in route["rules"].values()), total)
            self.assertEqual(report["summary"][name], total)

    def test_findings_past_the_limit_are_counted(self):
        self.start("--max-findings", "2")
        strays = [{**STRAY, "messageId": str(number)} for number in range(7)]
        self.play(STARTED, *strays, {"type": "NEW_KIND"}, FINISHED)
        self.assert_counted_everywhere(STRAY_RULE, 7)

    def test_findings_past_those_that_can_be_held_back_are_counted(self):
        self.start()
        resume = [{"interruptId": "again", "status": "cancelled"}] * 1501
        self.play(STARTED, FINISHED, run_input={**RUN_INPUT, "resume": resume})
        self.assert_counted_everywhere("AGUI1702", 1500)

    def test_held_findings_about_other_traffic_are_not_counted(self):
        self.start()
        resume = [{"interruptId": "again", "status": "cancelled"}] * 1501
        self.play({"choices": []}, run_input={"threadId": "t", "runId": "r", "resume": resume})
        self.assertEqual(self.proxy.wait_for("exchange")["reason"], "not_ag_ui")
        self.assertNotIn("agui_findings_total", " ".join(self.proxy.metrics()))

    def test_promtool_accepts_the_page(self):
        self.start()
        self.play(STARTED, STRAY, FINISHED, target='/a"b\\c\xff')
        self.proxy.wait_for("exchange")
        page = self.proxy.admin("/metrics")[1]
        self.assertIn(r'route="/a\"b\\c%FF"', page)
        result = subprocess.run(["promtool", "check", "metrics"], input=page, text=True,
                                capture_output=True)
        self.assertEqual((result.returncode, result.stdout + result.stderr), (0, ""))

    def test_only_the_first_hundred_validated_paths_get_a_label(self):
        self.start()
        self.assert_still_serves()
        for number, path in enumerate(["/" + "long" * 100, *(f"/{i}?q" for i in range(102)), "/0"]):
            self.play(STARTED, FINISHED, target=path, request_id=str(number))
        self.assertEqual(self.proxy.wait_for("exchange", requestId="103")["route"], "/0")
        metrics = self.proxy.metrics()
        self.assertEqual(set(re.findall('route="([^"]*)"', " ".join(metrics))),
                         {"other", *(f"/{i}" for i in range(100))})
        self.assertEqual(metrics['agui_exchanges_total{route="other",outcome="success"}'], 3)

    def test_the_manual_lists_each_metric_as_the_proxy_describes_it(self):
        self.start()
        question = {"id": "u1", "role": "user", "content": "Is there no answer?"}
        self.play(STARTED, FINISHED, run_input={**RUN_INPUT, "messages": [question]})
        self.proxy.wait_for("exchange")
        page = self.proxy.admin("/metrics")[1]
        rows = []
        for name, meaning, kind in re.findall(r"# HELP (\S+) (.*)\n# TYPE \S+ (\w+)", page):
            sample = re.search(rf"^{name}(?:_sum)?[{{ ].*", page, re.M)[0]
            labels = ", ".join(f"`{label}`" for label in re.findall(r'(\w+)="', sample))
            rows.append(f"| `{name}` | {kind} | {labels} | {meaning} |")
        manual = (ROOT / "docs" / "metrics.md").read_text("utf-8")
        self.assertEqual(re.findall(r"^\| `(?:agui|process)_.*", manual, re.M), rows)

    def test_other_requests_and_a_stalled_scraper(self):
        self.start()
        stalled = self.enterContext(socket.create_connection(self.proxy.admin_address))
        stalled.sendall(b"GET /metr")
        for method, path, status in [("GET", "/healthz", 200), ("HEAD", "/readyz?x", 200),
                                     ("GET", "/nothing", 404), ("POST", "/metrics", 405)]:
            self.assertEqual(self.proxy.admin(path, method)[0], status)
        self.assert_still_serves()


if __name__ == "__main__":
    unittest.main()
