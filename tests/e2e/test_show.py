"""`show` on each form of file. tests/differential compares its JSON with the official client."""
import json
import subprocess
import unittest

from check_support import CheckTest, jsonl, message, run_of, stray_end
from support import BINARY, ROOT, STREAM_HEAD, environment, sse
from test_check_files import BOM, OTHER_TRAFFIC, crlf, har, har_entry, in_chunks, indented, text_of

QUESTION = {"id": "u1", "role": "user", "content": "Price?"}
ANSWER = {"id": "m1", "role": "assistant", "content": "Nine"}
CHAT = run_of(*message("m1", "Ni", "ne"))
CALL = [{"type": "TOOL_CALL_START", "toolCallId": "c1", "toolCallName": "price"},
        {"type": "TOOL_CALL_ARGS", "toolCallId": "c1", "delta": '{"of":"tin"}'},
        {"type": "TOOL_CALL_END", "toolCallId": "c1"}]
RESULT = {"type": "TOOL_CALL_RESULT", "messageId": "t1", "toolCallId": "c1", "content": "9"}


def request_of(*messages):
    return {"threadId": "t1", "runId": "r1", "messages": messages, "state": {"n": 1}, "tools": []}


class ShowTest(CheckTest):
    def show(self, *arguments, status=0, stdin=None, stdout=subprocess.PIPE):
        """Returns both outputs."""
        done = subprocess.run([BINARY, "show", *arguments], cwd=self.folder, env=environment(),
                              input=stdin, stdout=stdout, stderr=subprocess.PIPE, check=False)
        errors = done.stderr.decode()
        self.assertEqual(done.returncode, status, errors)
        self.assertRegex(errors, r"\Aerror: .*\n\Z" if status else r"\A(warning: .*\n)*\Z")
        return (done.stdout or b"").decode(), errors

    def held(self, *arguments, **options):
        return json.loads(self.show("--json", *arguments, **options)[0])

    def blocks(self, events, *flags, messages=(QUESTION,)):
        """The text's paragraphs, without the notes that every plain stream draws."""
        request = self.save(request_of(*messages), "request")
        return self.show(self.save(sse(*events)), "--request", request, "--off=AGUI902,AGUI1901",
                         *flags)[0].rstrip("\n").split("\n\n")

    def assert_fails(self, *arguments, cause):
        out, errors = self.show(*arguments, status=2)
        self.assertIn(cause, errors)
        self.assertEqual(out, "")

    def test_every_form_gives_the_same_conversation(self):
        request = self.save(BOM + crlf(indented(request_of(QUESTION))), "request")
        for name, content in {
            "jsonl": jsonl(CHAT),
            "jsonl from Windows": BOM + crlf(jsonl(CHAT).replace(b"\n", b"\n\n")),
            "sse": sse(*CHAT),
            "sse from Windows": BOM + crlf(b"\n" + sse(*CHAT)),
            "array": indented(CHAT),
            "curl -i": STREAM_HEAD + in_chunks(sse(*CHAT)),
        }.items():
            with self.subTest(name):
                wanted = {"messages": [QUESTION, ANSWER], "state": {"n": 1}}
                self.assertEqual(self.held(self.save(content), "--request", request), wanted)
                self.assertEqual(self.held("-", "--request", request, stdin=content), wanted)

    def test_without_a_request_it_starts_from_nothing(self):
        self.assertEqual(self.held(self.save(jsonl(CHAT))), {"messages": [ANSWER], "state": {}})

    def test_it_warns_of_what_the_output_cannot_show(self):
        path = self.save(jsonl(CHAT))
        self.assertEqual(self.show(path, "--json")[1], "")
        self.assertIn("starts empty", self.show(path, "--request", self.save({}, "other"))[1])
        self.assertIn("has errors", self.show(self.save(jsonl(run_of(stray_end()))), "--json")[1])

    def test_a_capture(self):
        text, _ = self.show(ROOT / "tests/e2e/samples/capture-v1.json")
        self.assertRegex(text, r"fails the run at event 2.*\n  ✖ AGUI101")

    def test_a_body_that_does_not_decode_leaves_the_requests_messages(self):
        capture = json.loads((ROOT / "tests/e2e/samples/capture-v1.json").read_text("ascii"))
        capture["request"]["body"]["text"] = json.dumps(request_of(QUESTION))
        capture["response"]["headers"]["content-encoding"] = "gzip"
        path = self.save(indented(capture))
        self.assertEqual(self.held(path)["messages"], [QUESTION])
        self.assertIn("AGUI1511", self.show(path)[0])

    def test_a_chat_for_people(self):
        picture = {"type": "image", "metadata": {"filename": "a.png"},
                   "source": {"type": "data", "value": "A" * 400, "mimeType": "image/png"}}
        question = {**QUESTION, "content": [{"type": "text", "text": "What?"}, picture]}
        self.assertEqual(self.blocks(run_of(
            {"type": "REASONING_MESSAGE_CHUNK", "messageId": "k1", "delta": "Hm"}, *CALL, RESULT,
            {"type": "ACTIVITY_SNAPSHOT", "messageId": "a1", "activityType": "plan",
             "content": {"done": []}},
            *message("m1", "One\n\n\ttwo\n")), messages=[question])[:7], [
            "user  u1\n  │ What?\n  + image a.png, image/png, about 300 bytes",
            "reasoning  k1\n  │ Hm",
            'assistant  c1\n  calls price  c1\n    │ {"of":"tin"}',
            "tool  t1, result of c1\n  │ 9",
            'activity plan  a1\n  │ {\n  │   "done": []\n  │ }',
            "assistant  m1\n  │ One\n  │\n  │     two",
            'State\n  │ {\n  │   "n": 1\n  │ }'])

    def test_each_finding_stands_beside_its_message(self):
        question, call, first, second, _, other = self.blocks(run_of(
            *CALL, *message("m1", "A"), *message("m2", "B"), *message("m1", "C"),
            {"type": "NO_SUCH_TYPE"}), messages=[{**QUESTION, "colour": "red"}])
        self.assertRegex(question, r"\Auser  u1\n.*\n  . AGUI\d+ .*colour")
        self.assertRegex(call, r"(?s)calls price  c1, no result\n.*\n +◆ AGUI2013  symptom")
        self.assertRegex(first, r"\Aassistant  m1\n  │ AC\n  . AGUI\d+ .*event 10 ")
        self.assertEqual(second, "assistant  m2\n  │ B")
        self.assertRegex(other, r"\AOther findings\n  ✖ AGUI503 .*\n.*\Z")

    def test_nothing_counts_after_the_event_that_fails_the_client(self):
        events = run_of(*message("m1", "A"), stray_end(), *message("m2", "B"))
        for flags, cause in [((), r"\n  ✖ AGUI102"), (("--off=AGUI102",), r"\Z")]:
            _, answer, stop, _ = self.blocks(events, *flags)
            self.assertEqual(answer, "assistant  m1\n  │ A")
            self.assertRegex(stop, r"\A── The client fails the run at event 4, .*" + cause)

    def test_findings_past_the_limit_are_counted(self):
        text = self.blocks(run_of(*[{"type": "NO_SUCH_TYPE"}] * 3, *message()), "--max-findings=1")
        self.assertIn("and 2 more", text[-1])

    def test_a_peers_text_stays_text(self):
        nasty = "\x1b[2J\0\r\x7f\x9b\u202e\u2028\ud83d\nState"
        stream = b"".join(b"data: " + json.dumps(event, ensure_ascii=False).encode(
            errors="backslashreplace") + b"\n\n" for event in run_of(
            *message(nasty, nasty), {**CALL[0], "toolCallName": nasty}, CALL[2],
            {"type": "STATE_SNAPSHOT", "snapshot": {nasty: nasty}}))
        for flags in [(), ("--json",)]:
            text, _ = self.show(self.save(stream), *flags)
            self.assertTrue(text.replace("\n", "").isprintable(), ascii(text))
            self.assertEqual(text.count("\nState"), not flags)
        self.assertEqual(json.loads(text)["state"], {nasty: nasty})
        self.assertEqual(json.loads(text)["messages"][0]["content"], nasty)

    def test_a_character_cut_between_deltas_is_lost_as_in_a_browser(self):
        stream = sse(*run_of(*message("m1", "<", ">")))
        stream = stream.translate(bytes.maketrans(b"<>", "é".encode()))
        self.assertEqual(self.held(self.save(stream))["messages"][0]["content"], "\ufffd\ufffd")

    def test_deep_nesting_does_not_multiply_the_output(self):
        deep = b'{"type":"STATE_SNAPSHOT","snapshot":' + b"[" * 4000 + b"]" * 4000 + b"}\n"
        text, _ = self.show(self.save(jsonl(CHAT[:1]) + deep), "--json")
        self.assertEqual(text.count("["), 4001)
        self.assertLess(len(text), 9000)

    def test_har_entries(self):
        def turn(answer, **more):
            return har_entry(text_of(*run_of(*message("m1", answer))),
                             request=request_of(QUESTION), **more)

        path = self.save(har(turn("first"), *OTHER_TRAFFIC, turn("", status=500), turn("last")))
        text, warning = self.show(path)
        self.assertIn("│ last", text)
        self.assertRegex(warning, r"\Awarning: this is entry 5 .* --entry takes 0, 4, 5\n\Z")
        text, warning = self.show(path, "--entry=0")
        self.assertEqual(("│ first" in text, warning), (True, ""))
        text, warning = self.show(path, "--entry=4", "--json")
        self.assertEqual(json.loads(text)["messages"], [QUESTION])
        self.assertIn("status 500", warning)
        self.assert_fails(path, "--entry=1", cause="--entry takes 0, 4, 5")
        self.assertEqual(self.show(self.save(har(*OTHER_TRAFFIC, turn("only"))))[1], "")

    def test_a_lost_conversation_names_the_limit(self):
        snapshot = {"type": "STATE_SNAPSHOT", "snapshot": "x" * 9000}
        path = self.save(jsonl(run_of(snapshot)))
        for limit in ["max-conversation-bytes", "max-event-bytes"]:
            self.assert_fails(path, f"--{limit}=8000", cause=limit)
        self.assertEqual(self.held(path, "--max-state-bytes=8000")["state"], snapshot["snapshot"])

    def test_trouble(self):
        path = self.save(jsonl(CHAT))
        self.assert_fails(cause="a file is required")
        self.assert_fails("absent", cause="No such file")
        self.assert_fails("http://localhost/agent", cause="not URLs")
        self.assert_fails(path, "--entry=0", cause="no HAR export")
        self.assert_fails(path, "--request=absent", cause="--request")
        self.assert_fails(self.save(request_of(), "request"), cause="give it to --request")
        with open("/dev/full", "wb") as full:
            self.assertIn("cannot print", self.show(path, status=2, stdout=full)[1])


if __name__ == "__main__":
    unittest.main()
