"""Symptoms and failed runs stand out wherever the proxy tells of them, and notes do not."""
import json
import re
import signal
import socket
import subprocess
import time
import unittest

from capture_support import logged, replayed, run_check
from support import (BINARY, FINISHED, LAST_CHUNK, PATIENCE, RUN_INPUT, STARTED, STREAM_HEAD, Agent,
                     Peer, ProxyTest, chunk, environment, request, run_request, sse)

QUESTION = {**RUN_INPUT, "messages": [{"id": "u1", "role": "user", "content": "Weather?"}]}
RUN_ERROR = {"type": "RUN_ERROR", "message": "no model"}
PIECES = ("It is 18 degrees ", "in Lisbon.")
SYMPTOM, HANG, NO_TIMESTAMP = "AGUI2005", "AGUI2017", "AGUI902"


def answer(*deltas):
    return [STARTED, {"type": "TEXT_MESSAGE_START", "messageId": "m1", "role": "assistant"},
            *({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m1", "delta": d} for d in deltas),
            {"type": "TEXT_MESSAGE_END", "messageId": "m1"}, FINISHED]


HEALTHY, SAID_TWICE = answer(*PIECES), answer(*PIECES, "".join(PIECES))


def stream(*events):
    return STREAM_HEAD + chunk(sse(*events)) + LAST_CHUNK


def refusal(status):
    return b"HTTP/1.1 %d No\r\nContent-Length: 0\r\nConnection: close\r\n\r\n" % status


class ProblemTest(ProxyTest):
    def exchange(self, response, name, target="/agent", data=None):
        client, agent, _, _ = self.forward(data or run_request(name, target, QUESTION))
        agent.send(response)
        client.read_message()
        agent.close()
        return self.proxy.wait_for("exchange", requestId=name)

    def live(self, query):
        return json.loads(self.proxy.admin(f"/live/{query}")[1])


class Symptoms(ProblemTest):
    def test_the_log_shows_a_symptom_though_it_hides_info_and_the_gate_passes(self):
        self.start("--log-level", "warning", "--fail-on", "warning")
        line = self.exchange(stream(*SAID_TWICE), "twice")
        self.assertEqual([line[key] for key in ("level", "warnings", "symptoms", "problem")],
                         ["warning", 0, 1, True])
        [finding] = self.proxy.logged("finding")
        self.assertEqual([finding[key] for key in ("rule", "level", "severity", "symptom")],
                         [SYMPTOM, "warning", "info", True])

    def test_the_metrics_the_report_and_the_page_count_it(self):
        self.start("--max-threads", "0")
        healthy = self.exchange(stream(*HEALTHY), "healthy")
        self.assertEqual(healthy.keys() & {"symptoms", "problem"}, set())
        self.assertNotIn("symptoms", json.loads(self.proxy.admin("/report")[1])["summary"])
        self.exchange(stream(*SAID_TWICE), "twice")
        metrics = self.proxy.metrics()
        self.assertEqual({name: value for name, value in metrics.items() if "symptoms" in name},
                         {f'agui_symptoms_total{{rule="{SYMPTOM}",route="/agent"}}': 1})
        self.assertIn(f'agui_findings_total{{rule="{SYMPTOM}",severity="info",route="/agent"}}',
                      metrics)
        self.assertEqual(json.loads(self.proxy.admin("/report")[1])["summary"]["symptoms"], 1)
        [listed] = self.live("exchanges?severity=symptom")["exchanges"]
        self.assertEqual((listed["requestId"], listed["symptoms"]), ("twice", 1))

    def test_raised_symptoms_close_the_gate(self):
        self.start("--symptoms", "error", "--fail-on", "error")
        self.assertEqual(self.exchange(stream(*SAID_TWICE), "twice")["level"], "error")
        self.proxy.expected_status = 1

    def test_routes_and_reloads_set_the_severity(self):
        file = self.folder() / "proxy.json"
        routes = [{"name": "quiet", "path": "/quiet", "symptoms": "off", "stall-window": 5}]
        file.write_text(json.dumps({"routes": routes}))
        self.start("--config", str(file), "--max-threads", "0")
        self.assertNotIn("symptoms", self.exchange(stream(*SAID_TWICE), "off", "/quiet"))
        self.assertEqual(self.exchange(stream(*SAID_TWICE), "info")["warnings"], 0)
        file.write_text(json.dumps({"symptoms": "warning", "stall-window": 9}))
        self.proxy.process.send_signal(signal.SIGHUP)
        self.proxy.wait_for("notice", event="reloaded")
        self.assertEqual(self.exchange(stream(*SAID_TWICE), "raised", "/quiet")["warnings"], 1)
        self.assertEqual(self.proxy.logged("notice", event="restart_needed"), [])

    def test_a_symptom_is_captured_with_its_settings(self):
        self.start("--capture", str(self.folder()), "--max-threads", "0", "--stall-window", "7")
        self.assertNotIn("capture", self.exchange(stream(*HEALTHY), "healthy"))
        line = self.exchange(stream(*SAID_TWICE), "twice")
        self.assertEqual(replayed(line["capture"]), logged(self.proxy, line))
        with open(line["capture"], encoding="utf-8") as file:
            capture = json.load(file)
        self.assertEqual((capture["exchange"]["symptoms"], capture["settings"]["symptoms"],
                          capture["settings"]["stall-window"]), (1, "info", 7))
        statuses = [run_check(line["capture"], "--symptoms", severity).returncode
                    for severity in ("info", "error")]
        self.assertEqual(statuses, [0, 1])
        self.assertRegex(run_check(line["capture"], "--symptoms", "off").stdout,
                         r"– AGUI2001 to AGUI20\d\d: it is switched off")

    def test_a_route_has_its_own_stall_window_and_its_capture_keeps_it(self):
        file = self.folder() / "proxy.json"
        routes = [{"name": "hasty", "path": "/agent", "stall-window": 0.1}]
        file.write_text(json.dumps({"routes": routes}))
        self.start("--config", str(file), "--stall-window", "600", "--capture", str(self.folder()))
        client, agent = self.open_stream(run_request(run_input=QUESTION))
        self.pass_piece(client, agent, sse(*HEALTHY[:3]))
        self.proxy.wait_for("finding", rule=HANG)
        self.pass_piece(client, agent, sse(*HEALTHY[3:]))
        self.end_stream(client, agent)
        line = self.proxy.wait_for("exchange")
        self.assertEqual(replayed(line["capture"]), logged(self.proxy, line))

    def test_check_reports_a_hang_while_it_lasts(self):
        agent = Agent(self)
        process = self.enterContext(subprocess.Popen(
            [BINARY, "check", agent.url, "--stall-window", "0.1", "--timeout", "20"],
            stdout=subprocess.PIPE, env=environment(), encoding="utf-8"))
        self.addCleanup(process.kill)
        upstream = agent.accept()
        ids = {key: value for key, value in json.loads(upstream.read_message()[1]).items()
               if key in ("threadId", "runId")}
        upstream.send(STREAM_HEAD + chunk(sse({**STARTED, **ids}, *HEALTHY[1:3])))
        next(line for line in process.stdout if line.startswith(f"◆ {HANG}"))
        upstream.send(chunk(sse(*HEALTHY[3:-1], {**FINISHED, **ids})) + LAST_CHUNK)
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_runs_with_notes_push_no_symptom_or_failure_out_of_the_history(self):
        self.start("--live-exchanges", "4", "--max-threads", "0")
        self.exchange(stream(*SAID_TWICE), "twice")
        self.exchange(stream(STARTED, RUN_ERROR), "failed")
        for number in range(6):
            self.assertTrue(self.exchange(stream(*HEALTHY), str(number))["info"])
        self.assertEqual([(each["requestId"], each.get("failed"))
                          for each in self.live("exchanges")["exchanges"]],
                         [("5", None), ("4", None), ("failed", True), ("twice", None)])

    def test_the_list_of_rules_tells_the_kinds_apart(self):
        for rule, words in [(SYMPTOM, ["symptom"]), (NO_TIMESTAMP, ["once"]), ("AGUI101", [])]:
            page = subprocess.check_output([BINARY, "rules", rule, "--markdown"], text=True)
            self.assertEqual(re.findall("symptom(?= is legal)|once(?= for a route)", page), words)


class FailedRuns(ProblemTest):
    def test_a_run_that_fails_is_a_problem_without_any_finding(self):
        self.start("--max-threads", "0", "--symptoms", "off", "--off", "AGUI003")
        responses = {"run_error": stream(STARTED, RUN_ERROR), "truncated": stream(STARTED),
                     "422": refusal(422), "500": refusal(500)}
        for name, response in responses.items():
            line = self.exchange(response, name)
            self.assertEqual([line.get(key) for key in ("level", "errors", "warnings", "problem")],
                             ["warning", 0, 0, True], name)

    def test_so_is_a_run_that_reaches_no_agent(self):
        self.start()
        self.agent.listener.close()
        self.proxy.connect(run_request()).read_message()
        line = self.proxy.wait_for("exchange")
        self.assertEqual((line["outcome"], line.get("problem")), ("upstream_unreachable", True))

    def test_other_traffic_a_client_that_leaves_and_an_old_failure_are_not(self):
        self.start("--max-threads", "0")
        probe = request(target="/favicon.ico", headers=["X-Request-Id: probe"])
        lines = [self.exchange(refusal(500), "probe", data=probe),
                 self.exchange(stream(STARTED, RUN_ERROR), "replay", "/agent/a/connect")]
        client, agent = self.open_stream()
        self.pass_piece(client, agent, sse(STARTED))
        client.reset()
        lines.append(self.proxy.wait_for("exchange", requestId="run"))
        self.assertEqual([(line["outcome"], line["level"], line.get("problem")) for line in lines],
                         [(outcome, "info", None)
                          for outcome in ("http_error", "run_error", "client_abort")])


class FinalSilence(ProblemTest):
    def long_gaps_after(self, events, end):
        self.start()
        client, agent = self.open_stream()
        if events:
            self.pass_piece(client, agent, sse(*events))
        time.sleep(1)
        end(client, agent)
        route = self.proxy.wait_for("exchange")["route"]
        metrics, series = self.proxy.metrics(), 'agui_event_gap_seconds_bucket{route="%s",le="%s"}'
        return metrics[series % (route, "+Inf")] - metrics[series % (route, "0.25")]

    def test_it_lasts_until_the_client_leaves(self):
        self.assertEqual(self.long_gaps_after([STARTED], lambda client, _: client.reset()), 1)

    def test_it_lasts_until_the_connection_breaks(self):
        self.assertEqual(self.long_gaps_after([STARTED], lambda _, agent: agent.reset()), 1)

    def test_it_lasts_until_the_end_of_a_run_with_no_event(self):
        self.assertEqual(self.long_gaps_after([], self.end_stream), 1)

    def test_a_run_that_has_finished_has_none(self):
        self.assertEqual(self.long_gaps_after([STARTED, FINISHED], lambda c, _: c.reset()), 0)


class PrettyLog(unittest.TestCase):
    def log_of(self, exchanges, *flags):
        agent = Agent(self)
        process = self.enterContext(subprocess.Popen(
            [BINARY, "serve", "--upstream", agent.url, "--listen", "127.0.0.1:0", "--admin",
             "127.0.0.1:0", "--log-format", "pretty", "--max-threads", "0", *flags],
            stdout=subprocess.PIPE, env=environment(), encoding="utf-8"))
        self.addCleanup(process.kill)
        port = int(re.search(r"http://127.0.0.1:(\d+)", process.stdout.readline())[1])
        for target, response in exchanges:
            client = Peer(socket.create_connection(("127.0.0.1", port)))
            client.send(run_request("run", target, QUESTION))
            upstream = agent.accept()
            upstream.read_message()
            upstream.send(response.replace(b"OK\r\n", b"OK\r\nConnection: close\r\n", 1))
            client.read_message()
            client.close()
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)
        return process.stdout.read()

    def test_only_a_healthy_run_gets_a_check_mark(self):
        large = {"type": "CUSTOM", "name": "app.large", "value": "x" * 2000}
        log = self.log_of([("/healthy", stream(*HEALTHY)), ("/twice", stream(*SAID_TWICE)),
                           ("/failed", stream(STARTED, RUN_ERROR)), ("/refused", refusal(401)),
                           ("/large", stream(STARTED, large, *HEALTHY[1:]))],
                          "--max-event-bytes", "1KiB", "--off", NO_TIMESTAMP)
        self.assertEqual({path: mark for mark, path in re.findall(r"(\S) POST /(\w+)", log)},
                         {"healthy": "✔", "twice": "◆", "failed": "✖", "refused": "✖",
                          "large": "–"})
        self.assertIn(f"◆ {SYMPTOM} symptom  ", log)
        self.assertRegex(log, r"/twice 200  success, 7 events, 1 symptom, \d+ ms")
        self.assertRegex(log, r"/large 200 .*not fully checked")

    def test_a_note_on_the_agent_comes_once_for_a_route_and_is_still_counted(self):
        runs = [(target, stream(*HEALTHY)) for target in ("/a", "/a", "/b", "/a")]
        log = self.log_of(runs)
        self.assertEqual(sorted(re.findall(rf"{NO_TIMESTAMP} info.*\n +(/\w)", log)), ["/a", "/b"])
        self.assertEqual(len(re.findall(r"✔ POST .* events, 1 info, \d+ ms", log)), 4)
        raised = self.log_of(runs, "--rule", f"{NO_TIMESTAMP}=warning")
        self.assertEqual(raised.count(f"{NO_TIMESTAMP} warning"), 4)


class JsonLog(ProblemTest):
    def test_it_keeps_every_note(self):
        self.start("--max-threads", "0")
        for name in "ab":
            self.exchange(stream(*HEALTHY), name)
        self.assertEqual(len(self.proxy.logged("finding", rule=NO_TIMESTAMP)), 2)


if __name__ == "__main__":
    unittest.main()
