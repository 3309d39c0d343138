"""`check` on recordings in each form, as people save them."""
import base64
import gzip
import json
import unittest

from check_support import (BROKEN, BROKEN_FINDINGS, HEALTHY, CheckTest, findings, jsonl, message,
                           run_of, stray_end)
from support import LAST_CHUNK, ROOT, RUN_INPUT, STREAM_HEAD, chunk, sse

BOM = b"\xef\xbb\xbf"
CORPUS = ROOT.parent / "shared/corpus/ag-ui-validate"
GZIP_HEAD = b"HTTP/2 200 \r\ncontent-type: text/event-stream\r\ncontent-encoding: gzip\r\n\r\n"


def crlf(data):
    return data.replace(b"\n", b"\r\n")


def indented(value):
    return json.dumps(value, indent=2).encode()


def in_chunks(data):
    return b"".join(chunk(data[at:at + 50]) for at in range(0, len(data), 50)) + LAST_CHUNK


class FormTest(CheckTest):
    def test_every_form_gives_the_same_finding_at_its_true_line(self):
        sequence = b"\n".join(map(indented, BROKEN))
        for form, (content, line) in {
            "JSONL": (jsonl(BROKEN), 5),
            "JSONL from an editor": (BOM + crlf(b"\n \n" + jsonl(BROKEN) + b"\n"), 7),
            "JSONL with blank lines": (jsonl(BROKEN).replace(b"\n", b"\n\n").rstrip(), 9),
            "SSE": (sse(*BROKEN), 9),
            "SSE with other lines": (BOM + b"\n$ curl -N agent\n: hello\n\n" + sse(*BROKEN), 13),
            "array on one line": (json.dumps(BROKEN).encode(), 1),
            "indented array": (indented(BROKEN), 22),
            "array from an editor": (BOM + crlf(b"\n" + indented(BROKEN) + b"\n"), 23),
            "indented events": (sequence, 21),
            "curl -i": (STREAM_HEAD + sse(*BROKEN), 13),
            "curl -i with LF": (BOM + b"\n" + STREAM_HEAD.replace(b"\r", b"") + sse(*BROKEN), 14),
            "curl -i, 100": (b"HTTP/1.1 100 Continue\r\n\r\n" + STREAM_HEAD + sse(*BROKEN), 15),
            "curl -iL": (b"HTTP/2 307 \r\nlocation: /\r\n\r\n" + STREAM_HEAD + sse(*BROKEN), 16),
            "curl -i after its command": (b"$ curl -i agent\n" + STREAM_HEAD + sse(*BROKEN), 14),
            "curl -i --compressed": (GZIP_HEAD + sse(*BROKEN), 13),
            "curl -i of gzip": (GZIP_HEAD + gzip.compress(sse(*BROKEN)), None),
            "curl -i --raw": (STREAM_HEAD + in_chunks(sse(*BROKEN)), None),
        }.items():
            with self.subTest(form):
                report = self.report(self.save(content))
                self.assertEqual((findings(report), report["eventCount"]), (BROKEN_FINDINGS, 6))
                self.assertEqual(report["diagnostics"][0].get("line"), line)
                self.assertEqual(self.report("-", stdin=content), report | {"target": "stdin"})

    def test_bare_a2ui_in_every_form(self):
        create = {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": "c"}}
        messages = [create, create]
        for content, line in [
            (jsonl(messages), 2), (sse(*messages), 3), (jsonl([[create], [create]]), 2),
            (jsonl([{"messages": [create]}] * 2), 2), (indented(messages), 9),
            (indented({"messages": messages}), 10), (jsonl([{"messages": messages}]), 1),
            (b"\n".join(map(indented, messages)), 8),
        ]:
            with self.subTest(content):
                report = self.report(self.save(content))
                self.assertEqual(findings(report), [("DUPLICATE_SURFACE", 1)])
                self.assertEqual(report["diagnostics"][0]["line"], line)

    def test_bare_a2ui_is_not_rated_by_the_features_of_ag_ui(self):
        delete = {"version": "v0.9", "deleteSurface": {"surfaceId": "s"}}
        name = self.save(jsonl([delete]))
        self.assertNotIn("features", self.check(name, "--fail-on=none", status=0))
        report = self.report(name, "--fail-on=none", status=0)
        self.assertEqual(set(report["features"].values()), {"not-inferable"})

    def test_values_may_outgrow_the_lookahead_and_straddle_reads(self):
        events = run_of(*message("m", "x" * 1_200_000, *['\\"]}'] * 5000), stray_end())
        events[0]["rawEvent"] = "y" * 1_200_000
        for content in [jsonl(events), indented(events), json.dumps(events).encode(),
                        b"".join(map(indented, events)), sse(*events)]:
            self.assertEqual(findings(self.report(self.save(content))), [("AGUI102", 5004)])

    def test_a_broken_first_line_is_a_finding(self):
        for first in [b'{"type": "RUN', b'{"type": 1,,}', b'{"a": [']:
            report = self.report(self.save(first + b"\n" + jsonl(HEALTHY)))
            self.assertEqual(findings(report), [("AGUI502", 0)])

    def test_only_the_first_value_can_make_a_file_a_capture(self):
        events = run_of({"type": "RAW", "event": {"format": "agui-proxy-capture"}})
        report = self.report(self.save(b'{"type": "RUN\n' + jsonl(events)))
        self.assertEqual(findings(report), [("AGUI502", 0)])

    def test_a_faulty_first_value_is_a_finding_when_indented_too(self):
        for values in [[{"type": "run_started"}, *HEALTHY],
                       [{"version": "v0.9", "createSurface": {}}]]:
            self.assertEqual(findings(self.report(self.save(b"\n".join(map(indented, values))))),
                             findings(self.report(self.save(jsonl(values)))))

    def test_a_saved_head_is_judged(self):
        head = STREAM_HEAD.replace(b"text/event-stream", b"text/plain")
        text = self.check(self.save(head + sse(*HEALTHY)), "--fail-on=warning", status=1)
        self.assertIn("AGUI505", text.splitlines()[0])

    def test_crlf_in_sse_is_reported_with_both_of_its_causes(self):
        name = self.save(crlf(sse(*HEALTHY)))
        [found] = self.report(name)["diagnostics"]
        self.assertEqual(found["rule"], "AGUI1501")
        self.assertIn("editor", found["message"])
        self.assertEqual(self.report(name, "--off", "AGUI1501", status=0)["eventCount"], 5)

    def test_an_empty_file_is_not_clean(self):
        for content in [b"", BOM + b"\r\n", b"[]"]:
            name = self.save(content)
            self.assertEqual(findings(self.report(name)), [("AGUI003", -1)])
            self.assertIn("no events to check", self.check(name, "--profile=0.x", status=0))

    def test_what_cannot_be_read_is_refused_with_the_cause(self):
        self.assert_refused("absent", cause="No such file")
        self.assert_refused(".", cause="this folder has no recording")
        self.assert_refused("localhost:8000/agent", cause="http://")
        for content, cause in [
            (gzip.compress(jsonl(HEALTHY)), "gzip"),
            *((jsonl(HEALTHY).decode().encode(name), "UTF-16")
              for name in ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
            (jsonl(HEALTHY).replace(b"\n", b"\r"), "CR alone"),
            (b"\n<!doctype html>\n<p>Sign in", "line 2: this is no recording"),
            (indented({"name": "app", "type": "module"}), "no event, A2UI or HAR"),
            (indented(RUN_INPUT), "--request"),
            (indented(HEALTHY)[:-1], "cut short"),
            (indented(HEALTHY)[:-9], "cut short"),
            (indented(HEALTHY)[:-2] + b",\n]", "expected a value"),
            (indented(HEALTHY).replace(b"},", b"}", 1), "line 8: not valid JSON"),
            (indented(HEALTHY).replace(b'"t1"', b'"t1', 1), "no closing quote"),
            (indented(HEALTHY) + b"\nmore", "the end of the file"),
            (b"HTTP/1.1 401 Unauthorized\r\n\r\nno", "status 401"),
            (b"$ curl -i agent\nHTTP/2 500\r\n\r\n" + sse(*HEALTHY), "status 500"),
            (b"  % Total    % Received % Xferd\n\r  0     0" + sse(*HEALTHY), "curl's own"),
            (b"* Connected\n} [90 bytes data]\n" + sse(*HEALTHY), "line 2: curl's"),
            (b"> POST /\n< HTTP/1.1 500 Oops\r\n< \r\n" + sse(*HEALTHY), "line 2: curl's"),
            (STREAM_HEAD[:-2], "head does not end"),
            (STREAM_HEAD + crlf(in_chunks(sse(*HEALTHY))), "chunk sizes"),
            (GZIP_HEAD + b"\x1f\x8bnot gzip at all", "Content-Encoding"),
        ]:
            with self.subTest(cause):
                self.assert_refused(self.save(content), "--json-file=report", cause=cause)
                self.assertFalse((self.folder / "report").exists())


def har_entry(content, path="/agent", request=RUN_INPUT, status=200, kind="text/event-stream"):
    post_data = {"postData": {"mimeType": "application/json", "text": json.dumps(request)}}
    return {
        "startedDateTime": "2026-01-02T03:04:05.678Z",
        "request": {"method": "POST", "url": f"https://user:secret@app.test{path}?key=secret",
                    "headers": [{"name": "accept", "value": "*/*"}],
                    **(post_data if request else {})},
        "response": {"status": status, "content": {"mimeType": kind, **content},
                     "headers": [{"name": "Content-Encoding", "value": "br"}]},
    }


def text_of(*events):
    return {"text": sse(*events).decode()}


def har(*entries):
    return {"log": {"version": "1.2", "pages": [{"title": "entries"}], "entries": entries}}


OTHER_TRAFFIC = [har_entry({"text": "<p>\ud83d"}, request=None, kind="text/html"),
                 har_entry(text_of({"choices": []}), request={"messages": []}),
                 har_entry({}, request=None, status=404, kind="image/png")]


class HarTest(CheckTest):
    def test_each_exchange_is_judged_with_its_request_and_named(self):
        encoded = {"text": base64.b64encode(sse(*BROKEN)).decode(), "encoding": "base64"}
        content = indented(har(
            *OTHER_TRAFFIC, har_entry(encoded),
            har_entry(text_of(*HEALTHY), "/b", RUN_INPUT | {"threadId": "t2"})))
        report = self.report(self.save(BOM + crlf(content)))
        self.assertEqual([(found["rule"], found["origin"]) for found in report["diagnostics"]],
                         [("AGUI102", "entry 3 (POST /agent)"), ("AGUI1001", "entry 4 (POST /b)")])
        line = report["diagnostics"][0]["line"]
        self.assertIn(encoded["text"], content.decode().split("\n")[line - 1])
        self.assertEqual(report["eventCount"], 11)
        self.assertNotIn("secret", json.dumps(report))
        self.assertNotIn("unchecked", report)

    def test_features_are_those_of_the_ag_ui_entries_wherever_bare_a2ui_stands(self):
        create = {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": "c"}}
        bare, run = har_entry(text_of(create)), har_entry(text_of(*HEALTHY))
        reports = [self.report(self.save(har(*entries)), "--fail-on=none", status=0)
                   for entries in [(run,), (bare, run), (run, bare)]]
        self.assertEqual([report["eventCount"] for report in reports], [5, 6, 6])
        self.assertEqual([report["features"] for report in reports], [reports[0]["features"]] * 3)

    def test_a_body_that_is_still_compressed(self):
        text = base64.b64encode(gzip.compress(sse(*BROKEN))).decode()
        name = self.save(har(har_entry({"text": text, "encoding": "base64"})))
        self.assertEqual(findings(self.report(name)), BROKEN_FINDINGS)

    def test_a_large_export_on_one_line(self):
        asset = har_entry({"text": "x" * 1_200_000}, request=None, kind="text/javascript")
        content = json.dumps(har(asset, har_entry(text_of(*BROKEN)))).encode()
        self.assertEqual(findings(self.report(self.save(content))), BROKEN_FINDINGS)

    def test_a_body_that_was_not_kept_is_never_clean(self):
        healthy = har_entry(text_of(*HEALTHY))
        other = RUN_INPUT | {"threadId": "t2"}
        for entry, cause in [
            (har_entry({"size": 900}, request=other), "no response body"),
            (har_entry({"text": ""}, request=None), "no response body"),
            (har_entry({"text": "?", "encoding": "base64"}, request=other), "base64"),
            (har_entry({}, request=other, status=0, kind="x-unknown"), "no response"),
            (har_entry({"text": "no"}, request=other, status=500, kind="text/plain"), "status 500"),
        ]:
            with self.subTest(cause):
                text = self.check(self.save(har(healthy, entry)), status=0)
                self.assertRegex(text, rf"\A0 errors(?s:.*)entry 1 \(POST /agent\): .*{cause}")
                self.assert_refused(self.save(har(entry)), cause=cause)

    def test_a_body_that_the_browser_cut_is_no_fault_of_the_agent(self):
        entry = har_entry(text_of(*HEALTHY[:3]) | {"size": 5000})
        [note] = self.report(self.save(har(entry)), status=0)["unchecked"]
        self.assertIn("only the start", note)

    def test_the_events_that_chrome_lists_stand_in_for_a_body(self):
        def export(messages):
            entry = har_entry({"size": 5000}) | {"_eventSourceMessages": messages}
            entry["response"]["_error"] = "net::ERR_ABORTED"
            return self.save(har(entry))

        listed = [{"eventName": "message", "data": indented(event).decode()} for event in BROKEN]
        report = self.report(export(listed))
        self.assertEqual((findings(report), report.get("unchecked")), (BROKEN_FINDINGS, None))
        [note] = self.report(export(listed[:3]), status=0)["unchecked"]
        self.assertIn("stopped reading", note)
        self.assert_refused(export([{"eventName": "message"}]), cause="no response body")

    def test_text_that_chrome_read_as_windows_1252_is_restored(self):
        def as_chrome_reads(data):
            return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in data)

        def export(key, text, size, kind="text/event-stream"):
            request = RUN_INPUT | {"state": {key: 1}}
            return self.save(har(har_entry({"text": text} | size, request=request, kind=kind)))

        def patching(key):
            patch = {"type": "STATE_DELTA", "delta": [{"op": "remove", "path": f"/{key}"}]}
            return b"".join(b"data: " + jsonl([event]) + b"\n" for event in run_of(patch))

        key = "".join(map(chr, range(0xC0, 0x100))) + "日本語😀"  # has each byte from 0x80 to 0xBF
        body = patching(key)
        for size in [{"size": len(body)}, {"size": -1}, {}]:
            for text in [as_chrome_reads(body), body.decode()]:
                with self.subTest(size=size, is_right=text == body.decode()):
                    self.assertIn("✔", self.check(export(key, text, size), status=0))
        latin = patching("café").decode()
        self.assertIn("✔", self.check(export("café", latin, {"size": len(latin)}), status=0))

        # Here the agent itself has encoded the text twice.
        twice = as_chrome_reads(body)
        for size, kind in [({"size": len(twice.encode())}, "text/event-stream"),
                           ({}, "text/event-stream; charset=UTF-8")]:
            report = self.report(export(key, twice, size, kind))
            self.assertEqual(findings(report), [("AGUI302", 1)])

    def test_refusals(self):
        self.assert_refused(self.save(har(*OTHER_TRAFFIC)), cause="no entry")
        content = indented(har(har_entry(text_of(*HEALTHY))))
        self.assert_refused(self.save(content[:-40]), cause="cut short")
        self.assert_refused(self.save(content.replace(b"200", b"2x0")), cause="entry 0 is not")
        self.assert_refused(self.save(content), "--request", self.save(RUN_INPUT, "request"),
                            cause="its own requests")


HEADER = {"kind": "header", "schemaVersion": 1, "transport": "sse", "redacted": []}


def asked(connection, path="/agent", run_input=RUN_INPUT):
    return {"kind": "request", "connId": connection, "tMs": 0, "method": "POST", "url": path,
            "input": run_input}


def seen(connection, events):
    return [{"kind": "event", "connId": connection, "seq": 1, "tMs": 5, "event": event}
            for event in events]


class DevToolsTest(CheckTest):
    def test_each_connection_is_judged_apart_with_its_request_and_true_lines(self):
        mixed = [record for pair in zip(seen("a", HEALTHY), seen("b", BROKEN)) for record in pair]
        records = [HEADER, asked("a"), asked("b", "https://app.test/b?key=secret"),
                   asked("c", "/other", {"prompt": "Hi"}), *seen("c", [{"choices": []}]),
                   {"kind": "keepalive", "connId": "a", "tMs": 2, "comment": "ping"},
                   {"kind": "later", "connId": "a"}, *mixed, *seen("b", BROKEN[-1:])]
        for content in [jsonl(records), BOM + crlf(jsonl(records)) + b"\r\n"]:
            report = self.report(self.save(content))
            self.assertEqual(
                [(found["rule"], found["origin"], found["line"])
                 for found in report["diagnostics"] if found["severity"] != "info"],
                [("AGUI102", "entry 1 (POST /b)", 1 + records.index(*seen("b", [stray_end()])))])
            self.assertEqual((report["eventCount"], report.get("unchecked")), (11, None))
            self.assertNotIn("secret", json.dumps(report))

    def test_events_need_neither_header_nor_request(self):
        bare = [{"kind": "event", "event": event} for event in BROKEN]
        self.assertEqual(findings(self.report(self.save(jsonl(bare)))), BROKEN_FINDINGS)

    def test_a_request_without_events_is_no_fault_of_the_agent(self):
        records = [{"kind": "note"}, asked("a"), asked("b"), *seen("b", HEALTHY)]
        [note] = self.report(self.save(jsonl(records)), status=0)["unchecked"]
        self.assertRegex(note, "entry 0 .*no event")

    def test_exports_may_be_joined(self):
        other = [event | {"runId": "r2"} if "runId" in event else event for event in HEALTHY]
        records = [HEADER, asked("a"), *seen("a", HEALTHY),
                   HEADER, asked("a", run_input=RUN_INPUT | {"runId": "r2"}), *seen("a", other)]
        self.assertIn("✔", self.check(self.save(jsonl(records)), status=0))

    def test_a_payload_that_was_no_json_is_a_finding(self):
        records = [HEADER, asked("a"), *seen("a", run_of('{"type": "TEXT_'))]
        self.assertIn(("AGUI502", 1), findings(self.report(self.save(jsonl(records)))))

    def test_placeholders_are_no_fault_of_the_agent(self):
        call = run_of({"type": "TOOL_CALL_START", "toolCallId": "c", "toolCallName": "search"},
                      {"type": "TOOL_CALL_ARGS", "toolCallId": "c", "delta": "«redacted»"},
                      {"type": "TOOL_CALL_END", "toolCallId": "c"})
        for groups, rules in [([], ["AGUI204"]), (["toolArgs"], [])]:
            name = self.save(jsonl([HEADER | {"redacted": groups}, *seen("a", call)]))
            report = self.report(name, status=0)
            self.assertEqual([found["rule"] for found in report["diagnostics"]
                              if found["severity"] != "info"], rules)
            self.assertEqual("redacted" in str(report.get("unchecked")), bool(groups))

    def test_refusals(self):
        whole = jsonl([HEADER, *seen("a", HEALTHY)])
        for content, cause in [(jsonl([HEADER]), "no entry"), (whole[:-9], "line 6"),
                               (whole + b"[]", "line 7: this is no record"),
                               (jsonl([HEADER | {"schemaVersion": 2}]), "schemaVersion 1")]:
            with self.subTest(cause):
                self.assert_refused(self.save(content), cause=cause)


@unittest.skipUnless(CORPUS.is_dir(), "the fixtures of ag-ui-validate are not beside the checkout")
class CorpusTest(CheckTest):
    def test_every_recorded_fixture_is_reproduced(self):
        def load(path, otherwise):
            return json.loads(path.read_text()) if path.exists() else otherwise

        def compared(diagnostics):
            keys = ["rule", "severity", "eventIndex", "eventType", "pointer", "relatedEventIndex",
                    "specUrl"]
            return [{key: found[key] for key in keys if key in found} for found in diagnostics]

        recordings = sorted(CORPUS.glob("**/*.jsonl"))
        self.assertEqual(len(recordings) + len(list(CORPUS.glob("**/scenario.json"))), 53)
        for path in recordings:
            with self.subTest(str(path.relative_to(CORPUS))):
                expected = load(path.with_name("expected.json"),
                                load(path.with_suffix(".expected.json"), []))
                features = load(path.with_name("options.json"), {}).get("features", [])
                report = self.report(
                    path, "--profile", "0.x", "--features", ",".join(features),
                    status=int(any(found["severity"] == "error" for found in expected)))
                self.assertEqual(compared(report["diagnostics"]), compared(expected))


if __name__ == "__main__":
    unittest.main()
