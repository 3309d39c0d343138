"""--capture: what is saved, how it replays, and what happens at each limit."""
import base64
import gzip
import json
import os
import resource
import signal
import subprocess
import time
import unittest
from pathlib import Path

from capture_support import logged, replayed, run_check
from support import (BINARY, FINISHED, LAST_CHUNK, PATIENCE, RUN_INPUT, STARTED, STRAY, STRAY_RULE,
                     STREAM_HEAD, ProxyTest, chunk, environment, request, run_request, sse,
                     wait_until)

BROKEN = (STARTED, STRAY, FINISHED)
SAMPLE = Path(__file__).parent / "samples" / "capture-v1.json"
JSON_TYPE = "Content-Type: application/json"


def filler(size):
    return {"type": "CUSTOM", "name": "filler", "value": "x" * size}


def bytes_of(holder):
    return holder["text"].encode() if "text" in holder else base64.b64decode(holder["base64"])


def body_of(capture):
    return b"".join(map(bytes_of, capture["response"]["reads"]))


def rules(findings):
    return [finding["rule"] for finding in findings]


class CaptureTest(ProxyTest):
    def setUp(self):
        self.captures = self.folder() / "new" / "captures"

    def start_capturing(self, *flags, **options):
        self.start("--capture", str(self.captures), "--max-threads", "0", *flags, **options)

    def line(self, request_id="run"):
        return self.proxy.wait_for("exchange", requestId=request_id)

    def exchange(self, request_id, *events, **options):
        self.play(*(events or BROKEN), request_id=request_id, **options)
        return self.line(request_id)

    def assert_replays(self, request_id="run"):
        """Returns the capture, and the rules of its findings."""
        line = self.line(request_id)
        self.assertEqual(line["captureResult"], "whole")
        findings = replayed(line["capture"])
        self.assertEqual(findings, logged(self.proxy, line))
        return json.loads(Path(line["capture"]).read_text("ascii")), rules(findings)

    def assert_lost(self, line, reason):
        self.assertEqual((line["captureResult"], line.get("capture")), (reason, None))
        series = f'agui_captures_failed_total{{reason="{reason}"}}'
        self.assertEqual(self.proxy.metrics()[series],
                         len(self.proxy.logged("exchange", captureResult=reason)))


class Contents(CaptureTest):
    def test_only_an_exchange_with_a_warning_or_error_gets_a_private_file(self):
        self.start_capturing()
        self.assert_still_serves()
        self.assertNotIn("captureResult", self.exchange("healthy", STARTED, FINISHED))
        file = Path(self.exchange("../peer")["capture"])
        self.assertEqual(list(self.captures.iterdir()), [file])
        self.assertRegex(file.name, r"\Acapture-\d{8}T\d{6}\.\d{6}Z-[0-9a-f]{8}\.json\Z")
        self.assertEqual([path.stat().st_mode & 0o777 for path in (file, self.captures)],
                         [0o600, 0o700])
        capture, found = self.assert_replays("../peer")
        self.assertIn(STRAY_RULE, found)
        self.assertEqual(json.loads(capture["request"]["body"]["text"]), RUN_INPUT)
        self.assertEqual(body_of(capture), sse(*BROKEN))
        self.assertEqual(self.proxy.metrics()['agui_captures_total{result="whole"}'], 1)

    def test_credentials_and_the_query_are_removed(self):
        self.start_capturing()
        names = ["Authorization", "Cookie", "X-Api-Key", "X-Made-Up", "Referer"]
        headers = [JSON_TYPE, "X-Request-Id: run", "User-Agent: caf\xe9", "Via: a", "via: b",
                   *(f"{name}: SECRET" for name in names)]
        _, agent, _, _ = self.forward(
            request("POST", "/agent?key=SECRET", headers, json.dumps(RUN_INPUT).encode()))
        agent.send(STREAM_HEAD[:-2] + b"Set-Cookie: SECRET\r\nLocation: /?SECRET\r\n\r\n" +
                   chunk(sse(*BROKEN)) + LAST_CHUNK)
        capture, _ = self.assert_replays()
        self.assertNotIn("SECRET", json.dumps(capture))
        kept = capture["request"]["headers"]
        self.assertEqual((kept["user-agent"], kept["via"].replace(" ", "")), ("caf\xe9", "a,b"))

    def test_bytes_are_kept_as_they_came(self):
        self.start_capturing()
        pieces = [sse(STARTED),
                  b'data: {"type":"CUSTOM","name":"\xc3', b'\xa9","value":"\xff"}\n\n',
                  b": \x00\r\n", ": \u2028\U0001f600\n".encode(), sse(STRAY, FINISHED)]
        client, agent = self.open_stream()
        for piece in pieces:
            self.pass_piece(client, agent, piece)
        self.end_stream(client, agent)
        capture, _ = self.assert_replays()
        self.assertEqual(list(map(bytes_of, capture["response"]["reads"])), pieces)

    def test_compressed_bodies(self):
        self.start_capturing()
        asked, answer = gzip.compress(json.dumps(RUN_INPUT).encode()), gzip.compress(sse(*BROKEN))
        _, agent, _, _ = self.forward(request(
            "POST", "/", [JSON_TYPE, "Content-Encoding: gzip", "X-Request-Id: run"], asked))
        agent.send(STREAM_HEAD[:-2] + b"Content-Encoding: gzip\r\n\r\n" +
                   chunk(answer) + LAST_CHUNK)
        capture, found = self.assert_replays()
        self.assertIn(STRAY_RULE, found)
        self.assertEqual((bytes_of(capture["request"]["body"]), body_of(capture)), (asked, answer))

    def test_each_ending_replays(self):
        self.start_capturing()
        for kind, end in {"complete": self.end_stream, "broken": lambda _, agent: agent.reset(),
                          "abandoned": lambda client, _: client.reset()}.items():
            ends = self.open_stream(run_request(kind))
            self.pass_piece(*ends, sse(STARTED, STRAY))
            end(*ends)
            self.assertEqual(self.assert_replays(kind)[0]["ending"]["kind"], kind)

    def test_events_under_an_error_status(self):
        self.start_capturing("--profile", "1.0")
        client, agent, _, _ = self.forward(run_request())
        agent.send(STREAM_HEAD.replace(b"200 OK", b"500 Oops"))
        client.read_head()
        self.pass_piece(client, agent, sse(STARTED))
        self.end_stream(client, agent)
        self.assertEqual(self.assert_replays()[0]["response"]["status"], 500)

    def test_a_silence_replays_under_the_recorded_window(self):
        self.start_capturing("--keepalive-window", "0.1", "--rule", "AGUI506=warning")
        client, agent = self.open_stream()
        self.pass_piece(client, agent, sse(STARTED))
        self.proxy.wait_for("finding", rule="AGUI506")
        self.pass_piece(client, agent, sse(FINISHED))
        self.end_stream(client, agent)
        self.assertIn("AGUI506", self.assert_replays()[1])
        patient = replayed(self.line()["capture"], "--keepalive-window", "99")
        self.assertNotIn("AGUI506", rules(patient))

    def test_a_stall_of_the_proxy_replays_as_proxy_delay(self):
        self.start_capturing("--keepalive-window", "1")
        client, agent = self.open_stream()
        self.pass_piece(client, agent, sse(STARTED))
        self.proxy.process.send_signal(signal.SIGSTOP)
        time.sleep(1.5)
        self.proxy.process.send_signal(signal.SIGCONT)
        self.pass_piece(client, agent, sse(STRAY, FINISHED))
        self.end_stream(client, agent)
        reads = self.assert_replays()[0]["response"]["reads"]
        self.assertGreater(sum(read.get("ownMs", 0) for read in reads), 1000)

    def test_flags_win_over_the_recorded_settings(self):
        self.start_capturing("--profile", "0.x", "--rule", f"{STRAY_RULE}=warning")
        file = self.exchange("run")["capture"]
        self.assert_replays()
        for flags, status in [((), 0), (("--off", "AGUI902"), 0), (("--profile", "1.0"), 0),
                              (("--rule", f"{STRAY_RULE}=error"), 1)]:
            self.assertEqual(run_check(file, *flags).returncode, status, flags)
        self.assertNotEqual(replayed(file), replayed(file, "--profile", "1.0"))

    def test_a_finding_from_thread_memory_is_missed_aloud(self):
        self.start("--capture", str(self.captures), "--rule", "AGUI1002=warning")
        self.exchange("first", STARTED, FINISHED)
        line = self.exchange("again", STARTED, FINISHED)
        self.assertIn("earlier exchanges", run_check(line["capture"]).stderr)


class Limits(CaptureTest):
    def test_a_long_response_is_cut_and_says_so(self):
        self.start_capturing("--capture-max-bytes", "8K")
        # The second fits in memory, and outgrows the limit only when it is escaped.
        paddings = {"plain": sse(filler(1000)), "escaped": b":" + b"\x01" * 300 + b"\n"}
        for name, padding in paddings.items():
            client, agent = self.open_stream(run_request(name))
            for piece in [sse(STARTED, STRAY), *[padding] * 10, sse(FINISHED, STARTED)]:
                self.pass_piece(client, agent, piece)
            self.end_stream(client, agent)
            line = self.line(name)
            self.assertEqual(line["captureResult"], "cut")
            self.assertLessEqual(os.path.getsize(line["capture"]), 8192)
            self.assertIn("only the start", run_check(line["capture"]).stdout)
            result = run_check(line["capture"], "--json")
            self.assertIn("only the start", result.stderr)
            found = rules(json.loads(result.stdout)["diagnostics"])
            self.assertIn(STRAY_RULE, found)
            self.assertLess(set(found), set(rules(logged(self.proxy, line))))

    def test_a_cut_before_the_findings_does_not_pass(self):
        for severity in ("error", "warning"):
            self.start_capturing("--capture-max-bytes", "8K", "--rule", f"{STRAY_RULE}={severity}")
            client, agent = self.open_stream()
            for event in [STARTED, filler(9000), STRAY, FINISHED]:
                self.pass_piece(client, agent, sse(event))
            self.end_stream(client, agent)
            line = self.line()
            result = run_check(line["capture"])
            self.assertEqual(result.returncode, 2)
            self.assertIn(f"{line['errors']} errors and {line['warnings']} warnings", result.stderr)

    def test_a_request_that_does_not_fit_leaves_no_file(self):
        self.start_capturing("--capture-max-bytes", "8K")
        for name, state in {"plain": "x" * 9000, "escaped": '"' * 2500}.items():
            line = self.exchange(name, run_input=RUN_INPUT | {"state": state})
            self.assert_lost(line, "too_large")
        self.assertEqual(os.listdir(self.captures), [])

    def test_of_an_upload_only_the_start_is_kept(self):
        self.start_capturing()
        ends = self.open_stream(request("POST", "/", ["X-Request-Id: run"], b"-" * 200_000))
        self.pass_piece(*ends, sse(*BROKEN))
        self.end_stream(*ends)
        asked = self.assert_replays()[0]["request"]
        self.assertEqual((len(asked["body"]["text"]), asked["cut"]), (65536, True))

    def test_memory_is_shared_and_other_streams_take_none(self):
        self.start_capturing("--capture-memory-bytes", "32K")
        large = RUN_INPUT | {"state": "x" * 20_000}
        other = self.open_stream(request("POST", "/", [JSON_TYPE], b'{"a": "%s"}' % (b"x" * 9000)))
        for _ in range(40):
            self.pass_piece(*other, sse({"choices": "x" * 1000}))
        holder = self.open_stream(run_request("holder", run_input=large))
        self.assert_lost(self.exchange("crowded", run_input=large), "no_memory")
        self.pass_piece(*holder, sse(*BROKEN))
        self.end_stream(*holder)
        self.assert_replays("holder")
        self.assertEqual(self.exchange("alone", run_input=large)["captureResult"], "whole")

    def test_the_oldest_captures_make_room_and_nothing_else_does(self):
        self.captures.mkdir(parents=True)
        old = "capture-20000101T000000.000000Z-0000000%d.json"
        foreign = [self.captures / name for name in ("kept.json", old % 1, old % 2, old % 3)]
        foreign[0].write_bytes(SAMPLE.read_bytes())
        foreign[1].write_text("{}")
        foreign[2].symlink_to(foreign[0])
        os.mkfifo(foreign[3])
        written = []
        for _ in range(2):
            self.start_capturing("--capture-max-files", "3")
            written += [Path(self.exchange(name)["capture"]) for name in "ab"]
            self.assertCountEqual(self.captures.iterdir(), foreign + written[-3:])
            self.proxy.process.terminate()
            self.proxy.process.wait(PATIENCE)

    def test_a_write_that_fails_stops_nothing_and_leaves_nothing(self):
        self.start_capturing()
        resource.prlimit(self.proxy.process.pid, resource.RLIMIT_FSIZE, (8192, 8192))
        for name in "ab":
            self.assert_lost(self.exchange(name, STARTED, filler(9000), STRAY), "write_failed")
        self.assertEqual(len(self.proxy.logged("notice", event="capture_failed")), 1)
        self.captures.rmdir()
        self.assert_lost(self.exchange("gone"), "write_failed")
        notices = self.proxy.logged("notice", event="capture_failed")
        self.assertIn("No such file", notices[1]["message"])
        self.captures.mkdir()
        self.exchange("back")
        self.assert_replays("back")

    def test_a_folder_that_cannot_be_used(self):
        for folder in (SAMPLE, SAMPLE / "below", "/proc"):
            result = subprocess.run(
                [BINARY, "serve", "--upstream", "http://127.0.0.1:1", "--listen", "127.0.0.1:0",
                 "--admin", "127.0.0.1:0", "--capture", folder],
                env=environment(), text=True, capture_output=True, timeout=PATIENCE)
            self.assertEqual(result.returncode, 2)
            self.assertIn(f"--capture: cannot write to {folder}: ", result.stderr)

    def test_stopping_waits_for_captures(self):
        self.start_capturing("--drain-timeout", "0")
        for number in range(20):
            self.pass_piece(*self.open_stream(run_request(str(number))), sse(STARTED, STRAY))
        self.proxy.process.terminate()
        self.proxy.process.wait(PATIENCE)
        named = [Path(self.line(str(number))["capture"]) for number in range(20)]
        self.assertCountEqual(self.captures.iterdir(), named)
        self.assert_replays("19")

    def test_a_watcher_sees_only_whole_captures(self):
        self.start_capturing()

        def first_sight():
            while not (files := list(self.captures.iterdir())) and time.monotonic() < deadline:
                pass
            return [json.loads(file.read_bytes()) for file in files]

        deadline = time.monotonic() + PATIENCE
        seen = self.in_background(first_sight)
        self.pass_piece(*(ends := self.open_stream()), sse(STARTED, STRAY))
        for _ in range(100):
            self.pass_piece(*ends, sse(filler(30_000)))
        self.end_stream(*ends)
        wait_until(seen.done, "the capture")
        self.assertEqual([capture["ending"]["kind"] for capture in seen.result()], ["complete"])


class Sample(ProxyTest):
    """The sample was written by the first release, and must never be changed."""

    def setUp(self):
        self.capture = json.loads(SAMPLE.read_bytes())
        self.file = self.folder() / "saved"

    def assert_refused(self, text, cause):
        self.file.write_text(text)
        result = run_check(self.file)
        self.assertEqual(result.returncode, 2)
        self.assertIn(cause, result.stderr)

    def test_version_1_keeps_opening(self):
        found = [(one["rule"], one["severity"], one["eventIndex"]) for one in replayed(SAMPLE)]
        self.assertEqual(
            [finding for finding in found if finding[1] != "info"],
            [("AGUI506", "warning", -1), (STRAY_RULE, "error", 2), ("AGUI508", "error", -1)])

    def test_it_opens_however_it_was_saved(self):
        later = self.capture | {"later": "x" * 2_000_000}
        later["settings"] = later["settings"] | {"added": 1}
        for text in ["\ufeff" + SAMPLE.read_text().replace("\n", "\r\n"), json.dumps(self.capture),
                     json.dumps(self.capture, indent="\t", sort_keys=True, ensure_ascii=False),
                     "\n" + json.dumps(json.loads(SAMPLE.read_bytes(), parse_int=float)),
                     json.dumps(later), json.dumps(later, indent=2, sort_keys=True)]:
            self.file.write_bytes(text.encode())
            self.assertEqual(replayed(self.file), replayed(SAMPLE))

    def test_a_newer_or_damaged_capture_is_refused(self):
        self.assert_refused(json.dumps({"format": self.capture["format"], "version": 2}),
                            "has version 2")
        self.assert_refused(SAMPLE.read_text()[:-20], "cut short")
        for member in ("version", "settings", "request", "response", "ending"):
            self.assert_refused(json.dumps(self.capture | {member: "?"}), member)
        self.assert_refused(json.dumps(self.capture | {"settings": {"profile": "9"}}), "profile")
        for read in ({"text": ""}, {"atMs": 1e300, "text": ""}, {"atMs": 1, "base64": "?"}, 7):
            self.capture["response"]["reads"] = [read]
            self.assert_refused(json.dumps(self.capture), "response.reads")


if __name__ == "__main__":
    unittest.main()
