"""What `redact` keeps, what it removes, and what it says."""
import functools
import gzip
import json
import tempfile
import unittest
import zlib
from pathlib import Path

from captures import RUN, bytes_of, capture, findings, frame, redact, response_of, run

SAMPLE = Path(__file__).resolve().parents[1] / "e2e" / "samples" / "capture-v1.json"
STARTED, FINISHED = {"type": "RUN_STARTED", **RUN}, {"type": "RUN_FINISHED", **RUN}
SECRET = "My card is 4539 1488 0343 6467, señor."


def run_of(*events, **options):
    return capture([frame(event) for event in (STARTED, *events, FINISHED)], **options)


def chunk(message_id, delta):
    return {"type": "TEXT_MESSAGE_CHUNK", "messageId": message_id, "delta": delta}


def snapshot(state):
    return {"type": "STATE_SNAPSHOT", "snapshot": state}


def shown(redacted):
    return json.loads(run("show", "-", "--json", given=redacted).stdout)


def packed_reads(*pieces):
    packer = zlib.compressobj(wbits=31)
    return [packer.compress(piece) + packer.flush(zlib.Z_SYNC_FLUSH) for piece in pieces]


def stored(data, opening, head_of, closing):
    blocks = (data[at:at + 50] for at in range(0, len(data), 50))
    return opening + b"".join(head_of(len(each)).to_bytes(3, "little") + each
                              for each in blocks) + closing


PACKERS = {
    "identity": bytes, "X-Gzip": gzip.compress, "deflate": zlib.compress,
    "br": lambda data: stored(data, b"\x0c", lambda size: size - 1 << 3 | 1 << 19, b"\3"),
    "zstd": lambda data: stored(data, b"\x28\xb5\x2f\xfd\0\0", lambda size: size << 3, b"\1\0\0"),
}


class Redacting(unittest.TestCase):
    def redacted(self, original):
        """Its findings are the same, and it says so."""
        result, warnings = redact(original)
        self.assertEqual(warnings, "")
        self.assertEqual(result["redacted"], {"findingsLost": [], "findingsAdded": []})
        self.assertEqual(findings(result), findings(original))
        return result

    def state_after(self, state):
        return shown(self.redacted(run_of(snapshot(state))))["state"]


class Input(unittest.TestCase):
    def test_a_file_standard_input_and_a_saved_copy_give_the_same(self):
        expected = run("redact", str(SAMPLE), given=b"")
        self.assertEqual((expected.returncode, expected.stderr), (0, b""))
        saved = b"\xef\xbb\xbf\r\n" + SAMPLE.read_bytes().replace(b"\n", b"\r\n")
        self.assertEqual(run("redact", "-", given=saved).stdout, expected.stdout)

    def test_what_is_no_capture_is_refused(self):
        whole = SAMPLE.read_bytes()
        for given, cause in [(b"", "not a capture"), (frame(STARTED), "not a capture"),
                             (b'{"log": {"entries": []}}', "not a capture"),
                             (gzip.compress(whole), "gzip"), (whole[:900], "cut short"),
                             (whole.decode().encode("utf-16"), "UTF-16"),
                             (whole.replace(b'"version": 1', b'"version": 2'), "newer release"),
                             (whole.replace(b'"auto"', b'"odd"'), "profile")]:
            with self.subTest(cause):
                result = run("redact", "-", given=given)
                self.assertEqual((result.returncode, result.stdout), (2, b""))
                self.assertRegex(result.stderr.decode(), f"^error: stdin: .*{cause}")

    def test_a_missing_file_is_named(self):
        with tempfile.TemporaryDirectory() as folder:
            for arguments, cause in [([], b"required"), ([f"{folder}/a"], b"/a: cannot read it"),
                                     ([folder], b"Is a directory")]:
                result = run("redact", *arguments, given=b"")
                self.assertEqual(result.returncode, 2)
                self.assertIn(cause, result.stderr)


class StandIns(Redacting):
    def test_they_depend_on_the_form_of_a_text_and_not_on_its_letters(self):
        first, second = (self.redacted(run_of(chunk("m", text), snapshot({"pin": pin})))
                         for text, pin in [("aaaaaaaa aaaa", 1111), ("Transfer 4539", 9027)])
        self.assertEqual(first, second)
        self.assertGreater(len(set(shown(first)["messages"][0]["content"])), 5)

    def test_equal_values_stay_equal_and_others_differ(self):
        values = [*map(chr, range(32, 400)), *range(-12, 120), 1.5, 1.55, 0.05, 0.5, "ab", "a b"]
        state = self.state_after({"one": values, "two": values[::-1]})
        self.assertEqual(state["one"], state["two"][::-1])
        self.assertEqual(len(set(state["one"])), len(values))

    def test_spelling_does_not_matter(self):
        spelt = r'["é/😀A", "\u00e9\/\ud83d\ude00\u0041", 25, 25.00]'
        event = '{"type": "STATE_SNAPSHOT", "snapshot": %s}' % spelt
        text, escaped, number, real = shown(self.redacted(run_of(event)))["state"]
        self.assertEqual((text, number), (escaped, real))
        self.assertFalse({"é", "😀"} & set(text))

    def test_a_text_in_pieces_equals_the_whole(self):
        arguments = json.dumps({"note": SECRET, "card": 4539148803436467})
        calls = [{"type": "TOOL_CALL_CHUNK", "toolCallId": "c", "toolCallName": "pay",
                  "parentMessageId": "m", "delta": letter} for letter in arguments]
        result = shown(self.redacted(run_of(*(chunk("m", letter) for letter in SECRET), *calls,
                                            snapshot(json.loads(arguments)))))
        message, state = result["messages"][0], result["state"]
        self.assertEqual(message["content"], state["note"])
        self.assertEqual(json.loads(message["toolCalls"][0]["function"]["arguments"]), state)
        self.assertNotIn("4539", json.dumps(result))

    def test_broken_arguments_stay_broken_in_an_event_that_is_not(self):
        for arguments in ['{"a": "card', '{"a": "card\x01é"}', "{'card': 1}", '{"a": "\\card"}',
                          '{"a": "card\\u00', '{"a": 1} {"card": 2}', "card=\ud83d"]:
            with self.subTest(ascii(arguments)):
                event = {"type": "TOOL_CALL_CHUNK", "toolCallId": "c", "toolCallName": "pay",
                         "delta": arguments}
                result = self.redacted(run_of(json.dumps(event)))
                self.assertIn("AGUI204", [rule for rule, *_ in findings(result)])
                self.assertNotIn(b"card", response_of(result))

    def test_tokens_that_are_copied_beside_a_message_make_no_cipher(self):
        def copies(token):
            raw = {"chunk": {"content": token, "code": ord(token) + 1000}}
            return [chunk("m", "a") | {"rawEvent": raw, "metadata": raw, "text": token},
                    {"type": "RAW", "event": raw}, {"type": "CUSTOM", "name": "a.b", "value": raw},
                    {"type": "text-delta", "delta": token}, raw, json.dumps(token), f"<{token}>"]

        first, second = (self.redacted(run_of(*(each for token in text for each in copies(token))))
                         for text in ("4444", "Oslo"))
        self.assertEqual(first, second)

    def test_redacting_again_changes_nothing(self):
        once = self.redacted(run_of(chunk("m", SECRET), snapshot({"a": [SECRET, 17]}), "{oops"))
        self.assertEqual(self.redacted(once), once)


class Bodies(Redacting):
    def test_reads_keep_their_times_and_sizes(self):
        original = json.loads(SAMPLE.read_bytes())
        before, after = ([(read["atMs"], len(bytes_of(read))) for read in each["response"]["reads"]]
                         for each in (original, self.redacted(original)))
        self.assertEqual(before, after)

    def test_a_compressed_event_stays_in_the_read_that_completed_it(self):
        body = b"".join(map(frame, [STARTED, chunk("m", SECRET), FINISHED]))
        first, last = packed_reads(body[:130], body[130:])
        original = capture([first[:4], first[4:8], first[8:], last],
                           headers={"content-encoding": "gzip"})
        unpacker = zlib.decompressobj(wbits=31)
        pieces = [unpacker.decompress(bytes_of(read))
                  for read in self.redacted(original)["response"]["reads"]]
        self.assertEqual(list(map(len, pieces)), [0, 0, 130, len(body) - 130])
        self.assertNotIn(b"card", b"".join(pieces))

    def test_a_body_keeps_its_coding(self):
        body = b"".join(map(frame, [STARTED, chunk("m", SECRET * 2000), chunk(7, ""), FINISHED]))
        plain = self.redacted(capture([body]))
        for codings in (["deflate"], ["br"], ["zstd"], ["X-Gzip", "identity", "zstd", "br"]):
            packed = functools.reduce(lambda data, name: PACKERS[name](data), codings, body)
            headers = {"content-encoding": ", ".join(codings), "content-length": str(len(packed))}
            for tail in ([packed[99:]], [packed[99:-20]], [b"\xff" * 70_000]):
                with self.subTest(codings=codings, tail=len(tail[0])):
                    result = self.redacted(capture([packed[:1], packed[1:2], packed[2:99], *tail],
                                                   headers=headers))
                    self.assertEqual(len(result["response"]["reads"]), 4)
                    self.assertLessEqual(
                        (headers | {"content-length": str(len(response_of(result)))}).items(),
                        result["response"]["headers"].items())
                    if tail == [packed[99:]]:
                        self.assertEqual(shown(result)["messages"], shown(plain)["messages"])

    def test_the_types_counters_and_delays_of_sse_stay(self):
        kept = b"event: message\nid: 17\nretry: 3000\n"
        gone = b"event: card\nid: 4539148803436467\n: 4539\n: RUN_ERROR\n"
        result = self.redacted(capture([kept, frame(STARTED), gone, frame(FINISHED)]))
        first, _, second, _ = map(bytes_of, result["response"]["reads"])
        self.assertEqual(first, kept)
        self.assertRegex(second, b"^event: x+\nid: x+\n: x+\n: x+\n$")

    def test_what_does_not_decode_is_replaced(self):
        secret = SECRET.encode()
        for coding, reads in [("gzip", [secret]), ("compress", [secret]),
                              ("gzip", [*packed_reads(frame(STARTED)), b"\xff" + secret, secret])]:
            with self.subTest(coding):
                result = self.redacted(capture(reads, headers={"content-encoding": coding}))
                self.assertNotIn(b"card", response_of(result))
        result, _ = redact(capture([], secret, request_headers={"content-encoding": "br"}))
        self.assertNotIn(b"card", bytes_of(result["request"]["body"]))

    def test_nothing_is_left_of_a_binary_upload(self):
        result, _ = redact(capture([], b"\x89PNG\x01\x02\x1a\xe9\x04"))
        self.assertEqual(bytes_of(result["request"]["body"]), bytes(9))

    def test_text_that_is_called_protobuf_is_replaced(self):
        headers = {"content-type": "application/vnd.ag-ui.event+proto"}
        result = self.redacted(capture([SECRET.encode()], headers=headers))
        self.assertEqual(set(response_of(result)), {0xFF})

    def test_a_body_that_unpacks_too_far_is_cut(self):
        reads = packed_reads(frame(STARTED), b"\n" * 6_000_000, frame(chunk("m", SECRET)))
        original = capture(reads, headers={"content-encoding": "gzip"})
        result, _ = redact(original | {"settings": {"max-expansion": 1}})
        self.assertEqual((len(result["response"]["reads"]), result["response"]["cut"]), (2, True))

    def test_a_cut_capture_stays_cut_and_keeps_its_ending(self):
        original = capture([frame(STARTED), frame(chunk("m", SECRET))[:-12]])
        original["response"]["cut"] = True
        original["ending"] = {"kind": "broken", "atMs": 9.5}
        result = self.redacted(original)
        self.assertEqual((result["response"]["cut"], result["ending"]), (True, original["ending"]))
        self.assertRegex(response_of(result).decode(), r'"messageId": "m", "delta": "[^a]+$')

    def test_an_exchange_without_a_response(self):
        original = capture([]) | {"response": None, "ending": {"kind": "unreachable", "atMs": 2}}
        self.assertIsNone(self.redacted(original)["response"])


class Surroundings(Redacting):
    def test_only_what_the_rules_read_is_left_of_the_heads(self):
        original = run_of(headers={"content-type": 'text/event-stream; a="b,card"; charset=utf-8',
                                   "server": "card", "x-note": "card"},
                          request_headers={"user-agent": "Mozilla/card", "origin": "http://a.test"})
        original["request"]["path"] = "/agent?card"
        original |= {"exchange": {"requestId": "q1", "error": "card", "note": "card"}, "a": "card"}
        result = self.redacted(original)
        self.assertNotIn("card", json.dumps(result))
        self.assertEqual(result["exchange"], {"requestId": "q1"})
        self.assertEqual(result["request"]["headers"]["origin"], "http://a.test")
        self.assertRegex(result["response"]["headers"]["content-type"], "stream; x+; charset=utf-8")

    def test_a_phrase_of_an_error_stays_only_if_a_finding_depends_on_it(self):
        error = {"type": "RUN_ERROR", "message": "Alice is over her quota today"}
        call = {"id": "c", "type": "function", "function": {"name": "pay", "arguments": "{}"}}
        unanswered = [{"id": "a", "role": "assistant", "toolCalls": [call]},
                      {"id": "u", "role": "user", "content": "Well?"}]
        for messages, is_kept in [([], False), (unanswered, True)]:
            original = capture([frame(STARTED), frame(error)], RUN | {"messages": messages})
            body = response_of(self.redacted(original))
            self.assertEqual(b" quota " in body, is_kept)
            self.assertNotRegex(body, b"Alice|today")

    def test_a_finding_that_does_not_replay_is_named(self):
        # The stand-ins of 12000 and 12e3 differ.
        test = '{"type":"STATE_DELTA","delta":[{"op":"test","path":"/a","value":12e3}]}'
        result, warnings = redact(run_of(snapshot({"a": 12000}), test))
        added = {"rule": "AGUI302", "severity": "error", "eventIndex": 2, "pointer": "/delta/0"}
        self.assertEqual(result["redacted"], {"findingsLost": [], "findingsAdded": [added]})
        self.assertEqual(warnings, "warning: AGUI302 at event 2 in '/delta/0' replays only from "
                                   "the redacted capture\n")
        again, warnings_again = redact(result)
        self.assertEqual((again["redacted"], warnings_again), (result["redacted"], warnings))


if __name__ == "__main__":
    unittest.main()
