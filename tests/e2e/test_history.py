"""What the history keeps, for how long, and which files it accepts."""
import json
import os
import stat
import subprocess
import time
import unittest
from pathlib import Path

from history_support import RUN_ERROR, HistoryTest, moment
from live_support import TEXT_START, chat, delta
from support import (BINARY, FINISHED, PATIENCE, RUN_INPUT, STARTED, STRAY, STRAY_RULE, environment,
                     run_request, sse, wait_until)

SAMPLE = Path(__file__).parent / "samples/history-v1.db"
DAY_US = 24 * 3600 * 1000 * 1000
ASKED = {**RUN_INPUT, "messages": [{"id": "u1", "role": "user", "content": "SECRET-prompt"}]}


class Lasting(HistoryTest):
    def test_a_restart_changes_no_answer(self):
        self.start_on_file("--record", "problems", "--max-event-bytes", "200")
        self.ended(*chat(delta(), delta("x" * 300)), request_id="skipped")
        self.ended(STARTED, STRAY, FINISHED, request_id="broken")
        self.pass_through("plain")
        self.forward(run_request("unreachable"))[1].close()
        self.proxy.wait_for("exchange", requestId="unreachable")
        before = self.everything()
        self.assertEqual(len(before[0]), 4)
        self.restart()
        self.assertEqual(self.everything(), before)
        self.ended(STARTED, STRAY, FINISHED)
        route, = (route for route in self.get("totals")["routes"] if route["route"] == "/agent")
        self.assertEqual(route["rules"][STRAY_RULE]["errors"], 2)

    def test_a_stream_that_a_stop_ends_is_kept_and_recorded(self):
        self.start_on_file("--record", "all", "--capture", str(self.folder()))
        for _ in range(20):
            client, agent = self.open_stream()
            self.pass_piece(client, agent, sse(STARTED, TEXT_START, delta("Half an ans")))
        self.restart()
        rows = self.get("exchanges")["exchanges"]
        self.assertEqual([(row["open"], row["events"], row.get("recorded")) for row in rows],
                         [(False, 3, True)] * 20)
        messages = self.get("conversation", id=rows[0]["id"])["messages"]
        self.assertEqual(messages[-1]["content"], "Half an ans")

    def test_kill_9_leaves_what_had_ended_and_what_was_hanging(self):
        self.start_on_file()
        self.ended(STARTED, STRAY, FINISHED, request_id="ended")
        client, agent = self.open_stream(run_request("hanging"))
        self.pass_piece(client, agent, sse(STARTED, TEXT_START))
        # Asking the proxy would have it write at once, so these look into the file.
        wait_until(lambda: self.sql("SELECT sum(events) FROM exchanges") == [(5,)], "a batch")
        self.pass_piece(client, agent, sse(delta()))
        wait_until(lambda: self.sql("SELECT sum(events) FROM exchanges") == [(6,)], "the silence")
        later = time.time_ns() // 1000
        wait_until(lambda: self.sql("SELECT 1 FROM still_open WHERE at_us > ?", later), "a batch")
        self.kill()
        self.start_on_file()
        listing = self.get("exchanges")
        self.assertEqual((listing["open"], listing["kept"]), (0, 2))
        self.assertEqual(
            [[row.get(key) for key in ("requestId", "open", "unfinished", "outcome")]
             for row in listing["exchanges"]],
            [["hanging", False, True, None], ["ended", False, None, "success"]])
        self.assertEqual(self.listed(since=moment(later)), ["hanging"])

    def test_version_1_keeps_opening(self):
        self.file.write_bytes(SAMPLE.read_bytes())
        # Its ids are times, so it is moved to today, or it would one day be too old to keep.
        shift = (int(self.file.stat().st_mtime) - 60) * 10**6 - self.sql(
            "SELECT max(id) FROM exchanges")[0][0]
        for table in ("exchanges", "captures"):
            self.sql(f"UPDATE {table} SET id = id + ?", shift)
        self.sql("UPDATE totals SET last_us = last_us + ?", shift)
        self.start_on_file()
        self.assertEqual(self.listed(), ["hanging", "plain", "failed", "broken", "healthy"])
        self.assertEqual(self.listed(threadId="t1", rule=STRAY_RULE), ["broken"])
        self.assertEqual(self.listed(outcome="run_error"), ["failed"])
        broken = self.exchange("broken")
        self.assertEqual([(each["rule"], each["eventIndex"]) for each in broken["findings"]],
                         [(STRAY_RULE, 1), ("AGUI902", -1)])
        self.assertEqual([band["type"] for band in broken["bands"]],
                         ["RUN_STARTED", "TEXT_MESSAGE_CONTENT", "RUN_FINISHED"])
        self.assertEqual(self.get("conversation", id=self.exchange("healthy")["id"])["messages"],
                         [{"id": "m1", "role": "assistant", "content": "Hello"}])
        self.assertEqual([(route["route"], route["exchanges"])
                          for route in self.get("totals")["routes"]], [("/agent", 3), ("other", 1)])


class Refusals(HistoryTest):
    def assert_refused(self, words, *flags, path=None):
        before = self.files()
        result = subprocess.run(
            [BINARY, "serve", "--upstream", "http://127.0.0.1:9", "--listen", "127.0.0.1:0",
             "--admin", "127.0.0.1:0", "--history", path or self.file, *flags],
            capture_output=True, text=True, env=environment(), timeout=PATIENCE)
        self.assertEqual(result.returncode, 2)
        self.assertRegex(result.stderr, f"^error: --history.*{words}")
        # The index of the write-ahead log is made afresh by whoever opens it first.
        self.assertEqual(*({name: content for name, content in files.items() if "-shm" not in name}
                           for files in (self.files(), before)))

    def test_a_file_that_is_not_ours(self):
        for content in (b"x", b'{"upstream": "http://agent"}\n' * 100, bytes(8192)):
            self.file.write_bytes(content)
            self.assert_refused("not a history")
        self.file.unlink()
        self.sql("PRAGMA journal_mode = WAL")
        self.sql("CREATE TABLE exchanges (id)")
        self.assert_refused("not a history")

    def test_a_newer_version(self):
        self.file.write_bytes(SAMPLE.read_bytes())
        self.sql("PRAGMA user_version = 2")
        self.assert_refused("version 2, from a newer")

    def test_a_newer_version_that_only_the_log_shows(self):
        self.start_on_file()
        self.listed()
        self.sql("PRAGMA user_version = 2")
        self.kill()
        self.assertEqual(self.file.read_bytes()[63], 1)
        link = self.folder() / "link"
        link.symlink_to(self.file)
        for path in (self.file, link):
            self.assert_refused("version 2, from a newer", path=path)

    def test_damage_to_any_page(self):
        whole = SAMPLE.read_bytes()
        damaged = [whole[:size] for size in (100, 4096, len(whole) // 2, len(whole) - 4096)]
        damaged += [whole[:at] + b"\xff" * 1000 + whole[at + 1000:]
                    for at in (100, *range(4096, len(whole), 4096))]
        for number, content in enumerate(damaged):
            with self.subTest(number):
                self.file.write_bytes(content)
                self.assert_refused("damaged")
        self.file.write_bytes(whole)
        self.sql("DROP TABLE totals")
        self.assert_refused("damaged")

    def test_a_path_that_can_be_no_file(self):
        self.assert_refused("No such file", path=self.file / "below")
        self.assert_refused("not a regular file", path=self.file.parent)
        self.assert_refused("not a regular file", path=os.devnull)

    def test_a_file_that_another_proxy_has(self):
        self.start_on_file()
        self.assert_refused("another agui-proxy")

    def test_a_history_that_is_switched_off(self):
        self.assert_refused("--live-exchanges 0", "--live-exchanges", "0")

    def test_an_empty_file_and_odd_names_are_fine(self):
        self.file.touch()
        for name in (self.file.name, ":memory:", "file:a?mode=ro"):
            self.start("--history", name, cwd=self.file.parent)
            self.ended(*chat())
            self.proxy.stop()
            self.file = self.file.parent / name
            self.assertEqual(self.sql("SELECT count(*) FROM exchanges"), [(1,)])


class Words(HistoryTest):
    def play_all(self):
        self.ended(*chat(delta("SECRET-answer")), request_id="healthy", run_input=ASKED)
        self.ended(STARTED, RUN_ERROR, request_id="failed")
        self.ended(STARTED, STRAY, FINISHED, request_id="broken")
        self.forward(run_request("unreachable"))[1].close()
        self.proxy.wait_for("exchange", requestId="unreachable")
        self.pass_through("plain")
        rows = self.get("exchanges")["exchanges"]
        return sorted(row["requestId"] for row in rows if row.get("recorded"))

    def test_none_reach_the_file_without_record(self):
        self.start_on_file("--live-payloads")
        self.assertEqual(self.play_all(), [])
        self.assertIn("SECRET-answer", json.dumps(self.exchange("healthy")["payloads"]))
        self.assertEqual((self.holds("healthy"), self.holds("SECRET")), (True, False))
        self.restart("--live-payloads")
        self.assertEqual(self.exchange("healthy")["payloads"], [])

    def test_record_keeps_problems_or_all_runs_and_has_their_captures_written(self):
        problems = ["broken", "failed", "unreachable"]
        for mode, expected in [("problems", problems), ("all", sorted([*problems, "healthy"]))]:
            self.start("--record", mode, "--capture", str(self.folder()), "--max-threads", "0")
            self.assertEqual(self.play_all(), expected)
            lines = [line for line in self.proxy.logged("exchange") if "capture" in line]
            self.assertEqual(sorted(line["requestId"] for line in lines), expected)
            for line in lines:
                path = f"/live/capture?id={self.exchange(line['requestId'])['id']}"
                self.assertEqual(self.proxy.admin(path), (200, Path(line["capture"]).read_text()))

    def test_the_files_are_private_and_what_expires_is_overwritten(self):
        self.file.touch(0o644)
        self.start_on_file("--record", "all")
        self.play_all()
        self.assertEqual({stat.S_IMODE(path.stat().st_mode) for path in self.file.parent.iterdir()},
                         {0o600})
        self.assertTrue(self.holds("SECRET-prompt"))
        self.restart("--history-max-age", "0.001")
        self.assertEqual(self.listed(), [])
        self.assertFalse(self.holds("SECRET"))

    def test_a_capture_that_is_cut_missing_or_deleted_says_so(self):
        self.start("--record", "all", "--capture", str(self.folder()),
                   "--capture-max-bytes", "4096", "--capture-max-files", "1")
        self.ended(*chat(), request_id="deleted")
        self.ended(*chat(delta("x" * 5000)), request_id="cut")
        self.ended(*chat(), request_id="missing", run_input={**RUN_INPUT, "state": "x" * 5000})
        self.assertEqual(
            [("capture" in each, each["captureResult"], each["recordResult"], "recorded" in each)
             for each in map(self.exchange, ("deleted", "cut", "missing"))],
            [(False, "whole", "whole", True), (True, "cut", "cut", True),
             (False, "too_large", "too_large", False)])
        self.assertEqual(self.proxy.metrics()["agui_history_captures_lost_total"], 1)


class Bounds(HistoryTest):
    def test_healthy_exchanges_go_before_problems_but_keep_a_tenth(self):
        self.start_on_file("--live-exchanges", "10")
        problems = [f"problem-{number}" for number in range(12)]
        for name in problems[:8]:
            self.ended(STARTED, RUN_ERROR, request_id=name)
        for number in range(12):
            self.ended(*chat(), request_id=f"healthy-{number}")
        self.assertEqual(self.listed()[::-1], [*problems[:8], "healthy-10", "healthy-11"])
        for name in problems[8:]:
            self.ended(STARTED, RUN_ERROR, request_id=name)
        self.assertEqual(self.listed()[::-1], [*problems[3:8], "healthy-11", *problems[8:]])

    def test_the_file_keeps_to_its_size_and_shrinks_to_a_lower_one(self):
        for limit in (1 << 20, 1 << 18):
            self.start_on_file("--record", "all", "--history-max-bytes", str(limit))
            self.ended(STARTED, RUN_ERROR, request_id=f"problem-{limit}")
            for number in range(60):
                self.ended(*chat(delta("x" * 30_000)), request_id=f"healthy-{number}")
            self.ended(*chat(*[delta("x" * 1000)] * 400), request_id="huge")
            self.assertEqual(self.listed()[:2], ["huge", "healthy-59"])
            self.assertIn(f"problem-{1 << 20}", self.listed())
            self.assertEqual(self.exchange("huge")["recordResult"], "cut")
            self.proxy.stop()
            self.assertIn(self.file.stat().st_size, range(limit * 3 // 4, limit + 1))
            self.assertEqual(self.sql("SELECT id FROM captures"),
                             self.sql("SELECT id FROM exchanges ORDER BY id"))

    def test_open_exchanges_push_out_no_more_than_their_share(self):
        self.start_on_file("--history-max-bytes", "256KiB")
        for _ in range(20):
            self.ended(STARTED, STRAY, FINISHED)
        for _ in range(200):
            self.open_stream(run_request("x" * 200, "/" + "x" * 1000))
        self.assertEqual(len(self.listed(problem="true")), 20)
        self.assertGreater(self.sql("PRAGMA page_count")[0][0] * 4096, 1 << 18)

    def test_recorded_exchanges_in_memory_keep_to_their_size(self):
        self.start("--record", "all", "--history-max-bytes", "256KiB", "--live-bytes", "64KiB")
        for number in range(20):
            self.ended(*chat(delta("x" * 30_000)), request_id=f"run-{number}")
        listing = self.get("exchanges")
        self.assertIn(listing["bytes"], range(200_000, (256 + 32) * 1024))
        self.assertEqual(listing["exchanges"][0]["requestId"], "run-19")

    def test_payloads_keep_to_their_memory_and_leave_their_exchanges(self):
        self.start_on_file("--live-payloads", "--live-bytes", "256KiB")
        self.ended(STARTED, STRAY, FINISHED, request_id="broken")
        for number in range(10):
            self.ended(*chat(*[delta("x" * 2000)] * 10), request_id=f"run-{number}")
        self.assertEqual([bool(self.exchange(name)["payloads"])
                          for name in ("broken", "run-0", "run-9")], [True, False, True])

    def test_age_takes_problems_and_idle_totals_too(self):
        self.start_on_file()
        self.ended(STARTED, STRAY, FINISHED, request_id="old", target="/old")
        self.ended(*chat(), request_id="recent")
        self.proxy.stop()
        self.sql("UPDATE exchanges SET id = id - iif(request_id = 'old', 31, 29) * ?", DAY_US)
        self.sql("UPDATE totals SET last_us = last_us - iif(route = '/old', 31, 29) * ?", DAY_US)
        self.start_on_file()
        self.assertEqual((self.listed(), self.get("exchanges")["kept"]), (["recent"], 1))
        self.assertEqual([route["route"] for route in self.get("totals")["routes"]], ["/agent"])

    def test_a_file_loses_a_thousandth_more_once_it_is_past_a_limit(self):
        self.start_on_file()
        for name in ("oldest", "nearly-as-old", "younger"):
            self.ended(*chat(), request_id=name)
        self.proxy.stop()
        age = "UPDATE exchanges SET id = id - ? WHERE request_id = ?"
        self.sql(age, 30 * DAY_US - DAY_US // 100, "nearly-as-old")
        self.sql(age, 30 * DAY_US - DAY_US // 10, "younger")
        self.start_on_file()
        self.assertEqual(self.listed(), ["oldest", "younger", "nearly-as-old"])
        self.sql(age, 31 * DAY_US, "oldest")
        self.assertEqual(self.listed(), ["younger"])

    def test_past_2000_kinds_a_rule_is_still_found(self):
        self.file.write_bytes(SAMPLE.read_bytes())
        self.sql("DELETE FROM exchanges")
        self.start_on_file()
        self.listed()
        self.sql("WITH n (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM n WHERE n < 2000) "
                 "INSERT INTO kinds (kind_rules) SELECT n FROM n")
        self.ended(STARTED, STRAY, FINISHED, request_id="stray")
        self.ended(STARTED, {"type": "STEP_FINISHED", "stepName": "s"}, FINISHED, request_id="step")
        self.assertEqual([self.listed(rule=rule) for rule in (STRAY_RULE, "AGUI006")],
                         [["stray"], ["step"]])
        self.assertEqual(self.sql("SELECT DISTINCT kind_rules FROM kinds JOIN exchanges "
                                  "USING (kind)"), [(None,)])

    def test_rows_that_someone_else_deletes_do_not_count_against_the_limit(self):
        self.start_on_file("--live-exchanges", "4")
        for number in range(4):
            self.ended(STARTED, RUN_ERROR, request_id=f"failed-{number}")
        self.listed()
        self.sql("DELETE FROM exchanges")
        self.ended(*chat(), request_id="after")
        self.assertEqual((self.listed(), self.get("exchanges")["kept"]), (["after"], 1))


if __name__ == "__main__":
    unittest.main()
