"""--baseline and --write-baseline, in `check` and in `serve`."""
import json
import resource
import signal
import unittest
from pathlib import Path
from xml.etree import ElementTree

from check_support import CheckTest, jsonl, message, run_of, stray_end
from support import (FINISHED, LAST_CHUNK, RUN_INPUT, STARTED, STRAY, STREAM_HEAD, ProxyTest, chunk,
                     sse)

SAMPLE = (Path(__file__).parent / "samples/baseline-v1.jsonl").read_bytes()
HEADER = SAMPLE.splitlines(keepends=True)[0]


def start(tool, call_id="c1"):
    return {"type": "TOOL_CALL_START", "toolCallId": call_id, "toolCallName": tool}


def call(tool, call_id="c1", arguments="{}"):
    return [start(tool, call_id),
            {"type": "TOOL_CALL_ARGS", "toolCallId": call_id, "delta": arguments},
            {"type": "TOOL_CALL_END", "toolCallId": call_id}]


def result(call_id="c1", **members):
    return {"type": "TOOL_CALL_RESULT", "messageId": f"for-{call_id}", "toolCallId": call_id,
            "content": "ok", **members}


def step(kind, name):
    return {"type": f"STEP_{kind}", "stepName": name}


def listed_call(tool, arguments="{}", call_id="c1"):
    return {"id": "a1", "role": "assistant", "toolCalls": [
        {"id": call_id, "type": "function", "function": {"name": tool, "arguments": arguments}}]}


def snapshot(*messages):
    return {"type": "MESSAGES_SNAPSHOT", "messages": messages}


def frontend_with(*tools, messages=None):
    return RUN_INPUT | {"messages": messages or [QUESTION], "tools": [
        {"name": name, "description": "", "parameters": {"required": ["q"]}} for name in tools]}


def finished(outcome):
    return FINISHED | {"outcome": outcome}


def entries(path):
    return [json.loads(line) for line in path.read_text().splitlines()[1:]]


QUESTION = {"id": "u1", "role": "user", "content": "a secret"}
BAD_ANSWER = {"id": "t1", "role": "tool", "toolCallId": "c1", "content": 5}
SAMPLE_RUN = run_of(snapshot(QUESTION, {"id": "u2", "role": "user"}), step("FINISHED", "résumé"),
                    start("search"))


class CheckBaselineTest(CheckTest):
    def write(self, events, *flags):
        self.check("-", "--write-baseline=known", *flags, stdin=jsonl(events), status=0)
        return entries(self.folder / "known")

    def gate(self, events, *flags, status):
        return self.check("-", "--baseline=known", *flags, stdin=jsonl(events), status=status)

    def written(self, rule, key, events, request=None):
        flags = ["--request", self.save(request)] if request else []
        return [entry.get(key) for entry in self.write(events, "--profile=1.0", *flags)
                if entry["rule"] == rule]

    def rewrite(self, events, *flags):
        """Returns both outputs."""
        return self.finish(self.start("-", "--write-baseline=known", *flags), 0, jsonl(events))

    def test_a_team_accepts_a_fault_keeps_new_ones_out_and_fixes_it(self):
        self.assertEqual(self.write(run_of(start("search"))),
                         [{"rule": "AGUI203", "check": "CALL_LEFT_OPEN", "tool": "search"}])
        again = run_of(*message(), start("search", "other-id"))
        self.assertRegex(self.gate(again, status=0), r"○ AGUI203  known error[^$]*1 known, 0 new")

        worse = run_of(start("search"), start("book", "c2"))
        report = json.loads(self.gate(worse, "--json", "--junit-file=junit", status=1))
        self.assertEqual([(found["tool"], found.get("known")) for found in report["diagnostics"]],
                         [("search", True), ("book", None)])
        self.assertEqual(report["summary"], {"errors": 2, "warnings": 0, "info": 0, "known": 1})
        cases = ElementTree.parse(self.folder / "junit").getroot()[0]
        self.assertEqual([(case.get("name"), case[0].tag) for case in cases],
                         [("AGUI203 (event 3)", "skipped"), ("AGUI203 (event 3) #2", "failure")])
        self.assertRegex(self.gate(worse, status=1), r"○.*\[tool: search]\n.*\n✖.*\[tool: book]\n")
        self.assertIn("×2 (1 known)", self.gate(worse, "--group", status=1))

        fixed = run_of(*call("search"), result())
        self.assertRegex(self.gate(fixed, status=0), r'1 entry .* gone.*\n.*"tool":"search"')
        self.assertEqual(self.write(fixed, "--baseline=./known"), [])

    def test_a_finding_has_its_tool_or_step_wherever_that_was_named(self):
        def asked(*messages):
            return RUN_INPUT | {"messages": messages, "tools": [{"name": "x", "description": ""}]}

        for rule, subject, events, request in [
            ("AGUI204", "tool", run_of(*call("x", arguments="{]"), *call("y", "c2")), None),
            ("AGUI504", "tool", run_of(*call("x"), *call("y", "c2"), result(content=5)), None),
            ("AGUI003", "tool", [STARTED, *call("y", "c2"), result("c2"), start("x")], None),
            ("AGUI003", "tool", [STARTED, step("STARTED", "y"), *call("x")], None),
            ("AGUI003", "step", [STARTED, step("STARTED", "y"), step("STARTED", "x")], None),
            ("AGUI007", "step", run_of(step("STARTED", "x")), None),
            ("AGUI504", "tool", run_of(snapshot(listed_call("x"), BAD_ANSWER)), None),
            ("AGUI504", "tool", run_of(snapshot(listed_call("x")), result(content=5)), None),
            ("AGUI504", "tool", run_of({**start("x"), "type": "TOOL_CALL_CHUNK"},
                                       {"type": "TOOL_CALL_CHUNK", "delta": 5}), None),
            ("AGUI504", "tool", run_of(result(content=5)), asked(listed_call("x"))),
            ("AGUI1805", "tool", run_of(), asked(listed_call("x"), QUESTION)),
            ("AGUI1801", "tool", run_of(), asked(listed_call("x", arguments={}))),
            ("AGUI1801", "tool", run_of(), asked(listed_call("x"), BAD_ANSWER)),
            ("AGUI2004", "tool", run_of(*call("x"), snapshot(QUESTION)), asked(QUESTION)),
        ]:
            with self.subTest(rule, events=events, request=request):
                flags = ["--request", self.save(request)] if request else []
                [entry] = [each for each in self.write(events, *flags) if each["rule"] == rule]
                self.assertEqual(entry.get(subject), "x")
                self.assertNotIn("secret", (self.folder / "known").read_text())

    def test_a_known_finding_that_is_reported_once_a_run_hides_no_other_tool(self):
        known = [*call("a"), result(content=5)]
        self.write(run_of(*known))
        self.gate(run_of(*known, *call("b", "c2"), result("c2", content=5)), status=1)

    def test_a_crash_is_known_by_all_tools_under_way(self):
        resumed = frontend_with(messages=[QUESTION, listed_call("old"), QUESTION | {"id": "u2"},
                                          listed_call("a", call_id="c2") | {"id": "a2"}])
        for tools, events, request in [
            ("a, b", [*call("b"), start("a", "c2"), *call("b", "c3"), *message()[:2]], None),
            ("a, b", [*call("a"), *call("show", "c2"), *call("b", "c3")], frontend_with("show")),
            ("show", [start("show")], frontend_with("show")),
            (None, call("show"), frontend_with("show")),
            ("a", [], resumed),
            (None, [result("c2")], resumed),
        ]:
            with self.subTest(events=events):
                self.assertEqual(self.written("AGUI003", "tool", [STARTED, *events], request),
                                 [tools])

    def test_no_tool_hides_behind_many(self):
        calls = [start(f"a_tool_with_a_long_name_{number:02}", str(number)) for number in range(30)]
        [name] = self.written("AGUI003", "tool", [STARTED, *calls])
        self.assertRegex(name, r"\Aa_tool_with_a_long_name_00, .{,200}, and others \(\w{16}\)\Z")
        self.gate([STARTED, *calls[::-1]], status=0)
        self.gate([STARTED, *calls[:-1], start("z")], status=1)

    def test_one_finding_on_several_calls_has_all_their_tools(self):
        calls = [STARTED, *call("b"), *call("c", "c2"), *call("a", "c3")]
        interrupts = [{"id": each, "reason": "x", "toolCallId": each} for each in ["c1", "c3"]]
        for outcome, check in [
            ({"type": "success", "pendingToolCallIds": ["c2"]}, "PENDING_LIST_WRONG"),
            ({"type": "interrupt", "interrupts": interrupts}, "FRONTEND_CALL_AS_INTERRUPT"),
        ]:
            found = self.write([*calls, finished(outcome)], "--profile=1.0",
                               "--request", self.save(frontend_with(*"abc")))
            self.assertEqual([each["tool"] for each in found if each["check"] == check], ["a, b"])

    def test_what_is_otherwise_reported_once_hides_no_other_pointer(self):
        request = frontend_with(messages=[QUESTION | {"content": 5}]) | {"context": "x"}
        self.assertEqual(self.written("AGUI1801", "pointer", run_of(), request),
                         ["/context", "/messages/*/content"])
        found = self.write(run_of(), "--request", self.save(
            frontend_with() | {"threadId": "other", "runId": "other"}))
        self.assertEqual([each["pointer"] for each in found if each["check"] == "IDS_NOT_ECHOED"],
                         ["/runId", "/threadId"])

    def test_nor_does_it_hide_another_event_type(self):
        def chunks(kind, key, **more):
            return [{"type": kind, "delta": "{}", key: name, "subagentRunId": name, **more}
                    for name in [f"{key}1", f"{key}2"]] + [{"type": kind, "delta": " "}]

        binary = QUESTION | {"content": [{"type": "binary", "mimeType": "image/png", "url": "u"}]}
        retired = run_of({"type": "THINKING_START"}, snapshot(binary))
        self.assertEqual(self.written("AGUI1404", "eventType", retired),
                         ["MESSAGES_SNAPSHOT", "THINKING_START"])
        unclear = run_of(*chunks("TEXT_MESSAGE_CHUNK", "messageId"),
                         *chunks("TOOL_CALL_CHUNK", "toolCallId", toolCallName="a"))
        self.assertEqual(self.written("AGUI1106", "eventType", unclear),
                         ["TEXT_MESSAGE_CHUNK", "TOOL_CALL_CHUNK"])
        garbled = jsonl(run_of(*call("a", "c1", '"é"'), *call("b", "c2", '"é"')))
        self.check("-", "--write-baseline=known", stdin=garbled.decode().encode("latin-1"),
                   status=0)
        self.assertEqual([entry["tool"] for entry in entries(self.folder / "known")
                          if entry["rule"] == "AGUI1502"], ["a", "b"])

    def test_a_fault_explains_only_its_own_tools_symptom(self):
        events = run_of(*call("a", arguments="{]"), *call("b", "c2"))
        self.assertEqual(self.written("AGUI2014", "tool", events, frontend_with("a", "b")), ["b"])
        stray = run_of(result("unknown"), *call("b", "c2"))
        self.assertEqual(self.written("AGUI2013", "tool", stray, frontend_with()), ["b"])
        self.assertIn(" 0 new", self.gate(stray, "--profile=1.0", "--request=recording", status=0))

    def test_a_step_has_no_ids(self):
        steps = {"6f1c2a9e-7b1d-4c3a-9f00-5e2d8a4b6c71": "*", "HRPolicyQAAssistant": None,
                 "agent:6f1c2a9e-7b1d-4c3a-9f00-5e2d8a4b6c71:é": "agent:*:é", "step 2": None,
                 "tool:call_8fK2mQ9xZ1": "tool:call_*"}
        events = run_of(*(step("STARTED", name) for name in steps))
        self.assertCountEqual(self.written("AGUI007", "step", events),
                              [masked or name for name, masked in steps.items()])

    def test_a_partial_check_drops_no_entry(self):
        self.write(run_of(start("a")))
        partial = [run_of(stray_end(), *message("m1", "x" * 300)), "--max-event-bytes=200"]
        self.assertRegex(self.gate(*partial, status=1),
                         r'1 entry .* did not occur, but not everything was checked:\n.*"a"')
        self.assertIn("with 2 entries; kept 1 that did not occur, as not everything was checked",
                      self.rewrite(*partial)[1])
        self.assertEqual(self.rewrite(run_of(stray_end()))[1], "wrote: known, with 1 entry\n")

    def test_an_entry_whose_rule_is_off_is_not_gone(self):
        known = self.write(run_of(start("a")))
        out, errors = self.rewrite(run_of(), "--baseline=known", "--off=AGUI203")
        self.assertNotIn('"tool"', out)
        self.assertIn("kept 1", errors)
        self.assertEqual(entries(self.folder / "known"), known)

    def test_only_a_baseline_is_replaced(self):
        recording = jsonl(SAMPLE_RUN)
        first, second = self.save(recording, "first"), self.save(recording, "second")
        self.assert_refused("--write-baseline", first, second, cause="it is no baseline")
        self.assert_refused(first, "--write-baseline=-", cause="needs a file")
        self.assertEqual((self.folder / first).read_bytes(), recording)
        self.save(b"<<<<<<< HEAD\n" + b"\n".join(SAMPLE.splitlines()[::-1]), "known")
        self.assertEqual(self.write(run_of()), [])
        self.check(first, "--baseline=new", "--write-baseline=./new", status=0)

    def test_findings_past_the_limit_are_judged_too(self):
        flood = [stray_end(str(number)) for number in range(20)]
        self.assertEqual(len(self.write(run_of(*flood, start("a")), "--max-findings=3")), 2)
        self.assertIn("21 known, 0 new",
                      self.gate(run_of(*flood, start("a")), "--max-findings=3", status=0))
        self.assertIn("✖ AGUI203",
                      self.gate(run_of(*flood, start("b")), "--max-findings=3", status=1))

    def test_only_new_warnings_count(self):
        flags = ["--rule=AGUI203=warning", "--max-warnings=1"]
        self.write(run_of(start("a")))
        self.gate(run_of(start("a"), start("b", "c2")), *flags, status=0)
        self.gate(run_of(start("b"), start("b", "c2")), *flags, status=1)

    def test_version_1_is_written_and_read_however_it_was_saved(self):
        self.write(SAMPLE_RUN)
        self.assertEqual((self.folder / "known").read_bytes(), SAMPLE)
        expected = self.gate(SAMPLE_RUN, status=0)
        shuffled = b"\r\n \r\n".join(SAMPLE.splitlines()[::-1] * 2)
        self.save(b"\xef\xbb\xbf" + shuffled.replace(b"/*/", b"/7/"), "known")
        self.assertEqual(self.gate(SAMPLE_RUN, status=0), expected)
        self.save(SAMPLE + b'{"rule":"AGUI9999","check":"\\u001b[2J"}\n', "known")
        self.assertIn('– {"rule":"AGUI9999","check":"\\u001B[2J"}', self.gate(SAMPLE_RUN, status=0))

    def test_a_bad_file_is_refused_with_its_line(self):
        run = self.save(jsonl(SAMPLE_RUN))
        self.assert_refused(run, "--baseline=absent", cause="--write-baseline makes one")
        for text, cause in [
            (b"", "line 1: this is no baseline"),
            (SAMPLE.decode().encode("utf-16"), "line 1: this is UTF-16"),
            (b"[]\n" + HEADER.replace(b"1", b"2"), "line 2: this baseline has a later version"),
            (SAMPLE + b"\n<<<<<<< HEAD\n", "line 6: a merge has left this marker"),
            (SAMPLE[:-5], "line 4: this line is not one JSON object"),
            (HEADER + b'{"rule":"AGUI203"}', "line 2: an entry needs"),
            (SAMPLE.replace(b'"tool"', b'"tol"'), "line 3: an entry may have only"),
        ]:
            with self.subTest(cause):
                self.assert_refused(run, "--baseline", self.save(text, "known"), cause=cause)

    def test_a_run_that_fails_leaves_the_old_file(self):
        def fill_the_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

        known, run = self.save(SAMPLE, "known"), self.save(jsonl(run_of(start("a"))))
        flood = run_of(*(step("FINISHED", str(number)) for number in range(10001)))
        self.assert_refused("absent", "--write-baseline", known, cause="absent")
        self.assert_refused(known, "--write-baseline", known, cause="also an input")
        self.assert_refused(run, "--baseline", known, "--json-file", known, cause="also an input")
        self.assert_refused(self.save(jsonl(flood), "flood"), "--group", "--write-baseline", known,
                            cause="more than 10,000 entries")
        self.assert_trouble(self.start(run, "--write-baseline", known, preexec_fn=fill_the_disk),
                            "File too large")
        partial = self.start(run, "absent", "--write-baseline", known)
        self.assertIn(b"some file could not be checked", partial.communicate()[1])
        self.assertEqual((partial.returncode, (self.folder / known).read_bytes()), (2, SAMPLE))
        self.assertEqual({path.name for path in self.folder.iterdir()}, {known, run, "flood"})

    def test_writing_another_file_leaves_the_gate_on(self):
        self.save(HEADER, "known")
        self.gate(SAMPLE_RUN, "--write-baseline=proposed", status=1)
        self.assertEqual((self.folder / "proposed").read_bytes(), SAMPLE)

    def test_a_route_has_no_ids(self):
        routes = {"/": "/", "/v1/gpt-4o-mini/?key=1": "/v1/gpt-4o-mini", "/agent-2": "/agent-2",
                  "/a/42/run": "/a/*/run", "/b/t1": "/b/*", "/c/thread_8fK2mQ9x": "/c/*",
                  "/d/6f1c2a9e-7b1d-4c3a-9f00-5e2d8a4b6c71": "/d/*", "/base64Data": "/base64Data",
                  "/agent/t1/run": "/agent/t1/run", "/agents/gpt4o2mini/7": "/agents/gpt4o2mini/*",
                  "/agent/6f1c2a9e-7b1d-4c3a-9f00-5e2d8a4b6c71": "/agent/*",
                  "/agents/6f1c2a9e7b1d4c3a9f005e2d": "/agents/*"}
        har = {"log": {"entries": [{
            "request": {"method": "POST", "url": f"http://host:1{path}"},
            "response": {"status": 200, "content": {
                "mimeType": "text/event-stream", "text": sse(*run_of(stray_end())).decode()}},
        } for path in routes]}}
        report = self.report(self.save(har), "--write-baseline=known", status=0)
        self.assertEqual([found["route"] for found in report["diagnostics"]
                          if found["rule"] == "AGUI102"], list(routes.values()))


class ServeBaselineTest(ProxyTest):
    def serve(self, flags, *runs, status=0):
        self.start("--off=AGUI902", "--max-threads=0", *flags)
        for number, (target, events) in enumerate(runs):
            self.play(STARTED, *events, FINISHED, request_id=str(number), target=target)
            self.proxy.wait_for("exchange", requestId=str(number))
        report = json.loads(self.proxy.admin("/report")[1])
        self.proxy.expected_status = status
        self.proxy.stop()
        return report

    def checker(self):
        checker = CheckTest()
        checker.setUp()
        self.addCleanup(checker.doCleanups)
        return checker

    def test_a_team_accepts_a_fault_keeps_new_ones_out_and_fixes_it(self):
        path = self.folder() / "known"
        gate, fault = [f"--baseline={path}"], ("/agent", [start("search")])
        self.serve([f"--write-baseline={path}", "--fail-on=error"], fault)
        self.assertIn({"rule": "AGUI203", "check": "CALL_LEFT_OPEN", "route": "/agent",
                       "tool": "search"}, entries(path))

        report = self.serve(gate, ("/agent", [start("search", "other-id")]))
        self.assertEqual(report["baseline"]["known"]["errors"], 1)
        self.assertTrue(self.proxy.logged("finding", rule="AGUI203", tool="search", known=True))
        self.assertTrue(self.proxy.logged("exchange", errors=1, known=report["summary"]["known"]))

        for new in [("/agent", [start("book")]), ("/other", [start("search")])]:
            report = self.serve([*gate, "--report-findings=1"], fault, fault, new, status=1)
            self.assertEqual([found.get("known") for found in report["diagnostics"]
                              if found["rule"] == "AGUI203"], [True, None])

        report = self.serve(gate, ("/agent", [*call("search"), result()]))
        self.assertEqual([entry["rule"] for entry in report["baseline"]["gone"]], ["AGUI203"])
        [notice] = self.proxy.logged("notice", event="baseline_gone")
        self.assertIn('"tool":"search"', notice["message"])

    def test_a_broken_connection_is_known_by_its_tool(self):
        path = self.folder() / "known"
        self.start(f"--write-baseline={path}")
        client, agent = self.open_stream()
        self.pass_piece(client, agent, sse(STARTED, *call("search")))
        agent.close()
        self.proxy.wait_for("exchange")
        self.proxy.stop()
        self.assertIn({"rule": "AGUI508", "check": "DROPPED_IN_RUN", "route": "/agent",
                       "tool": "search"}, entries(path))

    def test_a_silence_in_one_tool_hides_none_in_another(self):
        self.start(f"--write-baseline={self.folder() / 'known'}", "--keepalive-window=0.1")
        client, agent = self.open_stream()
        for tool, events in [("a", [STARTED, *call("a")]), ("b", [result(), *call("b", "c2")])]:
            self.pass_piece(client, agent, sse(*events))
            self.proxy.wait_for("finding", check="SILENCE_TOO_LONG", tool=tool)
        agent.close()
        self.proxy.wait_for("exchange")
        self.assertEqual(len(self.proxy.logged("finding", check="SILENCE_TOO_LONG", tool="a")), 1)

    def test_a_proxy_that_saw_nothing_calls_no_entry_gone(self):
        path = self.folder() / "known"
        path.write_bytes(SAMPLE)
        self.assertTrue(self.serve([f"--baseline={path}"])["baseline"]["partial"])
        self.assertEqual(["not everything was checked" in notice["message"]
                          for notice in self.proxy.logged("notice", event="baseline_gone")],
                         [True] * len(entries(path)))

    def test_a_proxy_that_saw_nothing_leaves_the_old_file(self):
        path = self.folder() / "known"
        path.write_bytes(SAMPLE)
        self.start(f"--write-baseline={path}")
        self.proxy.expected_status = 2
        self.proxy.expected_errors = (f"error: --write-baseline: cannot write {path}: "
                                      "no AG-UI exchange was validated\n")
        self.proxy.stop()
        self.assertEqual(path.read_bytes(), SAMPLE)

    def test_serve_its_captures_and_a_url_agree_on_routes(self):
        checker = self.checker()
        path, captures = checker.folder / "known", checker.folder / "captures"
        config = checker.save({"routes": [{"name": "shop", "path": "/shop/*"}]})
        flags = [f"--config={checker.folder / config}", f"--capture={captures}"]
        self.serve([*flags, f"--write-baseline={path}"],
                   ("/shop/ann", [STRAY]), ("/shop/bob", [STRAY]), ("/threads/17/run", [STRAY]))
        self.assertEqual({entry["route"] for entry in entries(path)}, {"shop", "/threads/*/run"})
        checker.check("captures", "--write-baseline=again", status=0)
        self.assertEqual(entries(checker.folder / "again"), entries(path))
        for target in ["/shop/eve", "/threads/18/run"]:
            process = checker.start(self.agent.url + target, "--baseline=known", "--config", config,
                                    "--request", checker.save(RUN_INPUT, "request"))
            connection = self.agent.accept()
            connection.read_message()
            connection.send(STREAM_HEAD + chunk(sse(STARTED, STRAY, FINISHED)) + LAST_CHUNK)
            self.assertIn("known error", checker.finish(process, 0)[0])


if __name__ == "__main__":
    unittest.main()
