"""The routes of a recorded exchange: its capture, conversation, events and request."""
import gzip
import json
import socket
import struct
import subprocess
import unittest

from live_support import TEXT_END, TEXT_START, LiveTest, chat, delta
from support import (BINARY, FINISHED, LAST_CHUNK, PATIENCE, RUN_INPUT, STARTED, STRAY, STREAM_HEAD,
                     Peer, environment, request, run_request, sse, wait_until)

ROUTES = ["capture", "conversation", "surfaces", "events", "request"]
QUESTION = {"id": "u1", "role": "user", "content": "Card 4111?"}
ASKED = {**RUN_INPUT, "messages": [QUESTION], "state": {"n": 0}}
EVENTS = [STARTED, TEXT_START, delta("It "), delta("is "), delta("\u00e9\u2028"), TEXT_END,
          {"type": "TOOL_CALL_CHUNK", "toolCallId": "c1", "toolCallName": "pay", "delta": '{"a"'},
          {"type": "TOOL_CALL_CHUNK", "delta": ":1}"},
          {"type": "STATE_DELTA", "delta": [{"op": "replace", "path": "/n", "value": 1}]},
          {"type": "MESSAGES_SNAPSHOT", "messages": [QUESTION]}, FINISHED]


def field(number, value):
    value = value.encode() if isinstance(value, str) else value
    return bytes([number << 3 | 2, len(value)]) + value


def frames(*payloads):
    return b"".join(struct.pack(">I", len(payload)) + payload for payload in payloads)


class RecordedTest(LiveTest):
    def start(self, *flags):
        super().start("--record", "all", *flags)

    def record(self, *pieces, head=STREAM_HEAD, asked=None, name="run"):
        """Returns the exchange's id. Each piece is a read of its own."""
        client, agent, _, _ = self.forward(asked or run_request(name, run_input=ASKED))
        agent.send(head)
        client.read_head()
        for piece in pieces:
            self.pass_piece(client, agent, piece)
        agent.send(LAST_CHUNK)
        self.proxy.wait_for("exchange", requestId=name)
        client.close()
        agent.close()
        return self.exchange(name)["id"]

    def text(self, route, number, query=""):
        status, _, body = self.ask(f"/live/{route}?id={number}{query}")
        self.assertEqual(status, 200, body)
        return body

    def error(self, route, number, query=""):
        status, _, body = self.ask(f"/live/{route}?id={number}{query}")
        return status, json.loads(body)["error"]

    def command(self, *arguments, stdin):
        return subprocess.run([BINARY, *arguments], input=stdin.encode(), env=environment(),
                              capture_output=True, check=True, timeout=PATIENCE).stdout.decode()


class Conversation(RecordedTest):
    def test_it_is_what_show_prints_for_the_capture(self):
        self.start("--capture-max-bytes", "8192")
        many = [sse(delta("x" * 500))] * 30
        for name, pieces in {"whole": [sse(*EVENTS)], "broken": [sse(*chat(delta(), STRAY))],
                             "cut": [sse(STARTED, TEXT_START), *many]}.items():
            with self.subTest(name):
                number = self.record(*pieces, name=name)
                shown = self.command("show", "--json", "-", stdin=self.text("capture", number))
                self.assertEqual(self.text("conversation", number), shown)
                self.assertIn("4111", shown)
        self.assertTrue(self.get("request", id=number)["response"]["cut"])
        self.assertRegex(self.error("conversation", number, "&event=31")[1], "no event 31.*cut")

    def test_after_an_event_it_is_that_of_the_stream_up_to_there(self):
        self.start()
        asked = self.folder() / "request.json"
        asked.write_text(json.dumps(ASKED))
        expected = [{"messages": [QUESTION], "state": {"n": 0}}] + [
            json.loads(self.command("show", "--json", "--request", asked, "-",
                                    stdin=sse(*EVENTS[:count]).decode()))
            for count in range(1, len(EVENTS) + 1)]
        self.assertEqual(expected[4]["messages"][1]["content"], "It is ")
        stream, zipped = sse(*EVENTS), STREAM_HEAD[:-2] + b"Content-Encoding: gzip\r\n\r\n"
        for name, head, pieces in [
                ("at-once", STREAM_HEAD, [stream]), ("unended", STREAM_HEAD, [stream[:-1]]),
                ("split", STREAM_HEAD, [stream[at:at + 37] for at in range(0, len(stream), 37)]),
                ("gzip", zipped, [gzip.compress(stream)])]:
            with self.subTest(name):
                number = self.record(*pieces, head=head, name=name)
                self.assertEqual([self.get("conversation", id=number, event=event)
                                  for event in range(-1, len(EVENTS))], expected)
                listed = self.get("events", id=number)["events"]
                self.assertEqual([event["text"] for event in listed], list(map(json.dumps, EVENTS)))

    def test_protobuf_is_shown_as_json(self):
        self.start()
        head = STREAM_HEAD.replace(b"text/event-stream", b"application/vnd.ag-ui.event+proto")

        def event(number, kind, *texts):
            members = (field(2 + place, text) for place, text in enumerate(texts))
            return field(number, field(1, bytes([8, kind])) + b"".join(members))

        number = self.record(frames(event(12, 11, "t1", "r1"), event(1, 0, "m1", "assistant"),
                                    event(2, 1, "m1", "one "), event(2, 1, "m1", "two"),
                                    b"\xff\xff"), head=head)
        self.assertEqual([self.get("conversation", id=number, event=event)["messages"][1]["content"]
                          for event in (1, 2, 3)], ["", "one ", "one two"])
        *_, last, undecoded = self.get("events", id=number)["events"]
        self.assertEqual(json.loads(last["text"]), delta("two"))
        self.assertEqual((undecoded["type"], undecoded.get("text")), ("unknown", None))

    def test_a_limit_that_loses_it_is_named_and_spares_what_came_before(self):
        self.start("--max-event-bytes", "200")
        number = self.record(sse(*chat(delta("a"), delta("b" * 300))))
        status, error = self.error("conversation", number)
        self.assertEqual(status, 422)
        self.assertIn("max-event-bytes", error)
        before = self.get("conversation", id=number, event=2)
        self.assertEqual(before["messages"][1]["content"], "a")
        large = self.get("events", id=number)["events"][3]
        self.assertEqual(json.loads(large["text"]), delta("b" * 300))


class Parts(RecordedTest):
    def test_the_capture_is_a_download_under_a_name_of_our_own(self):
        self.start()
        number = self.record(sse(*EVENTS), name='a"b')
        _, headers, body = self.ask(f"/live/capture?id=00{number}")
        self.assertEqual(headers["Content-Disposition"],
                         f'attachment; filename="capture-{number}.json"')
        self.assertEqual(json.loads(body)["exchange"]["requestId"], 'a"b')

    def test_a_redacted_one_is_what_the_command_writes(self):
        self.start()
        number = self.record(sse(*EVENTS))
        _, headers, body = self.ask(f"/live/capture?id={number}&redact=true")
        self.assertEqual(body, self.command("redact", "-", stdin=self.text("capture", number)))
        self.assertIn(f"capture-{number}-redacted.json", headers["Content-Disposition"])
        self.assertNotIn("Card", body)

    def test_events_come_in_pages(self):
        self.start()
        number = self.record(sse(*chat(*[delta()] * 300)))
        for query, indexes in [({}, range(200)), ({"from": 290, "count": 5}, range(290, 295)),
                               ({"from": 300}, range(300, 304)), ({"from": 9 ** 30}, []),
                               ({"count": 0}, []), ({"count": 9 ** 30}, range(304))]:
            page = self.get("events", id=number, **query)
            self.assertEqual(([event["index"] for event in page["events"]], page["total"]),
                             (list(indexes), 304))
        for band in self.exchange()["bands"]:
            event = page["events"][band["index"]]
            self.assertEqual((event["type"], event["atMs"]), (band["type"], band["firstMs"]))

    def test_a_page_of_large_events_is_shorter(self):
        self.start()
        number = self.record(gzip.compress(sse(*chat(*[delta("x" * 1_500_000)] * 5)), 1),
                             head=STREAM_HEAD[:-2] + b"Content-Encoding: gzip\r\n\r\n")
        page = self.get("events", id=number)
        self.assertEqual((len(page["events"]), page["total"]), (5, 9))
        self.assertEqual(json.loads(page["events"][4]["text"]), delta("x" * 1_500_000))

    def test_the_request_has_its_body_and_no_credentials(self):
        self.start()
        headers = ["Content-Type: application/json", "Content-Encoding: gzip", "X-Request-Id: run",
                   "Authorization: Bearer SECRET"]
        number = self.record(sse(*EVENTS), asked=request(
            "POST", "/agent?key=SECRET", headers, gzip.compress(json.dumps(ASKED).encode())))
        both = self.get("request", id=number)
        self.assertEqual([both["request"][key] for key in ("method", "path", "body", "cut")],
                         ["POST", "/agent", json.dumps(ASKED), False])
        self.assertEqual((both["response"]["status"], both["response"].get("body")), (200, None))
        self.assertEqual(both["response"]["headers"]["content-type"], "text/event-stream")
        self.assertNotIn("SECRET", json.dumps(both))

    def test_an_error_page_is_shown_as_far_as_it_decodes(self):
        self.start()
        head = (b"HTTP/1.1 500 Oops\r\nContent-Type: text/plain\r\nContent-Encoding: gzip\r\n"
                b"Transfer-Encoding: chunked\r\n\r\n")
        damaged = gzip.compress(b"No credit")[:-8] + b"\0" * 8
        for name, body, expected in [("zipped", gzip.compress(b"No \xff"), ("No \ufffd", False)),
                                     ("mislabelled", b"No credit", ("No credit", False)),
                                     ("damaged", damaged, ("No credit", True))]:
            number = self.record(body, head=head, name=name)
            response = self.get("request", id=number)["response"]
            self.assertEqual((response["body"], response["cut"]), expected)

    def test_a_run_that_reached_no_agent_still_has_its_question(self):
        self.start()
        self.forward(run_request(run_input=ASKED))[1].close()
        self.proxy.wait_for("exchange")
        number = self.exchange()["id"]
        self.assertIsNone(self.get("request", id=number)["response"])
        self.assertEqual(self.get("events", id=number), {"events": [], "total": 0})
        for query in ({}, {"event": -1}):
            self.assertEqual(self.get("conversation", id=number, **query)["messages"], [QUESTION])


class Refusals(RecordedTest):
    def test_bad_queries(self):
        self.start()
        number = self.record(sse(STARTED, FINISHED))
        for route, query in [("conversation", "event=-2"), ("conversation", "event=1.5"),
                             ("conversation", "event=2"), ("conversation", "event=" + "9" * 30),
                             ("surfaces", "event=-2"), ("surfaces", "event=2"),
                             ("events", "from=-1"), ("events", "count=many"),
                             ("capture", "redact=1")]:
            self.assertEqual(self.error(route, number, f"&{query}")[0], 400, query)
        for route in ROUTES:
            self.assertEqual([self.error(route, bad)[0] for bad in ("", "-1", "x")], [400] * 3)

    def test_unknown_unrecorded_and_open_exchanges_are_told_apart(self):
        self.start("--record", "problems")
        healthy = self.record(sse(*chat(delta())))
        self.open_stream(run_request("open"))
        for route in ROUTES:
            for number, words in [(1, "not in the history"), (healthy, "was not recorded"),
                                  (self.exchange("open")["id"], "still open")]:
                status, error = self.error(route, number)
                self.assertEqual(status, 404)
                self.assertIn(words, error)

    def test_an_earlier_runs_recordings_need_the_token_beyond_loopback(self):
        history = "--history", str(self.folder() / "history.db")
        token = self.folder() / "token"
        token.write_text("s3cret\n")
        self.start(*history)
        number = self.record(sse(*EVENTS))
        paths = [f"/live/{route}?id={number}" for route in ROUTES]
        for flags, expected in [(["--admin", "0.0.0.0:0"], 403), ([], 200),
                                (["--admin", "0.0.0.0:0", "--admin-token-file", token], 200)]:
            self.proxy.stop()
            self.start(*history, "--record", "off", *flags)
            self.assertEqual({self.ask(path, Authorization="Bearer s3cret")[0] for path in paths},
                             {expected})


class Load(RecordedTest):
    def send(self, path):
        sock = self.enterContext(socket.socket())
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        sock.connect(self.proxy.admin_address)
        peer = Peer(sock)
        self.addCleanup(peer.close)
        peer.send(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        return peer

    def test_probes_pass_queries_that_wait_and_a_stop_answers_them(self):
        self.start()
        zipped = gzip.compress(sse(STARTED, TEXT_START) + sse(delta()) * 700_000, 1)
        number = self.record(*(zipped[at:at + 4096] for at in range(0, len(zipped), 4096)),
                             head=STREAM_HEAD[:-2] + b"Content-Encoding: gzip\r\n\r\n")
        path = f"/live/events?id={number}&count=0"
        peers = [self.send(path) for _ in range(60)]
        for probe in ("/healthz", "/readyz", "/metrics"):
            self.assertEqual(self.ask(probe)[0], 200)
        self.proxy.stop()
        statuses = [peer.read_head().status for peer in peers]
        # Had the probes waited for their turn, every query would have been replayed by then.
        self.assertLessEqual(set(statuses), {200, 503})
        self.assertGreater(statuses.count(503), 4)

    def test_slow_readers_hold_a_bounded_amount(self):
        self.start()
        number = self.record(sse(STARTED, TEXT_START), *[sse(delta("x" * 50_000))] * 200)
        path = f"/live/capture?id={number}"
        readers = [self.send(path) for _ in range(8)]
        self.assertEqual(sorted(peer.read_head().status for peer in readers), [200] * 6 + [503] * 2)
        self.assertEqual(self.listed(), ["run"])
        for peer in readers:
            peer.reset()
        wait_until(lambda: self.ask(path)[0] == 200, "room for a large answer")


class Ids(LiveTest):
    @staticmethod
    def run_of(name):
        return [{**STARTED, "runId": name}, {**FINISHED, "runId": name}]

    def test_every_run_of_a_response_can_be_found(self):
        self.start()
        client, agent = self.open_stream()
        self.pass_piece(client, agent, sse(*self.run_of("old-1"), *self.run_of("old-2"),
                                           *self.run_of("old-1"), self.run_of("latest")[0]))
        wait_until(lambda: self.exchange().get("runId") == "latest", "the open run's id")
        self.end_stream(client, agent)
        self.proxy.wait_for("exchange")
        self.assertEqual(self.exchange()["earlierIds"], ["r1", "old-1", "old-2"])
        self.assertEqual([self.listed(thread=name) for name in ("old-2", "r1")], [["run"]] * 2)

    def test_an_ordinary_run_has_none_and_a_long_replay_a_bounded_number(self):
        self.start()
        self.ended(*chat(delta()), request_id="plain")
        self.ended(*(event for number in range(300) for event in self.run_of(f"n{number}")))
        self.assertEqual([len(self.exchange(name)["earlierIds"]) for name in ("plain", "run")],
                         [0, 200])


if __name__ == "__main__":
    unittest.main()
