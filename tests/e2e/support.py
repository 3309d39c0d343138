"""Runs the proxy between raw sockets that a test drives from both ends, all on loopback.

A test plays the client and the agent in turn, so it waits for bytes and never for the clock.
"""
import contextlib
import functools
import http.client
import json
import os
import re
import signal
import socket
import ssl
import struct
import subprocess
import tempfile
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BINARY = os.environ["AGUI_TEST_BINARY"]
ROOT = Path(__file__).resolve().parents[2]
LIBRARIES = os.environ.get("AGUI_TEST_LIBRARIES")  # a folder of them, in place of the system's
PATIENCE = 60  # seconds; only there to end a hang

RUN_INPUT = {"threadId": "t1", "runId": "r1", "messages": [], "tools": [], "context": [],
             "state": {}, "forwardedProps": {}}
STARTED = {"type": "RUN_STARTED", "threadId": "t1", "runId": "r1"}
FINISHED = {"type": "RUN_FINISHED", "threadId": "t1", "runId": "r1"}
STRAY = {"type": "TEXT_MESSAGE_CONTENT", "messageId": "never-started", "delta": "x"}
STRAY_RULE = "AGUI101"
STREAM_HEAD = (b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
               b"Transfer-Encoding: chunked\r\n\r\n")
EMPTY_OK = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
LAST_CHUNK = b"0\r\n\r\n"


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def sse(*events):
    return b"".join(b"data: %s\n\n" % json.dumps(event).encode() for event in events)


def request(method="GET", target="/", headers=(), body=None, version="HTTP/1.1"):
    lines = [f"{method} {target} {version}", "Host: app.test", *headers]
    if body is not None:
        lines.append(f"Content-Length: {len(body)}")
    return "\r\n".join([*lines, "", ""]).encode("latin-1") + (body or b"")


def run_request(request_id="run", target="/agent", run_input=RUN_INPUT):
    headers = ["Content-Type: application/json", "Accept: text/event-stream",
               f"X-Request-Id: {request_id}"]
    return request("POST", target, headers, json.dumps(run_input).encode())


def environment(**extra):
    """The test's environment without settings that the developer may have exported."""
    settings = ("AGUI_PROXY_", "NO_COLOR", "OTEL_")
    kept = {k: v for k, v in os.environ.items() if not k.startswith(settings)}
    return {**kept, **({"LD_LIBRARY_PATH": LIBRARIES} if LIBRARIES else {}), **extra}


@functools.cache
def scratch_folder():
    return tempfile.TemporaryDirectory()


@functools.cache
def identity(name="IP:127.0.0.1", serial=0):
    """The files of a self-signed certificate and of its key."""
    folder = Path(tempfile.mkdtemp(dir=scratch_folder().name))
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-subj", f"/CN=agent{serial}",
                    "-addext", f"subjectAltName={name}", "-keyout", key, "-out", certificate],
                   check=True, capture_output=True)
    return str(certificate), str(key)


def tls_context(files):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*files)
    return context


def wait_until(condition, what, seconds=PATIENCE):
    """For state that can only be polled. Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.01)
    return value


class Aborted(Exception):
    """A message broke off before its framing said that it had ended."""


class Head:
    def __init__(self, line, fields):
        self.line, self.fields = line, fields

    @property
    def status(self):
        return int(self.line.split()[1])

    def all(self, name):
        return [value for key, value in self.fields if key.lower() == name.lower()]

    def get(self, name):
        return next(iter(self.all(name)), None)


class Peer:
    """One end of an HTTP/1 connection."""

    def __init__(self, sock):
        sock.settimeout(PATIENCE)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket, self.stream = sock, sock.makefile("rb")

    def send(self, data):
        self.socket.sendall(data)

    def send_until_blocked(self, data, limit):
        """Repeats `data` until the other side takes none for a while. Returns the bytes sent."""
        self.socket.settimeout(0.5)
        sent = 0
        with contextlib.suppress(TimeoutError):
            while sent < limit:
                sent += self.socket.send(data[sent % len(data):])
        self.socket.settimeout(PATIENCE)
        return sent

    def read(self, size):
        data = self.stream.read(size)
        if len(data) < size:
            raise Aborted
        return data

    def read_line(self):
        line = self.stream.readline()
        if not line.endswith(b"\r\n"):
            raise Aborted
        return line[:-2].decode("latin-1")

    def read_head(self):
        line, fields = self.read_line(), []
        while field := self.read_line():
            name, _, value = field.partition(":")
            fields.append((name, value.strip(" \t")))
        return Head(line, fields)

    def read_chunk(self):
        """Empty at the end of the body."""
        data = self.read(int(self.read_line(), 16))
        assert self.read_line() == ""
        return data

    def read_chunked(self, size):
        """Reads chunks until they add up to `size`."""
        data = bytearray()
        while len(data) < size and (piece := self.read_chunk()):
            data += piece
        return bytes(data)

    def pieces(self, head):
        if head.get("Transfer-Encoding") == "chunked":
            yield from iter(self.read_chunk, b"")
            return
        left = int(head.get("Content-Length") or 0)
        while left:
            piece = self.read(min(left, 1 << 20))
            left -= len(piece)
            yield piece

    def read_message(self):
        head = self.read_head()
        return head, b"".join(self.pieces(head))

    def is_closed(self):
        """Waits for the next byte or the end."""
        try:
            return self.stream.read(1) == b""
        except (ConnectionError, ssl.SSLEOFError):
            return True

    def close(self):
        self.stream.close()
        self.socket.close()

    def reset(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close()


class Agent:
    def __init__(self, test, host="127.0.0.1", tls=None, port=0):
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.test, self.tls = test, tls
        self.listener = test.enterContext(socket.create_server((host, port), family=family))
        self.listener.settimeout(PATIENCE)
        self.port = self.listener.getsockname()[1]
        name = f"[{host}]" if ":" in host else host
        self.url = f"{'https' if tls else 'http'}://{name}:{self.port}"

    def accept(self):
        sock = self.listener.accept()[0]
        sock.settimeout(PATIENCE)
        peer = Peer(self.tls.wrap_socket(sock, server_side=True) if self.tls else sock)
        self.test.addCleanup(peer.close)
        return peer


def without_loader_remarks(errors):
    """The loader remarks that another build of libcurl lacks Debian's symbol versions."""
    return re.sub(r".*: no version information .*\n", "", errors)


class Proxy:
    """`agui-proxy serve` on ports of its own choosing. It must exit with 0 and say nothing on
    standard error, which is how a sanitizer's report fails the test."""

    def __init__(self, test, *flags, env=None, read_log=True, binary=BINARY, **popen):
        self.test, self.lines, self.log_changed = test, [], threading.Condition()
        self.expected_status, self.expected_errors = 0, ""
        self.errors = test.enterContext(tempfile.TemporaryFile())
        self.process = subprocess.Popen(
            [binary, "serve", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", *flags],
            stdout=subprocess.PIPE, stderr=self.errors, env=environment(**(env or {})), **popen)
        self.reader = threading.Thread(target=self._read_log, daemon=True)
        test.addCleanup(self.stop)
        self.startup = json.loads(self.process.stdout.readline())
        self.address, self.admin_address = (
            (host.strip("[]"), int(port))
            for host, port in (self.startup[key].rsplit(":", 1) for key in ("listen", "admin")))
        if read_log:
            self.reader.start()

    def _read_log(self):
        for line in self.process.stdout:
            with self.log_changed:
                self.lines.append(json.loads(line))
                self.log_changed.notify_all()

    def connect(self, data=b""):
        peer = Peer(socket.create_connection(self.address, PATIENCE))
        self.test.addCleanup(peer.close)
        peer.send(data)
        return peer

    def logged(self, kind, **fields):
        wanted = {"kind": kind, **fields}
        return [line for line in self.lines if all(line.get(k) == v for k, v in wanted.items())]

    def wait_for(self, kind, **fields):
        with self.log_changed:
            found = self.log_changed.wait_for(lambda: self.logged(kind, **fields), PATIENCE)
        assert found, f"no {kind} line with {fields} in {self.lines[-20:]}"
        return found[0]

    def admin(self, path, method="GET"):
        connection = http.client.HTTPConnection(*self.admin_address, timeout=PATIENCE)
        with contextlib.closing(connection):
            connection.request(method, path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def metrics(self):
        """Each series, as written with its labels, and its value."""
        lines = [line for line in self.admin("/metrics")[1].splitlines() if line[0] != "#"]
        return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines)}

    def processor_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def wait_for_exit(self):
        try:
            status = self.process.wait(PATIENCE)
        finally:
            self.process.kill()
        if self.reader.is_alive():
            self.reader.join()
        self.process.stdout.close()
        self.errors.seek(0)
        errors = without_loader_remarks(self.errors.read().decode())
        expected = (self.expected_status, self.expected_errors)
        assert (status, errors) == expected, f"the proxy exited with {status}:\n{errors}"

    def stop(self):
        """Two signals end open streams at once."""
        self.process.send_signal(signal.SIGTERM)
        self.process.send_signal(signal.SIGINT)
        self.wait_for_exit()


class ProxyTest(unittest.TestCase):
    uses_tls = False  # a subclass that sets it runs the same tests with an https agent

    def start(self, *flags, agent=None, **options):
        if self.uses_tls:
            flags = ("--upstream-ca", identity()[0], *flags)
        self.agent = agent or Agent(self, tls=tls_context(identity()) if self.uses_tls else None)
        self.proxy = Proxy(self, "--upstream", self.agent.url, *flags, **options)

    def folder(self):
        return Path(self.enterContext(tempfile.TemporaryDirectory()))

    def in_background(self, function, *arguments):
        pool = ThreadPoolExecutor(1)
        self.addCleanup(pool.shutdown, wait=False)
        return pool.submit(function, *arguments)

    def forward(self, data):
        """Sends a request. Returns both ends, and its head and body as the agent got them."""
        client = self.proxy.connect()
        # A large request does not fit into the sockets before the agent reads.
        with ThreadPoolExecutor(1) as pool:
            sending = pool.submit(client.send, data)
            agent = self.agent.accept()
            message = agent.read_message()
            sending.result()
        return client, agent, *message

    def open_stream(self, data=None):
        """Returns the client's and the agent's end of a stream whose head has passed."""
        client, agent, _, _ = self.forward(data or run_request())
        agent.send(STREAM_HEAD)
        self.assertEqual(client.read_head().status, 200)
        return client, agent

    def pass_piece(self, client, agent, data):
        agent.send(chunk(data))
        self.assertEqual(client.read_chunked(len(data)), data)

    def end_stream(self, client, agent):
        agent.send(LAST_CHUNK)
        self.assertEqual(client.read_chunk(), b"")

    def play(self, *events, request_id="run", **request_options):
        """A whole exchange, which the log has yet to show."""
        client, agent = self.open_stream(run_request(request_id, **request_options))
        self.pass_piece(client, agent, sse(*events))
        self.end_stream(client, agent)
        client.close()
        agent.close()

    def assert_still_serves(self):
        client, agent, head, _ = self.forward(request("POST", "/alive", body=b""))
        self.assertEqual(head.line, "POST /alive HTTP/1.1")
        agent.send(EMPTY_OK)
        self.assertEqual(client.read_head().status, 200)
        client.close()
