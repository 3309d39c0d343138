"""The flags, outputs and exit codes of `check`."""
import contextlib
import json
import os
import pty
import unittest
from xml.etree import ElementTree

from check_support import (BROKEN, BROKEN_FINDINGS, HEALTHY, ONE_WARNING, CheckTest, findings,
                           jsonl, message, run_of, stray_end)
from support import RUN_INPUT

HOSTILE = "<a b=\"&'\">]]>\x1b[2J\x00\r\n\x9b\u202e\uffff\ud800"


class ExitCodeTest(CheckTest):
    def test_the_verdict(self):
        for events, flags, status in [
            (HEALTHY, "--fail-on warning --max-warnings 0", 0),
            (BROKEN, "", 1),
            (BROKEN, "--fail-on error", 1),
            (BROKEN, "--fail-on warning", 1),
            (BROKEN, "--fail-on=none", 0),
            (BROKEN, "--max-warnings 9", 1),
            (BROKEN, "--off AGUI102", 0),
            (BROKEN, "--rule AGUI102=off", 0),
            (BROKEN, "--rule=AGUI102=warning", 0),
            (BROKEN, "--rule AGUI102=info --fail-on warning", 0),
            (BROKEN, "--off AGUI999", 1),
            (ONE_WARNING, "", 0),
            (ONE_WARNING, "--fail-on warning", 1),
            (ONE_WARNING, "--max-warnings 1", 0),
            (ONE_WARNING, "--max-warnings=0", 1),
            (ONE_WARNING, "--max-warnings 0 --fail-on none", 0),
            (ONE_WARNING, "--rule AGUI105=error", 1),
            (HEALTHY, "--features agentic-chat,shared-state --fail-on warning", 1),
        ]:
            with self.subTest(flags):
                self.check("-", "--profile", "0.x", *flags.split(), stdin=jsonl(events),
                           status=status)

    def test_bad_usage(self):
        name = self.save(jsonl(HEALTHY))
        self.assert_refused(cause="a target is required")
        for flags, cause in [
            ("other", "other: cannot read"),
            ("--nonsense", "unknown flag"),
            ("--json --junit", "choose one"),
            ("--group --sarif", "--group is for text"),
            ("--rule AGUI102", "ID=error"),
            ("--off 102", "no rule ID"),
            ("--fail-on info", "error|warning|none"),
            ("--max-warnings -1", "whole number"),
            ("--timeout soon", "seconds"),
            ("--json-file", "needs a value"),
            ("--json-file absent/report", "No such file"),
            ("--sarif-file .", "Is a directory"),
            ("--json-file a --junit-file ./a", "another report"),
            (f"--junit-file ./{name}", "also an input"),
            ("--json-file /dev/full", "No space left"),
        ]:
            with self.subTest(flags):
                self.assertIn(cause, self.finish(self.start(name, *flags.split()), 2)[1])
        self.assertEqual([path.read_bytes() for path in self.folder.iterdir()], [jsonl(HEALTHY)])

    def test_a_report_does_not_follow_a_link_that_leads_nowhere(self):
        (self.folder / "link").symlink_to("absent")
        process = self.start(self.save(jsonl(HEALTHY)), "--json-file", "link")
        self.assertIn("a link that leads nowhere", self.finish(process, 2)[1])

    def test_a_bad_header_is_not_quoted(self):
        for header in ["Bearer secret", "A b: secret", "A: secret\r\nB: c"]:
            errors = self.assert_refused("-", "--header", header, cause="--header")
            self.assertNotIn("secret", errors)

    def test_help_and_version(self):
        self.assertIn("--sarif-file PATH", self.check("--help", status=0))
        self.assertRegex(self.check("--version", status=0), r"\Aagui-proxy \d+\.\d+\.\d+\n\Z")

    def test_settings_come_from_a_config_file_and_the_environment(self):
        name = self.save(jsonl(BROKEN))
        config = self.save(b'\xef\xbb\xbf{\r\n"rule": {"AGUI102": "warning"}\r\n}\r\n', "config")
        self.check(name, "--config", config, status=0)
        self.check(name, "--config", config, env={"AGUI_PROXY_FAIL_ON": "warning"}, status=1)


class OutputTest(CheckTest):
    def test_text(self):
        self.assertRegex(
            self.check(self.save(jsonl(BROKEN[:-1])), status=1),
            r"\A✖ AGUI102  error   event 4    \S.*\n  ↳ https://\S+\n"
            r"✖ AGUI003  error   —          \S.*\n  ↳ https://\S+\n\n"
            r"2 errors, 0 warnings, 0 info across 5 events\n"
            r"1 of 7 AG-UI features exercised: agentic-chat\n"
            r"\d+ rules not evaluated:\n(  – AGUI\d+( to AGUI\d+)?: .+\n)+\Z")
        self.assertRegex(self.check(self.save(jsonl(HEALTHY)), status=0), r"\A✔ .* 5 events\n")

    def test_grouped(self):
        events = [*ONE_WARNING[:-1], *map(stray_end, "abcde")]
        self.assertRegex(
            self.check(self.save(jsonl(events)), "--group", "--profile", "0.x", status=1),
            r"\A✖ AGUI003  error   ×1  .+ — stream-level\n  ↳ .+\n"
            r"✖ AGUI102  error   ×5  .+ — events 4, 5, 6 \(\+2 more\)\n  ↳ .+\n"
            r"⚠ AGUI105  warning ×1  .+ — events 2\n  ↳ .+\n\n6 errors, 1 warning, 0 info")

    def test_json(self):
        text = self.check("-", "--json", stdin=jsonl(BROKEN), status=1)
        report = json.loads(text)
        self.assertEqual(text, json.dumps(report, indent=2) + "\n")
        self.assertEqual(list(report), ["tool", "diagnostics", "summary", "features", "skipped",
                                        "eventCount", "internalErrors", "target"])
        self.assertEqual(findings(report), BROKEN_FINDINGS)
        self.assertEqual(report["summary"], {"errors": 1, "warnings": 0, "info": 0})
        self.assertEqual((report["eventCount"], report["target"]), (6, "stdin"))

    def test_junit_parses_with_hostile_ids_and_names(self):
        name = self.save(jsonl(ONE_WARNING[:-1]) + json.dumps(stray_end(HOSTILE)).encode(),
                         os.fsdecode(b"<a&\x01\xff\"'>"))
        suites = ElementTree.fromstring(self.check(name, "--junit", "--profile=0.x", status=1))
        for element in [suites, suites[0]]:
            counts = [element.get(key) for key in ["tests", "failures", "errors", "skipped"]]
            self.assertEqual(counts, ["3", "2", "0", "1"])
        self.assertEqual([(case.get("name"), case[0].tag) for case in suites[0]],
                         [("AGUI105 (event 2)", "skipped"), ("AGUI102 (event 4)", "failure"),
                          ("AGUI003 (stream)", "failure")])
        failure = suites[0][1][0]
        self.assertIn("<a b=\"&'\">]]>\\x1b", failure.get("message"))
        self.assertEqual(failure.text.split("\n")[0], failure.get("message"))
        self.assertEqual(suites[0].get("name"), "<a&\\x01\\xff\"'>")

    def test_junit_without_findings_has_one_passing_case(self):
        suites = ElementTree.fromstring(self.check(self.save(jsonl(HEALTHY)), "--junit", status=0))
        self.assertEqual([len(case) for case in suites.iter("testcase")], [0])

    def test_files_come_in_addition_and_equal_what_would_be_printed(self):
        name = self.save(jsonl(BROKEN))
        formats = ["json", "sarif", "junit"]
        text = self.check(name, *(f"--{form}-file={form}" for form in formats), status=1)
        self.assertIn("✖ AGUI102", text)
        for form in formats:
            printed = self.check(name, f"--{form}", status=1)
            self.assertEqual((self.folder / form).read_text(), printed)

    def test_a_limit_is_never_silent(self):
        for content in [jsonl(run_of(*message("m", "x" * 500))), run_of(*message("m", "x" * 500))]:
            flags = [self.save(content), "--max-event-bytes", "300"]
            text = self.check(*flags, status=0)
            self.assertNotIn("✔", text)
            self.assertIn("Not fully checked:\n  – an event is larger than max-event-bytes", text)
            out, errors = self.finish(self.start(*flags, "--json"), 0)
            self.assertIn("max-event-bytes", json.loads(out)["unchecked"][0])
            self.assertIn("max-event-bytes", errors)

    def test_totals_are_exact_past_the_limit_on_findings(self):
        events = run_of(*map(stray_end, "abcdefg"))
        report = self.report(self.save(jsonl(events)), "--max-findings", "2")
        self.assertEqual((report["summary"]["errors"], report["omittedDiagnostics"]), (7, 5))

    def test_findings_print_while_the_input_is_still_open(self):
        process = self.start("-")
        process.stdin.write(jsonl(BROKEN[:-1]))
        process.stdin.flush()
        self.assertIn(b"AGUI102", process.stdout.readline())
        self.finish(process, 1)


class RequestTest(CheckTest):
    def test_a_recording_is_judged_against_its_request(self):
        delta = {"type": "STATE_DELTA", "delta": [{"op": "remove", "path": "/a"}]}
        name = self.save(jsonl(run_of(delta)))
        request = json.dumps(RUN_INPUT | {"state": {"a": 1}}, indent=1).replace("\n", "\r\n")
        saved = self.save(request.encode("utf-8-sig"), "request")
        self.assertEqual(findings(self.report(name, "--request", saved, status=0)), [])
        saved = self.save(RUN_INPUT, "request")
        self.assertEqual(findings(self.report(name, "--request", saved)), [("AGUI302", 1)])

    def test_a_bad_request_file_is_refused(self):
        self.assert_refused("-", "--request", "absent", cause="No such file")
        for content, cause in [(b"", "not valid JSON"), (b'{\n"a": 1,\n}', "line 3"),
                               (b"[]", "one JSON object"), ("{}".encode("utf-16"), "UTF-16"),
                               (b'{"a": "\xe9"}', "not UTF-8")]:
            self.assert_refused("-", "--request", self.save(content), cause=cause)


class TerminalTest(CheckTest):
    def setUp(self):
        super().setUp()
        self.screen, self.terminal = pty.openpty()
        self.addCleanup(os.close, self.screen)

    def test_a_terminal_is_no_input(self):
        self.assert_trouble(self.start("-", stdin=self.terminal), "is a terminal")
        os.close(self.terminal)

    def test_colour_needs_a_terminal_and_no_refusal(self):
        name = self.save(json.dumps(stray_end(HOSTILE)).encode())
        for flags, env in [(["--no-color"], {}), ([], {"NO_COLOR": "1"}), ([], {})]:
            self.start(name, "--profile=0.x", *flags, env={"TERM": "xterm", **env},
                       stdout=self.terminal).wait()
        os.close(self.terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while piece := os.read(self.screen, 4096):
                shown += piece
        lines = [line for line in shown.split(b"\n") if b"AGUI102" in line]
        self.assertEqual([b"\x1b" in line for line in lines], [False, False, True])
        self.assertNotIn(b"\x1b[2J", shown)

    def test_long_work_shows_progress(self):
        process = self.start("-", env={"TERM": "xterm"}, stderr=self.terminal)
        os.close(self.terminal)
        process.stdin.write(jsonl(HEALTHY))
        process.stdin.flush()
        shown = b""
        while b"checking: 5 events" not in shown:
            shown += os.read(self.screen, 4096)
        self.assertIn("✔".encode(), process.communicate()[0])


if __name__ == "__main__":
    unittest.main()
