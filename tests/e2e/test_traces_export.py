"""How spans get to the collector, and what its faults cost."""
import contextlib
import itertools
import signal
import socket
import ssl
import subprocess
import time
import unittest

from support import (BINARY, EMPTY_OK, FINISHED, PATIENCE, STARTED, STRAY, Agent, environment,
                     identity, run_request, sse, tls_context, wait_until)
from test_faults import BROKE_OFF, FaultTest
from traces_support import Collector, TracesTest, attributes_of, encode_response

OTLP = "OTEL_EXPORTER_OTLP_"
SECRET = "s3cr3t"


def steps(count):
    return [{"type": kind, "stepName": f"{number:0>120}"}
            for number in range(count) for kind in ("STEP_STARTED", "STEP_FINISHED")]


class Settings(TracesTest):
    def setUp(self):
        self.collector = Collector(self)

    def export(self, *flags, **variables):
        """The requests that one run leads to."""
        self.collector.requests.clear()
        self.start(*flags, env=variables)
        self.play(STARTED, FINISHED)
        self.proxy.stop()
        self.assertNotIn(SECRET, str(self.proxy.lines))
        return self.collector.requests

    def ignored(self):
        return [line["message"].partition(":")[0]
                for line in self.proxy.logged("notice", event="otlp_setting_ignored")]

    def test_the_endpoint(self):
        url = self.collector.url
        for flags, variables, paths in [
                (["--otlp-endpoint", f"{url}/base/"], {f"{OTLP}TRACES_ENDPOINT": f"{url}/other",
                                                       "OTEL_SDK_DISABLED": "true"},
                 ["/base/v1/traces"]),
                ([], {f"{OTLP}ENDPOINT": f"{url}/base?a=b", f"{OTLP}TRACES_ENDPOINT": "",
                      "OTEL_TRACES_EXPORTER": "console, otlp", "http_proxy": f"{url}/proxy"},
                 ["/base/v1/traces?a=b"]),
                ([], {f"{OTLP}ENDPOINT": f"{url}/base", f"{OTLP}TRACES_ENDPOINT": url}, ["/"]),
                ([], {f"{OTLP}ENDPOINT": url, "OTEL_SDK_DISABLED": "TRUE"}, []),
                ([], {f"{OTLP}ENDPOINT": url, "OTEL_TRACES_EXPORTER": "none"}, []),
                ([], {f"{OTLP}ENDPOINT": " ", f"{OTLP}PROTOCOL": "grpc"}, [])]:
            with self.subTest(variables):
                self.assertEqual([path for path, _, _ in self.export(*flags, **variables)], paths)
                self.assertEqual(self.ignored(), [])
                self.assertEqual("traceId" in self.proxy.logged("exchange")[0], bool(paths))

    def test_headers_compression_and_the_resource(self):
        (_, headers, _), = self.export(**{
            f"{OTLP}ENDPOINT": self.collector.url, f"{OTLP}COMPRESSION": "gzip",
            f"{OTLP}HEADERS": "general=1", "OTEL_SERVICE_NAME": "chat",
            f"{OTLP}TRACES_HEADERS": f"Authorization = Basic%20{SECRET}+== , x-list=a%2Cb,,empty=",
            "OTEL_RESOURCE_ATTRIBUTES": "service.name=no,team=a, host.name=h,team=caf%C3%A9"})
        expected = {"Authorization": f"Basic {SECRET}+==", "x-list": "a,b", "empty": "",
                    "general": None, "Content-Type": "application/x-protobuf",
                    "Content-Encoding": "gzip"}
        self.assertEqual({name: headers[name] for name in expected}, expected)
        self.assertEqual(attributes_of(self.collector.resources()[0]["resource"]),
                         {"service.name": "chat", "team": "café", "host.name": "h"})
        self.assertEqual(self.ignored(), [])

    def test_unusable_variables_are_named_and_ignored(self):
        unusable = {
            f"{OTLP}PROTOCOL": "grpc", f"{OTLP}COMPRESSION": "zip", f"{OTLP}TRACES_TIMEOUT": "10s",
            f"{OTLP}HEADERS": f"{SECRET},a=1%0D%0Ab:{SECRET},c d=1,e=%00,Content-Type=x,good=1",
            "OTEL_RESOURCE_ATTRIBUTES": "a=%FF", "OTEL_TRACES_SAMPLER": "xray"}
        (_, headers, _), = self.export("--otlp-endpoint", self.collector.url, **unusable)
        self.assertEqual(self.ignored(), list(unusable))
        self.assertEqual(sorted(headers), ["Accept", "Content-Length", "Content-Type", "Host",
                                           "User-Agent", "good"])
        self.assertEqual(attributes_of(self.collector.resources()[0]["resource"]),
                         {"service.name": "agui-proxy", "host.name": socket.gethostname()})

    def test_variables_for_another_kind_of_collector_leave_traces_off(self):
        for name, value in [(f"{OTLP}PROTOCOL", "grpc"), ("OTEL_TRACES_EXPORTER", "zipkin"),
                            (f"{OTLP}ENDPOINT", f"{SECRET}:4317")]:
            with self.subTest(name):
                self.assertEqual(
                    self.export(**{f"{OTLP}ENDPOINT": self.collector.url, name: value}), [])
                self.assertEqual(self.ignored(), [name])

    def test_a_bad_flag_stops_the_start(self):
        for url in "localhost:4318", "grpc://localhost", f"http://a:{SECRET}@localhost:port":
            done = subprocess.run(
                [BINARY, "serve", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--upstream",
                 self.collector.url, "--otlp-endpoint", url],
                env=environment(), capture_output=True, text=True, timeout=PATIENCE)
            self.assertEqual(done.returncode, 2)
            self.assertIn("--otlp-endpoint: ", done.stderr)
            self.assertNotIn(SECRET, done.stderr)

    def test_tls_is_verified_both_ways(self):
        certificate, key = identity()
        tls = tls_context(identity())
        tls.load_verify_locations(certificate)
        tls.verify_mode = ssl.CERT_REQUIRED
        self.collector = Collector(self, tls=tls)
        variables = {f"{OTLP}ENDPOINT": self.collector.url, f"{OTLP}CLIENT_KEY": key,
                     f"{OTLP}CLIENT_CERTIFICATE": certificate}
        self.assertEqual(self.export(**variables), [])
        self.assertIn("certificate",
                      self.proxy.logged("notice", event="otlp_export_failed")[0]["message"])
        self.assertEqual(len(self.export(**variables, **{f"{OTLP}CERTIFICATE": certificate})), 1)


class Faults(TracesTest):
    def play_batch(self):
        """A full batch, which is sent at once."""
        self.play(STARTED, *steps(511), FINISHED)

    def notices(self):
        self.proxy.stop()
        return [line["event"] for line in self.proxy.logged("notice") if "otlp" in line["event"]]

    def test_spans_are_sent_in_batches_while_it_serves(self):
        self.start_traced()
        for _ in range(20):
            self.play(STARTED, FINISHED)
        self.assertEqual(self.wait_for_tallies(20), {"exported": 20})
        self.assertLess(len(self.collector.requests), 20)

    def test_a_busy_collector_gets_the_batch_again(self):
        self.start_traced(answers=[(503, {}, b"")])
        self.play_batch()
        self.assertEqual(self.wait_for_tallies(512), {"exported": 512})
        self.assertEqual(self.collector.requests[0][2], self.collector.requests[1][2])
        self.assertEqual(self.notices(), [])

    def test_a_long_retry_after_holds_later_batches_until_the_exit(self):
        self.start_traced(answers=[(429, {"Retry-After": "3600"}, b"")])
        self.play_batch()
        self.assertEqual(self.wait_for_tallies(512), {"export_failed": 512})
        self.play_batch()
        time.sleep(0.2)
        self.assertEqual(len(self.collector.requests), 1)
        self.proxy.stop()
        self.assertEqual(len(self.collector.spans()), 512)

    def test_refusals_are_counted_and_told_once(self):
        elsewhere = Collector(self)
        partial = encode_response({"partialSuccess": {"rejectedSpans": 1, "errorMessage": SECRET}})
        answers = [(400, {}, SECRET.encode() * 20000), (307, {"Location": elsewhere.url}, b""),
                   (200, {}, partial), (200, {}, b"{}")]
        self.start_traced(answers=answers)
        played = 0
        while self.collector.answers:
            self.play_batch()
            played += 512
            tallies = self.wait_for_tallies(played)
        bodies = [body for _, _, body in self.collector.requests]
        self.assertEqual(len(set(bodies)), len(bodies))
        exported = len(self.collector.spans()) - 1
        self.assertEqual(tallies, {"exported": exported, "export_failed": played - exported})
        self.assertEqual(self.notices(), ["otlp_export_failed", "otlp_export_recovered"])
        self.assertEqual(elsewhere.requests, [])
        self.assertNotIn(SECRET, str(self.proxy.lines))

    def test_a_collector_that_goes_down(self):
        collector = Agent(self)
        address = f"127.0.0.1:{collector.port}"
        self.start("--otlp-endpoint", f"http://me:{SECRET}@{address}/{SECRET}")
        self.play(STARTED, FINISHED)
        connection = collector.accept()
        connection.read_message()
        collector.listener.close()
        connection.send(EMPTY_OK)
        self.assertEqual(self.wait_for_tallies(1), {"exported": 1})
        self.play_batch()
        self.assertEqual(self.wait_for_tallies(513), {"exported": 1, "export_failed": 512})
        self.assertIn(f" http://{address}: ",
                      self.proxy.wait_for("notice", event="otlp_export_failed")["message"])
        self.assertNotIn(SECRET, str(self.proxy.lines))

    def test_the_timeout_ends_a_request(self):
        self.start("--otlp-endpoint", Agent(self).url, env={f"{OTLP}TIMEOUT": "20"})
        self.play_batch()
        self.assertEqual(self.wait_for_tallies(512), {"export_failed": 512})
        self.assertIn("Timeout",
                      self.proxy.wait_for("notice", event="otlp_export_failed")["message"])

    def test_a_collector_that_hangs_holds_up_neither_streams_nor_the_exit(self):
        self.start("--otlp-endpoint", Agent(self).url, env={f"{OTLP}TIMEOUT": "0"})
        events = steps(500)
        for _ in range(50):
            self.play(STARTED, *events, FINISHED)
        self.assertEqual(list(self.wait_for_tallies(1)), ["backlog"])
        self.proxy.process.send_signal(signal.SIGTERM)
        self.proxy.wait_for_exit()
        self.assertEqual(self.notices(), ["otlp_export_failed"])

    def test_a_run_that_the_exit_cuts_off_is_sent(self):
        self.start_traced()
        client, agent = self.open_stream()
        self.pass_piece(client, agent, sse(STARTED))
        self.assertEqual([span.outcome for span in self.final_spans()], ["client_abort"])


class SystemFaults(TracesTest, FaultTest):
    def test_a_lookup_that_hangs_does_not_hold_up_the_exit(self):
        self.start_faulty("--otlp-endpoint", f"http://agent.test:{Agent(self).port}")
        self.switches.lookups_hang = 1
        self.play(STARTED, FINISHED)
        self.proxy.stop()
        self.assertEqual(self.switches.lookups, 1)
        self.assertTrue(self.proxy.logged("notice", event="otlp_export_failed"))

    def test_each_allocation_may_fail(self):
        stream = (200, {"Content-Type": "text/event-stream"},
                  sse(STARTED, STRAY, *steps(2), FINISHED))
        agent, collector = Collector(self, stream), Collector(self)
        self.start_faulty("--upstream", agent.url, "--otlp-endpoint", collector.url)
        self.proxy.connect(run_request()).read_message()  # so that its threads have started
        for number in itertools.count(1):
            agent.answers[:] = [stream]
            self.switches.allocations = 0
            self.switches.fail_from = self.switches.fail_to = number
            client = self.proxy.connect()
            with contextlib.closing(client), contextlib.suppress(*BROKE_OFF):
                client.send(run_request())
                head, body = client.read_message()
                self.assertTrue(body == stream[2] or head.status == 503)
            wait_until(lambda: not self.total("agui_streams_active"), "the exchange to end")
            if self.switches.allocations < number:
                break
        self.switches.fail_from = 0
        self.assertGreater(self.tallies()["limit"], 0)
        self.proxy.stop()
        self.assertGreater(len(collector.spans()), 3)


if __name__ == "__main__":
    unittest.main()
