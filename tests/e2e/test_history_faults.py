"""A full, read-only or slow disk loses history, says so, and touches no stream and no probe."""
import contextlib
import errno
import resource
import sqlite3
import unittest

from history_support import HistoryTest
from live_support import chat, delta
from support import FINISHED, RUN_INPUT, STARTED, STRAY, run_request, sse, wait_until
from test_faults import FaultTest


class Disk(HistoryTest, FaultTest):
    def lost(self, reason):
        return self.proxy.metrics()[f'agui_history_lost_total{{reason="{reason}"}}']

    def notices(self, event):
        return [line["message"] for line in self.proxy.lines if line.get("event") == event]

    def await_notice(self, event):
        return wait_until(lambda: self.notices(event), event)[0]

    def test_one_that_fills_up_or_turns_read_only_and_recovers(self):
        for error, words in [(errno.ENOSPC, "disk is full"), (errno.EROFS, "Read-only")]:
            self.setUp()
            self.start_faulty("--history", str(self.file), "--max-threads", "0")
            self.open_bystander()
            self.ended(*chat(), request_id="before")
            client, agent = self.open_stream(run_request("straddling"))
            self.pass_piece(client, agent, sse(*chat()))
            self.assertEqual(self.listed(), ["straddling", "before", "bystander"])

            self.switches.disk_errno = error
            self.end_stream(client, agent)
            self.proxy.wait_for("exchange", requestId="straddling")
            for number in range(2):
                self.ended(*chat(), request_id=f"lost-{number}")
                self.assert_bystander_flows()
                listing = self.get("exchanges")
            self.assertEqual((listing["lost"], listing["kept"]), (3, 1))
            self.assertEqual(self.lost("write_failed"), 3)
            self.assertIn(words, listing["fault"])
            self.assertIn(words, self.await_notice("history_failed"))

            self.switches.disk_errno = 0
            self.ended(*chat(), request_id="after")
            self.assertEqual([(row["requestId"], row["open"], "unfinished" in row)
                              for row in self.get("exchanges")["exchanges"]],
                             [("after", False, False), ("straddling", False, True),
                              ("before", False, False), ("bystander", True, False)])
            self.assertIn("3 exchanges", self.await_notice("history_recovered"))
            self.assertEqual(len(self.notices("history_failed")), 1)
            self.assertNotIn("fault", self.get("exchanges"))
            self.assertEqual(self.get("totals")["routes"][0]["exchanges"], 5)
            self.assert_bystander_ends_well()

    def test_one_that_hangs(self):
        self.start_faulty("--history", str(self.file), "--live-payloads", "--live-bytes", "1MiB")
        self.addCleanup(setattr, self.switches, "disk_hangs", 0)
        self.listed()
        writes = self.switches.disk_writes
        self.switches.disk_hangs = 1
        self.open_bystander()
        wait_until(lambda: self.switches.disk_writes > writes, "a write")
        query = self.in_background(self.proxy.admin, "/live/exchanges")
        steps = [{"type": "CUSTOM", "name": "a.b", "value": "x" * 2000}, delta("x" * 2000)] * 16
        played = 0
        while not self.lost("backlog"):
            played += 1
            self.ended(*chat(*steps), request_id=str(played))
            self.assertLess(played, 400)
        self.assert_bystander_flows()
        self.assertEqual(self.proxy.admin("/healthz")[0], 200)
        self.assertIn("too slow", self.await_notice("history_failed"))
        status, body = query.result()
        self.assertEqual((status, "too slow" in body), (503, True))

        self.switches.disk_hangs = 0
        wait_until(lambda: self.proxy.admin("/live/exchanges")[0] == 200, "the history")
        self.assertEqual(self.get("exchanges")["kept"] + self.lost("backlog"), played)
        self.assert_bystander_ends_well()

    def test_one_that_is_full_at_the_start_leaves_the_history_in_memory(self):
        self.start_on_file(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
        self.assertRegex(self.await_notice("history_failed"), "File too large.*in memory")
        self.ended(*chat())
        self.assertEqual((self.listed(), self.lost("write_failed")), (["run"], 1))
        self.assertFalse(self.get("exchanges")["persistent"])
        self.restart()
        self.assertTrue(self.get("exchanges")["persistent"])

    def test_one_with_little_room_gives_up_healthy_captures_first(self):
        limit = (400_000, 400_000)
        self.start_on_file("--record", "all",
                           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
        self.ended(STARTED, STRAY, FINISHED, request_id="broken")
        self.ended(*chat(delta("x" * 500_000)), request_id="large")
        self.assertEqual([self.exchange(name)["recordResult"] for name in ("broken", "large")],
                         ["whole", "write_failed"])
        self.assertIn("File too large", self.await_notice("history_failed"))
        self.assertEqual(self.proxy.metrics()["agui_history_captures_lost_total"], 1)
        self.restart()
        self.assertEqual(self.listed(), ["large", "broken"])

    def test_a_reader_that_never_ends_does_not_fill_the_disk(self):
        self.start_on_file("--record", "all")
        self.listed()
        with contextlib.closing(sqlite3.connect(self.file)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM exchanges").fetchall()
            for number in range(6):
                self.ended(*chat(), request_id=str(number),
                           run_input={**RUN_INPUT, "forwardedProps": "x" * 7_000_000})
                wait_until(lambda: self.lost("write_failed") + self.sql(
                    "SELECT count(*) FROM captures")[0][0] > number, "a batch")
            self.assertIn("does not stop reading", self.await_notice("history_failed"))
        self.ended(*chat(), request_id="after")
        self.assertEqual(self.listed(), ["after", "4", "3", "2", "1", "0"])
        self.assertLess(len(self.files()["history.db-wal"]), 1 << 20)

    def test_a_file_that_is_deleted(self):
        self.start_on_file()
        self.listed()
        self.file.unlink()
        self.ended(*chat())
        self.assertEqual((self.listed(), self.lost("write_failed")), (["run"], 1))
        self.assertIn("moved or deleted", self.await_notice("history_failed"))


if __name__ == "__main__":
    unittest.main(defaultTest="Disk")
