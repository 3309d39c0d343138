"""`agui-proxy mock`, with captures, recordings and exports that the tests write."""
import gzip
import json
import select
import socket
import subprocess
import time
import unittest
import zlib

from mock_support import Mock, capture, run_input
from support import (BINARY, FINISHED, PATIENCE, STARTED, Aborted, ProxyTest, environment, request,
                     sse, wait_until)

THREAD, RUN = "3f2b8c1e-0000-4000-8000-00000000aaaa", "3f2b8c1e-0000-4000-8000-00000000bbbb"
LIVE = run_input("Hi", thread="live-thread", run="live-run")
PROTOBUF = {"content-type": "application/vnd.ag-ui.event+proto"}


def run_of(*events, thread="t1", run="r1"):
    ids = {"threadId": thread, "runId": run}
    return [{**STARTED, **ids}, *events, {**FINISHED, **ids}]


def said(text):
    return {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m1", "delta": text}


def events_in(body):
    return [json.loads(frame.removeprefix(b"data: ")) for frame in body.split(b"\n\n")[:-1]]


class MockTest(ProxyTest):
    def write(self, *texts):
        folder = self.folder()
        for number, text in enumerate(texts):
            data = text.encode() if isinstance(text, str) else text
            (folder / f"{number}.json").write_bytes(data)
        return sorted(folder.iterdir())

    def serve(self, *texts, **options):
        return Mock(self, *self.write(*texts), **options)


class Playing(MockTest):
    def test_the_status_headers_and_reads_are_the_recorded_ones(self):
        reads = [sse(STARTED), b": ping\r\n\r\ndata: {bro", b"ken \xff\n\n", sse(FINISHED)]
        headers = {"cache-control": "no-cache", "x-accel-buffering": "no", "via": "1.1 gateway",
                   "retry-after": "1\r\nX-Smuggled: 1"}
        mock = self.serve(capture(run_input("Hi"), *reads, status=201, headers=headers))
        client = mock.post(run_input("Hi"))
        head = client.read_head()
        self.assertEqual(list(client.pieces(head)), reads)
        self.assertEqual([head.status, *map(head.get, [*headers, "x-smuggled"])],
                         [201, "no-cache", "no", None, None, None])
        self.assertRegex(mock.next_line(), r"^POST /agent 201  \S+/0.json: the same conversation$")

    def test_pauses_follow_the_speed(self):
        slow = capture(run_input(), sse(STARTED), sse(FINISHED), gap_ms=50)
        mock = self.serve(slow, speed=0.5)
        started = time.monotonic()
        mock.ask(LIVE)
        self.assertGreaterEqual(time.monotonic() - started, 0.2)
        hours = capture(run_input(), sse(STARTED), sse(FINISHED), gap_ms=3_600_000)
        self.assertEqual(len(events_in(self.serve(hours).ask(LIVE)[1])), 2)

    def test_the_head_comes_before_a_pause_and_sigterm_ends_that(self):
        for has_length in (False, True):
            mock = self.serve(capture(run_input(), sse(STARTED), gap_ms=3_600_000,
                                      has_length=has_length), speed=1)
            client = mock.post(LIVE)
            self.assertEqual(client.read_head().status, 200)
            mock.stop()
            self.assertTrue(client.is_closed())

    def test_a_broken_or_cut_response_drops_the_connection(self):
        for options in [{"ending": "broken"}, {"ending": "broken", "has_length": True},
                        {"cut": True}]:
            with self.subTest(options):
                mock = self.serve(capture(run_input(), sse(STARTED), **options),
                                  warnings=".*only the start.*" if "cut" in options else "")
                with self.assertRaises(Aborted):
                    mock.ask(run_input())
                self.assertIn(sse(STARTED), mock.post(run_input()).stream.read())
                self.assertIn("the connection will drop", mock.next_line())

    def test_no_response_stays_none(self):
        mock = self.serve(capture(run_input(), status=None, ending="unreachable"))
        self.assertTrue(mock.post(LIVE).is_closed())
        self.assertIn("/agent no response", mock.next_line())

    def test_an_abandoned_run_stays_open_unless_it_had_finished(self):
        mock = self.serve(capture(run_input(), sse(STARTED), ending="abandoned"))
        client = mock.post(run_input())
        client.read_head()
        self.assertEqual(client.read_chunk(), sse(STARTED))
        self.assertEqual(select.select([client.socket], [], [], 0.1)[0], [])
        finished = self.serve(capture(run_input(), sse(*run_of()), ending="abandoned"))
        self.assertEqual(finished.ask(run_input())[1], sse(*run_of()))

    def test_an_error_keeps_its_status_and_gets_the_length_of_its_new_body(self):
        mock = self.serve(capture(run_input(), b'{"runId": "r1"}', status=422, has_length=True,
                                  headers={"content-type": "application/json",
                                           "content-length": "15"}))
        head, body = mock.ask(LIVE)
        self.assertEqual((head.status, head.all("Content-Length"), body),
                         (422, ["21"], b'{"runId": "live-run"}'))


class Forms(MockTest):
    def test_recordings_are_served_as_sse_to_every_request(self):
        events = run_of(said("Grüße"))
        lines = [json.dumps(event) for event in events]
        forms = {
            "JSONL": "\n".join(lines),
            "edited JSONL": "\ufeff\r\n" + "\r\n\r\n".join(lines) + "\r\n",
            "array": json.dumps(events, indent=2).replace("\n", "\r\n"),
            "SSE": b"\xef\xbb\xbf" + sse(*events),
            "response": b"HTTP/1.1 200 OK\ncontent-type: text/event-stream\n\n" + sse(*events),
            "DevTools": "\n".join(json.dumps(record) for record in [
                {"kind": "header", "schemaVersion": 1},
                *({"kind": "event", "connId": "c", "tMs": 5, "event": event} for event in events)]),
        }
        for name, text in forms.items():
            with self.subTest(name):
                mock = self.serve(text)
                for target in ["/agent", "/other", "/agent"]:
                    head, body = mock.ask(LIVE, target)
                    self.assertEqual(head.get("Content-Type"), "text/event-stream")
                    self.assertEqual(events_in(body),
                                     run_of(said("Grüße"), thread="live-thread", run="live-run"))

    def test_sse_with_crlf_keeps_that_fault_and_says_so(self):
        stream = sse(*run_of()).replace(b"\n", b"\r\n")
        mock = self.serve(stream, warnings="warning: .*restore LF\n")
        self.assertEqual(mock.ask(run_input())[1], stream)

    def test_a_har_export_serves_each_entry(self):
        def entry(method, question, status, text):
            return {"request": {"method": method, "url": "https://app.test/agent?key=1",
                                "postData": {"mimeType": "application/json",
                                             "text": json.dumps(run_input(question))}},
                    "response": {"status": status,
                                 "content": {"mimeType": "text/event-stream", "text": text}}}
        answer = sse(*run_of(said("Hello")))
        entries = [entry("POST", "Hi", 200, answer.decode()), entry("POST", "No", 503, "busy"),
                   entry("POST", "Lost", 200, "")]
        mock = self.serve(json.dumps({"log": {"entries": entries}}),
                          warnings="warning: .*entry 2: the export has no response body.*")
        head, body = mock.ask(run_input("No"))
        self.assertEqual((head.status, body), (503, b"busy"))
        self.assertIn("0.json, entry 1: the same conversation", mock.next_line())
        self.assertEqual(mock.ask(run_input("Hi"))[1], answer)
        with self.assertRaises(Aborted):
            mock.ask(run_input("Lost"))

    def test_exports_keep_their_pauses_and_a_break_that_chrome_saw(self):
        har = {"log": {"entries": [{
            "request": {"method": "POST", "url": "/agent"},
            "response": {"status": 200, "_error": "net::ERR_INCOMPLETE_CHUNKED_ENCODING",
                         "content": {"mimeType": "text/event-stream",
                                     "text": sse(STARTED, said("Hi")).decode()}},
            "_eventSourceMessages": [{"time": 1000.0}, {"time": 1000.3}]}]}}
        devtools = [{"kind": "event", "tMs": at, "event": event}
                    for at, event in [(50, STARTED), (350, said("Hi"))]]
        lines = "\n".join(map(json.dumps, devtools))
        for text, breaks in [(json.dumps(har), True), (lines, False)]:
            mock = self.serve(text, speed=1)
            started_at = time.monotonic()
            client = mock.post(run_input())
            client.read_head()
            self.assertEqual([events_in(client.read_chunk()) for _ in range(2)],
                             [[STARTED], [said("Hi")]])
            self.assertGreater(time.monotonic() - started_at, 0.29)
            self.assertEqual("the connection will drop" in mock.next_line(), breaks)

    def test_bad_input_is_named(self):
        good, empty, junk, short = self.write(sse(*run_of()), "\n", "junk", capture({})[:-9])
        taken = self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        for arguments, cause in [
                ([], "is required"), ([good, "--rule", "AGUI101"], "not both"),
                (["--rule", "AGUI999"], "names no rule"), ([good, "--speed", "-1"], "--speed"),
                ([good, "--speed", "nan"], "--speed"), ([good, empty], "1.json: "),
                ([junk], "no recording"), ([short], "cut short"), ([self.folder()], "no recording"),
                ([f"{good}.gone"], "No such file"), ([good], "cannot listen")]:
            with self.subTest(arguments):
                result = subprocess.run([BINARY, "mock", "--listen", f"127.0.0.1:{taken}",
                                         *arguments], text=True, capture_output=True,
                                        env=environment(), timeout=PATIENCE)
                self.assertEqual(result.returncode, 2)
                self.assertIn(cause, result.stderr)


def field(number, *parts):
    content = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    size = len(content)
    length = bytes([size]) if size < 128 else bytes([size % 128 + 128, size // 128])
    return bytes([number << 3 | 2]) + length + content


def protobuf_run(thread, run, message):
    """RUN_STARTED with ids in its metadata and its input, and then a cut frame."""
    metadata = field(4, field(1, field(1, "runId"), field(2, field(3, run))))
    started = field(12, field(1, b"\x08\x0b", metadata), field(2, thread), field(3, run),
                    field(5, field(5, field(1, message), field(2, "user"))))
    return len(started).to_bytes(4, "big") + started + b"\0\0\0\x09r1"


class Ids(MockTest):
    def test_short_ids_change_only_where_they_are_ids(self):
        def stream(thread, run):
            events = run_of(said("1 t1"), {"type": "STATE_SNAPSHOT", "snapshot": {"id": "1"}},
                            {"type": "RAW", "event": {"run_id": run, "step": "1"}},
                            thread=thread, run=run)
            return sse(*events, {**FINISHED, "threadId": thread, "runId": "11"})
        asked = run_input({"id": "1", "role": "user"}, run="1")
        mock = self.serve(capture(asked, stream("t1", "1")))
        self.assertEqual(mock.ask(LIVE)[1], stream("live-thread", "live-run"))

    def test_ids_that_are_split_between_reads_or_inside_others(self):
        def stream(thread, run):
            return f"id: {run}:1\n".encode() + sse(*run_of(said(f"On {thread}."), thread=thread,
                                                           run=run))
        recorded = stream(THREAD, RUN)
        mock = self.serve(capture(run_input(thread=THREAD, run=RUN),
                                  *(recorded[at:at + 7] for at in range(0, len(recorded), 7))))
        for thread, run in [("a", "b"), (THREAD * 3, RUN * 2), (RUN, THREAD)]:
            self.assertEqual(mock.ask(run_input(thread=thread, run=run))[1], stream(thread, run))

    def test_live_ids_stay_text(self):
        hostile = 'a"\\\n\ndata: {}\x00\x1b[2J\ud800é'
        mock = self.serve(capture(run_input(thread="é/1"), sse(*run_of(thread="é/1"))))
        body = mock.ask(run_input(thread=hostile, run=hostile), "/\x1b[2J")[1]
        self.assertEqual(events_in(body), run_of(thread=hostile, run=hostile))
        self.assertIn(r"POST /\x1b[2J 200", mock.next_line().replace("1B", "1b"))

    def test_echoed_messages_and_earlier_runs_get_their_live_ids(self):
        def second(thread, first_run, run):
            snapshot = {"type": "MESSAGES_SNAPSHOT", "messages": [
                *run_input("One", "Two", thread=thread)["messages"], {"id": f"note-{first_run}"}]}
            return sse(*run_of(snapshot, thread=thread, run=run))
        mock = self.serve(capture(run_input("One", run=RUN), sse(*run_of(run=RUN))),
                          capture(run_input("One", "Two", run="r2"), second("t1", RUN, "r2")))
        mock.ask(run_input("One", thread="live", run="first"))
        self.assertEqual(mock.ask(run_input("One", "Two", thread="live", run="second"))[1],
                         second("live", "first", "second"))

    def test_compressed_bodies(self):
        plain = sse(*run_of())
        live = sse(*run_of(thread="live-thread", run="live-run"))
        packed = gzip.compress(plain)
        mock = self.serve(capture(run_input(), packed[:30], packed[30:],
                                  headers={"content-encoding": "gzip"}))
        self.assertEqual(gzip.decompress(mock.ask(LIVE)[1]), live)
        self.assertEqual(mock.ask(run_input())[1], packed)

        def stored(opening, head_flags, closing):
            return opening + (len(plain) - bool(head_flags) << 3 | head_flags).to_bytes(
                3, "little") + plain + closing
        for coding, body in [("deflate", zlib.compress(plain)),
                             ("br", stored(b"\x0c", 1 << 19, b"\x03")),
                             ("zstd", stored(b"\x28\xb5\x2f\xfd\0\x38", 0, b"\1\0\0"))]:
            with self.subTest(coding):
                mock = self.serve(capture(run_input(), body, headers={"content-encoding": coding}))
                head, answer = mock.ask(LIVE)
                self.assertEqual(head.get("Content-Encoding"), coding)
                saved, asked = self.write(
                    b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n"
                    b"content-encoding: %s\r\n\r\n%s" % (coding.encode(), answer), json.dumps(LIVE))
                result = subprocess.run([BINARY, "check", saved, "--request", asked, "--json",
                                         "--profile", "1.0"], capture_output=True,
                                        env=environment(), timeout=PATIENCE)
                self.assertEqual(result.returncode, 0, result.stdout)

    def test_protobuf(self):
        recorded = protobuf_run("t1", "r1", "t1.0")
        mock = self.serve(capture(run_input("Hi"), recorded[:20], recorded[20:], headers=PROTOBUF))
        self.assertEqual(mock.ask(run_input("Hi", thread="é", run="r" * 200))[1],
                         protobuf_run("é", "r" * 200, "é.0"))


def answering(text, body, **options):
    return capture(body, sse(*run_of(said(text))), **options)


def calling(name):
    return {"role": "assistant", "toolCalls": [
        {"id": name, "type": "function", "function": {"name": name, "arguments": "{}"}}]}


class Choosing(MockTest):
    def answer(self, mock, body, target="/agent"):
        head, text = mock.ask(body, target)
        return events_in(text)[1]["delta"] if head.status == 200 else head.status

    def test_the_conversation_beats_the_last_message_which_beats_the_order(self):
        done = {"role": "tool", "toolCallId": "any", "content": "done"}
        mock = self.serve(answering("first", run_input("Hi")),
                          answering("painted", run_input("Go", calling("paint"), done)),
                          answering("erased", run_input("Go", calling("erase"), done)),
                          answering("bye", run_input("Hi", "Bye")))
        for said_so_far, answer, reason in [
                (["Go", {**calling("erase"), "content": ""}, done], "erased", "same conversation"),
                (["Other", "Bye"], "bye", "same last message"),
                (["What?"], "first", "next in order")]:
            self.assertEqual(self.answer(mock, run_input(*said_so_far, thread=answer)), answer)
            self.assertIn(reason, mock.next_line())

    def test_equal_results_are_told_apart_by_their_calls(self):
        def follow_up(question, call):
            return run_input(question, {"role": "tool", "toolCallId": call, "content": "done"})
        mock = self.serve(answering("painted", follow_up("Paint", "c1")),
                          answering("sent", follow_up("Send", "c2")))
        self.assertEqual(self.answer(mock, follow_up("Please send", "c2")), "sent")

    def test_the_answer_to_an_interrupt_counts_and_its_id_does_not(self):
        def resuming(interrupt, **payload):
            return run_input("Book", resume=[
                {"interruptId": interrupt, "status": "resolved", "payload": payload}])
        mock = self.serve(answering("asks", run_input("Book")),
                          answering("booked", resuming("i1", approved=True, seats=2)),
                          answering("dropped", resuming("i1", approved=False)))
        self.assertEqual(self.answer(mock, resuming("x", approved=False)), "dropped")
        self.assertEqual(self.answer(mock, resuming("y", seats=2.0, approved=True)), "booked")
        self.assertEqual(self.answer(mock, run_input("Book")), "asks")

    def test_each_thread_goes_through_the_order_by_itself(self):
        mock = self.serve(answering("one", run_input("1")), answering("two", run_input("1", "2")))
        self.assertEqual([self.answer(mock, run_input("?", thread=thread)) for thread in "abab"],
                         ["one", "one", "two", "two"])
        head, body = mock.ask(run_input("What now?", thread="a"))
        self.assertEqual(head.status, 404)
        self.assertRegex(body.decode(),
                         r"(?s)Asked:\n  POST /agent \(run\), 1 message.*'What now\?'"
                         r".*Recorded:.*0.json: POST /agent.*'1'.*1.json: .*2 messages.*'2'")

    def test_a_question_that_was_recorded_twice_gets_its_answers_in_turn(self):
        retried = self.serve(answering("fails", run_input("Hi")),
                             answering("works", run_input("Hi", run="r2")))
        self.assertEqual([self.answer(retried, run_input("Hi", thread=name)) for name in "aaba"],
                         ["fails", "works", "fails", "fails"])
        two_users = self.serve(*(answering(f"{name}{len(turns)}", run_input(*turns, thread=name))
                                 for turns in (["Hi"], ["Hi", "More"]) for name in "AB"))
        self.assertEqual([self.answer(two_users, run_input(*turns, thread=thread))
                          for turns in (["Hi"], ["Hi", "More"]) for thread in "abc"],
                         ["A1", "B1", "A1", "A2", "B2", "A2"])
        self.assertEqual(self.answer(two_users, run_input("Hi", thread="A")), "A1")

    def test_a_path_counts_only_where_it_tells_exchanges_apart(self):
        def enveloped(action):
            return {"method": f"agent/{action}", "params": {"agentId": "a"}, "body": run_input()}
        runs = [answering(name, run_input(), path=f"/agent/{name}/run") for name in "ab"]
        mock = self.serve(answering("replay", run_input(), path="/agent/a/connect"), *runs)
        for body, target, answer in [
                (run_input(), "/elsewhere?x=1", "a"),
                (run_input("?", thread="new"), "/agent/b/run", "b"),
                (run_input("?", thread="new"), "/agent/a/run", "a"),
                (run_input(), "/other/connect", "replay"), (enveloped("connect"), "/", "replay"),
                (enveloped("run"), "/", "b"), ({"method": "info"}, "/agent/a/run", 404)]:
            self.assertEqual(self.answer(mock, body, target), answer, (body, target))
        self.assertEqual(self.answer(self.serve(*runs), run_input(), "/agent/a/connect"), 404)
        self.assertEqual(mock.send(request()).read_head().status, 404)

    def test_a_stream_whose_request_is_no_run_input_answers_its_like_and_runs(self):
        mock = self.serve(answering("hello", {"prompt": "Hi"}))
        self.assertEqual([self.answer(mock, body) for body in ({"prompt": "?"}, LIVE, LIVE)],
                         ["hello"] * 3)

    def test_a_folder_goes_by_time_and_named_files_as_they_are_given(self):
        files = self.write(answering("late", run_input("2"), time="2026-01-01T12:00:00.900Z"),
                           answering("early", run_input("1"), time="2026-01-01T12:00:00.100Z"))
        self.assertEqual(self.answer(Mock(self, files[0].parent), LIVE), "early")
        self.assertEqual(self.answer(Mock(self, *files), LIVE), "late")


class Serving(MockTest):
    def test_a_browser_may_call_it(self):
        mock = self.serve(capture(run_input(), sse(*run_of()),
                                  headers={"access-control-allow-origin": "https://recorded.test"}))
        origin = "Origin: http://localhost:3000"
        preflight = mock.send(request("OPTIONS", "/agent", [
            origin, "Access-Control-Request-Method: POST",
            "Access-Control-Request-Headers: authorization,content-type"])).read_head()
        self.assertEqual([preflight.status, preflight.get("Access-Control-Allow-Methods"),
                          preflight.get("Access-Control-Allow-Headers")],
                         [204, "POST", "authorization,content-type"])
        for head in [preflight, *(mock.ask(body, headers=[origin])[0] for body in (LIVE, None))]:
            self.assertEqual(head.all("Access-Control-Allow-Origin"), ["http://localhost:3000"])
            self.assertEqual(head.get("Access-Control-Allow-Credentials"), "true")

    def test_large_requests_work_up_to_the_limits(self):
        image = {"role": "user", "content": [{"type": "binary", "data": "A" * 20 * 2**20}]}
        mock = self.serve(sse(*run_of()))
        self.assertEqual(mock.ask(run_input(image))[0].status, 200)
        head, body = mock.send(request("POST", body=b" " * (64 * 2**20 + 1))).read_message()
        self.assertEqual((head.status, body), (413, b"this agent takes requests of up to 64 MiB\n"))
        head, body = mock.ask(run_input(run="r" * 1025))
        self.assertEqual(head.status, 400)
        self.assertIn(b"1024 bytes", body)

    def test_one_request_too_many_is_refused_until_a_client_leaves(self):
        mock = self.serve(capture(run_input(), sse(STARTED), ending="abandoned"))
        clients = [mock.post(run_input()) for _ in range(256)]
        self.assertEqual({client.read_head().status for client in clients}, {200})
        head, body = mock.ask(run_input())
        self.assertEqual((head.status, body),
                         (503, b"this agent takes up to 256 requests at once\n"))
        clients[0].close()
        wait_until(lambda: mock.post(run_input()).read_head().status == 200, "room for a request")

    def test_output_that_nobody_reads_holds_nothing_up(self):
        client = self.serve(sse(*run_of())).send(b"")
        for _ in range(500):
            client.send(request("HEAD", "/" + "x" * 200))
            self.assertEqual(client.read_head().status, 200)


if __name__ == "__main__":
    unittest.main()
