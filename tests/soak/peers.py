"""The soak's client and agent. Each plays its side of a plan, and checks what the other sent."""
import contextlib
import random
import socket
import ssl
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

from plans import KIB, Cut, split
from support import PATIENCE, Aborted, Peer

BROKE_OFF = (Aborted, ConnectionError, ssl.SSLEOFError, ssl.SSLZeroReturnError)


def narrow_socket():
    """Loopback's own buffers hold megabytes, so the proxy would never meet a slow reader."""
    sock = socket.socket()
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1400)
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 32 * KIB)
    return sock


def send_in_pieces(peer, dice, data):
    for piece in split(dice, data):
        peer.send(piece)
        if dice.random() < 0.1:
            time.sleep(0.001)


def arrivals(peer, size):
    """Yields `size` bytes as they come, or with None all up to the close."""
    while size != 0:
        piece = peer.stream.read1(min(size or 64 * KIB, 64 * KIB))
        if not piece and size:
            raise Aborted
        if not piece:
            return
        size = size and size - len(piece)
        yield piece


def body_pieces(peer, head, unframed_size):
    if head.get("Transfer-Encoding") != "chunked":
        length = head.get("Content-Length")
        yield from arrivals(peer, int(length) if length else unframed_size)
        return
    while size := int(peer.read_line(), 16):
        yield from arrivals(peer, size)
        assert peer.read_line() == "", "a chunk is longer than it says"
    assert peer.read_line() == "", "bytes follow the last chunk"


def receive(pieces, message, enough=None):
    """Compares each piece with `message`. Returns how many bytes came, and whether they ended
    properly. It stops early once it has `enough`."""
    size, pauses = 0, 4 * message.is_read_slowly
    with contextlib.suppress(*BROKE_OFF):
        while enough is None or size < enough:
            if pauses:
                pauses -= 1
                time.sleep(0.01)
            piece = next(pieces, None)
            if piece is None:
                assert size == len(message.body), f"a body cut at {size} bytes looks whole"
                return size, True
            assert message.body.startswith(piece, size), f"a body differs after {size} bytes"
            size += len(piece)
    return size, False


def leave(peer, plan):
    (peer.reset if plan.resets else peer.close)()


class Meeting:
    """One exchange, as its two sides share it."""

    def __init__(self, plan):
        self.plan = plan
        self.has_reached_agent = threading.Event()
        self.agent_verdict = Future()


class Agent:
    def __init__(self, test, fail, tls=None):
        self.fail, self.tls, self.meetings, self.connections = fail, tls, {}, set()
        self.listener = narrow_socket()
        self.listener.bind(("127.0.0.1", 0))
        self.listener.listen(256)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.listener.getsockname()[1]}"
        self.threads = ThreadPoolExecutor(256)
        self.threads.submit(self.accept_all)
        test.addCleanup(self.stop)

    def stop(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.threads.shutdown()
        self.listener.close()

    def accept_all(self):
        while True:
            sock = self.listener.accept()[0]
            if self.tls:  # the first read does the handshake
                sock = self.tls.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
            peer = Peer(sock)
            self.connections.add(peer)
            self.threads.submit(self.serve, peer)

    def serve(self, peer):
        try:
            while self.serve_one(peer):
                pass
        except Exception as error:
            self.fail(f"the agent: {error!r}")
        finally:
            peer.close()
            self.connections.remove(peer)

    def serve_one(self, peer):
        """Returns whether the connection stays open."""
        peer.socket.settimeout(None)  # it may rest in the proxy's pool for as long as it likes
        try:
            head = peer.read_head()
        except BROKE_OFF:
            return False
        peer.socket.settimeout(PATIENCE)
        meeting = self.meetings[int(head.get("X-Request-Id"))]
        plan = meeting.plan
        if meeting.has_reached_agent.is_set():
            may_repeat = plan.kind == "download" and plan.cut == Cut.AGENT_IN_HEAD
            assert may_repeat, f"{plan} came twice"
            return leave(peer, plan)
        meeting.has_reached_agent.set()
        try:
            assert head.line.split()[:2] == plan.request.lines[0].split()[:2], head.line
            stays_open = self.answer(peer, head, plan)
        except Exception as error:
            meeting.agent_verdict.set_exception(error)
            return False
        meeting.agent_verdict.set_result(None)
        return stays_open

    def answer(self, peer, head, plan):
        dice, response = random.Random(plan.seed), plan.response
        is_tunnel = plan.kind == "tunnel"
        unsent_head = response.head()
        if plan.is_early or is_tunnel:
            with contextlib.suppress(*BROKE_OFF):  # the client may have left by now
                send_in_pieces(peer, dice, unsent_head)
            unsent_head = b""
        upload = body_pieces(peer, head, len(plan.request.body) if is_tunnel else 0)
        if plan.cut == Cut.AGENT_IN_UPLOAD:
            receive(upload, plan.request, plan.cut_at)
            return leave(peer, plan)
        size, is_whole = receive(upload, plan.request)
        if plan.cut == Cut.CLIENT_IN_UPLOAD:
            assert size <= plan.cut_at and not is_whole, f"{size} bytes of a cut upload came"
            return False
        if not is_whole:
            may_have_left = plan.is_early and plan.cut == Cut.CLIENT_IN_RESPONSE
            assert may_have_left, f"the upload broke off after {size} bytes"
            return False

        if plan.cut == Cut.NONE:
            send_in_pieces(peer, dice, unsent_head + response.wire(dice))
            return response.framing != "close"
        if plan.cut == Cut.AGENT_IN_HEAD:
            send_in_pieces(peer, dice, unsent_head[:plan.cut_at])
            return leave(peer, plan)
        if plan.cut == Cut.AGENT_IN_BODY:
            send_in_pieces(peer, dice, unsent_head + response.wire(dice, plan.cut_at))
            return leave(peer, plan)
        with contextlib.suppress(*BROKE_OFF):
            send_in_pieces(peer, dice, unsent_head + response.wire(dice, len(response.body) - 1))
        assert peer.is_closed(), "the client left, and the agent got more bytes"
        return False


class Client:
    """It keeps its connection for as long as the proxy and the plans allow."""

    def __init__(self, address, plain_agent, tls_agent):
        self.address, self.agents, self.peer = address, (plain_agent, tls_agent), None

    def close(self):
        if self.peer:
            self.peer.close()
        self.peer = None

    def play(self, plan):
        meetings = self.agents[plan.uses_tls].meetings
        meeting = meetings[plan.number] = Meeting(plan)
        if not self.peer:
            sock = narrow_socket()
            sock.connect(self.address)
            self.peer = Peer(sock)
        try:
            stays_open = self.ask(meeting)
        except Exception:
            if meeting.agent_verdict.done():
                meeting.agent_verdict.result()  # it would be the cause
            raise
        if not stays_open:
            self.close()
        meeting.agent_verdict.result(PATIENCE)
        del meetings[plan.number]

    def ask(self, meeting):
        """Returns whether the connection stays open."""
        peer, plan = self.peer, meeting.plan
        dice, request = random.Random(plan.seed + 1), plan.request
        if plan.cut == Cut.CLIENT_IN_UPLOAD:
            send_in_pieces(peer, dice, request.head() + request.wire(dice, plan.cut_at))
            assert meeting.has_reached_agent.wait(PATIENCE), "the agent was not asked"
            return leave(peer, plan)
        if plan.kind == "tunnel":
            send_in_pieces(peer, dice, request.head())
            head = peer.read_head()
            send_in_pieces(peer, dice, request.body)
        else:
            send_in_pieces(peer, dice, request.head() + request.wire(dice))
            head = peer.read_head()
        may_reuse = request.lines[0].endswith("1.1") and head.get("Connection") is None
        body = body_pieces(peer, head, None)
        if plan.cut in (Cut.AGENT_IN_UPLOAD, Cut.AGENT_IN_HEAD):
            assert head.status == 502, head.line
            assert b"".join(body).startswith(b"agui-proxy: ")
            return may_reuse
        assert head.line == plan.response.lines[0], f"{head.line}: {b''.join(body)[:200]}"

        if plan.cut == Cut.CLIENT_IN_RESPONSE:
            size, _ = receive(body, plan.response, plan.cut_at)
            assert size >= plan.cut_at, f"the response broke off after {size} bytes"
            return leave(peer, plan)
        size, is_whole = receive(body, plan.response)
        if plan.cut == Cut.NONE:
            assert is_whole, f"the response broke off after {size} bytes"
            return may_reuse
        # A reset, the agent's or the one that tells an HTTP/1.0 client, drops what was unsent.
        is_lossy = plan.resets or request.lines[0].endswith("1.0")
        assert size == plan.cut_at or is_lossy and size < plan.cut_at, f"{size} bytes came"
        return False
