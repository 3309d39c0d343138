"""A collector on loopback, whose spans are decoded by OpenTelemetry's own definitions."""
import atexit
import base64
import contextlib
import functools
import gzip
import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import ROOT, ProxyTest, wait_until

TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736"
PARENT_ID = "00f067aa0ba902b7"


@functools.cache
def codec():
    process = subprocess.Popen(["node", ROOT / "tests/support/otlp.mjs"], text=True,
                               stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(process.communicate)
    return process


def ask_codec(**task):
    print(json.dumps(task), file=codec().stdin, flush=True)
    answer = json.loads(codec().stdout.readline())
    assert "error" not in answer, answer["error"]
    return answer["value"]


def decode(body):
    return ask_codec(decode=base64.b64encode(body).decode())


def encode_response(response):
    return base64.b64decode(ask_codec(encode=response))


def attributes_of(message):
    found = {}
    for attribute in message["attributes"]:
        (kind, value), = attribute["value"].items()
        assert attribute["key"] not in found, attribute
        found[attribute["key"]] = int(value) if kind == "intValue" else value
    return found


class Span:
    def __init__(self, message):
        self.message, self.name, self.attributes = message, message["name"], attributes_of(message)
        self.trace_id, self.id, self.parent_id = (
            base64.b64decode(message.get(key, "")).hex()
            for key in ("traceId", "spanId", "parentSpanId"))
        self.start, self.end = int(message["startTimeUnixNano"]), int(message["endTimeUnixNano"])
        self.findings = [attributes_of(event) for event in message["events"]]
        self.outcome = self.attributes["agui.outcome"]
        self.error = self.attributes.get("error.type")
        has_failed = message.get("status", {}).get("code") == "STATUS_CODE_ERROR"
        assert has_failed == bool(self.error), message
        times = [self.start, *(int(event["timeUnixNano"]) for event in message["events"]), self.end]
        assert times == sorted(times), message


class Collector:
    """Gives `answers`, each a status, headers and a body, and after them 200."""

    def __init__(self, test, *answers, tls=None):
        self.requests, self.accepted, self.answers = [], [], list(answers)
        collector = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                status, headers, answer = (collector.answers or [(200, {}, b"")]).pop(0)
                collector.requests.append((self.path, self.headers, body))
                if status == 200:
                    is_packed = self.headers["Content-Encoding"] == "gzip"
                    collector.accepted.append(gzip.decompress(body) if is_packed else body)
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(answer)}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer)

            def handle(self):
                with contextlib.suppress(ConnectionResetError):
                    super().handle()

            def log_message(self, *arguments):
                pass

        server = test.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        test.addCleanup(server.shutdown)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"

    def resources(self):
        return [resource for body in self.accepted for resource in decode(body)["resourceSpans"]]

    def spans(self):
        return [Span(span) for resource in self.resources()
                for scope in resource["scopeSpans"] for span in scope["spans"]]


class TracesTest(ProxyTest):
    def start_traced(self, *flags, answers=(), **options):
        self.collector = Collector(self, *answers)
        self.start("--otlp-endpoint", self.collector.url, *flags, **options)

    def final_spans(self):
        """Checks that each lies within its parent."""
        self.proxy.stop()
        spans = self.collector.spans()
        by_id = {span.id: span for span in spans}
        self.assertEqual(len(by_id), len(spans))
        for span in spans:
            span.parent = by_id.get(span.parent_id)
            self.assertEqual(span.parent is None, span.message["kind"] == "SPAN_KIND_CLIENT")
            if span.parent:
                self.assertEqual(span.trace_id, span.parent.trace_id)
                self.assertTrue(span.parent.start <= span.start and span.end <= span.parent.end,
                                (span.message, span.parent.message))
        return spans

    def runs_by_request(self):
        runs = [span for span in self.final_spans() if not span.parent]
        by_request = {run.attributes["agui.request.id"]: run for run in runs}
        self.assertEqual(len(by_request), len(runs))
        return by_request

    def tallies(self):
        return {name.partition('"')[2].rstrip('"}') or "exported": value
                for name, value in self.proxy.metrics().items()
                if name.startswith("agui_spans_") and value}

    def wait_for_tallies(self, total):
        wait_until(lambda: sum(self.tallies().values()) >= total, "the spans to be counted")
        return self.tallies()
