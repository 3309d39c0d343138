"""The proxy as a CI gate: /report, report files, and the exit status."""
import json
import subprocess
import unittest
from xml.etree import ElementTree

from support import (BINARY, FINISHED, PATIENCE, RUN_INPUT, STARTED, STRAY, STRAY_RULE, ProxyTest,
                     environment, run_request, sse)

AS_WARNING = f"--rule {STRAY_RULE}=warning"


class GateTest(ProxyTest):
    def report(self):
        status, text = self.proxy.admin("/report")
        self.assertEqual(status, 200)
        return json.loads(text)

    def stop_with(self, status):
        self.proxy.expected_status = status
        self.proxy.stop()

    def test_the_report_has_findings_of_streams_that_are_still_open(self):
        self.start()
        self.assertEqual(self.report()["diagnostics"], [])
        request_id = '<a href="x">&'
        self.pass_piece(*self.open_stream(run_request(request_id, "/agent?key=secret")),
                        sse(STARTED, STRAY))
        self.proxy.wait_for("finding")
        [found] = self.report()["diagnostics"]
        self.assertEqual((found["rule"], found["runId"], found["origin"]),
                         (STRAY_RULE, "r1", f"request {request_id} (POST /agent)"))
        self.assertEqual(json.loads(self.proxy.admin("/report?format=json")[1]), self.report())
        [result] = json.loads(self.proxy.admin("/report?format=sarif")[1])["runs"][0]["results"]
        self.assertEqual((result["ruleId"], result["locations"]), (STRAY_RULE, [
            {"physicalLocation": {"artifactLocation": {"uri": "endpoint/agent"},
                                  "region": {"startLine": 1}}}]))
        [case] = ElementTree.fromstring(self.proxy.admin("/report?format=junit")[1])[0]
        self.assertEqual(case.get("name"), f"{STRAY_RULE} (event 1) in {found['origin']}")
        self.assertEqual(self.proxy.admin("/report?format=pdf")[0], 400)

    def test_the_report_is_bounded_and_exact_across_workers(self):
        self.start("--workers", "3", "--report-findings", "5", "--max-findings", "150",
                   "--off", "AGUI902")
        strays = [STRAY | {"messageId": str(number)} for number in range(200)]
        streams = [self.open_stream(run_request(str(number))) for number in range(12)]
        for client, agent in streams:
            self.pass_piece(client, agent, sse(STARTED, *strays, FINISHED))
            self.end_stream(client, agent)
            self.report()
        for number in range(12):
            self.proxy.wait_for("exchange", requestId=str(number))
        report = self.report()
        self.assertEqual((report["summary"]["errors"], report["eventCount"]), (2400, 2424))
        self.assertEqual([found["rule"] for found in report["diagnostics"]].count(STRAY_RULE), 5)
        self.assertEqual(len(report["diagnostics"]) + report["omittedDiagnostics"],
                         sum(report["summary"].values()))
        self.assertEqual(report["features"]["agentic-chat"], "exercised")

    def test_the_exit_status(self):
        for flags, status in [
            ("", 0),
            ("--json-file /dev/null", 0),
            ("--fail-on none --max-warnings 0", 0),
            ("--fail-on error", 1),
            ("--max-warnings 5", 1),
            (f"{AS_WARNING} --fail-on error", 0),
            (f"{AS_WARNING} --fail-on warning", 1),
            (f"{AS_WARNING} --max-warnings 1", 0),
            (f"{AS_WARNING} --max-warnings 0", 1),
        ]:
            with self.subTest(flags):
                self.start(*flags.split())
                self.play(STARTED, STRAY, FINISHED)
                self.proxy.wait_for("exchange")
                self.stop_with(status)
                self.assertEqual(len(self.proxy.logged("notice", event="gate_failed")), status)

    def test_files_are_written_at_the_end_and_include_streams_that_were_cut(self):
        folder = self.folder()
        self.start("--fail-on=error",
                   *(f"--{form}-file={folder / form}" for form in ["json", "sarif", "junit"]))
        self.play(STARTED, FINISHED)
        request = run_request("open", run_input=RUN_INPUT | {"threadId": "t2"})
        self.pass_piece(*self.open_stream(request), sse(STARTED | {"threadId": "t2"}, STRAY))
        self.assertEqual(list(folder.iterdir()), [])
        self.stop_with(1)
        report = json.loads((folder / "json").read_text())
        self.assertEqual((report["summary"]["errors"], report["eventCount"]), (1, 4))
        self.assertEqual(report["target"], self.agent.url)
        self.assertIn(STRAY_RULE, (folder / "sarif").read_text())
        self.assertEqual(ElementTree.parse(folder / "junit").getroot().get("failures"), "1")

    def test_a_gate_that_saw_no_ag_ui_says_so(self):
        path = self.folder() / "report"
        self.start("--fail-on=error", f"--json-file={path}")
        self.assert_still_serves()
        self.stop_with(0)
        self.assertEqual(json.loads(path.read_text())["unchecked"],
                         ["no AG-UI exchange was validated"])
        self.assertTrue(self.proxy.logged("notice", event="nothing_validated"))

    def test_an_unwritable_file_fails_at_the_start(self):
        result = subprocess.run(
            [BINARY, "serve", "--upstream=http://127.0.0.1:1", "--listen=127.0.0.1:0",
             "--admin=127.0.0.1:0", f"--junit-file={self.folder()}/absent/report"],
            capture_output=True, text=True, env=environment(), timeout=PATIENCE, check=False)
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertRegex(result.stderr, "error: --junit-file: cannot write .*No such file")


if __name__ == "__main__":
    unittest.main()
