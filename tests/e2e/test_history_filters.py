"""The filters of /live/exchanges, against a model that looks at every exchange."""
import json
import random
import subprocess
import time
import unittest
from datetime import datetime, timedelta, timezone
from pathlib import Path

from history_support import RUN_ERROR, HistoryTest, moment
from live_support import chat
from support import BINARY, FINISHED, RUN_INPUT, STARTED, STRAY, environment, run_request, sse

FILLER = Path(BINARY).parent / "tests/bench/bench_fill_history"
WINDOW = 20_000


def ended_us(row):
    return row["id"] + round(row["durationMs"] * 1000)


TESTS = {
    "route": lambda row, route: row["route"] == route,
    "severity": lambda row, name: row.get({"error": "errors", "symptom": "symptoms"}[name]),
    "rule": lambda row, rule: rule in row["rules"],
    "outcome": lambda row, outcome: row["outcome"] == outcome,
    "problem": lambda row, _: row.get("problem"),
    "threadId": lambda row, thread: row["threadId"] == thread,
    "thread": lambda row, part: any(part in row[key] for key in ("threadId", "runId", "requestId")),
    "since": lambda row, at: ended_us(row) >= at,
    "until": lambda row, at: row["id"] <= at,
}


class Filters(HistoryTest):
    def pages(self, most, **query):
        """The exchanges of up to `most` answers, and the cursor that is left."""
        found, cursor = {}, ""
        for _ in range(most):
            listing = self.get("exchanges", before=cursor, **query)
            found |= {row["id"]: row for row in listing["exchanges"]}
            self.assertEqual(listing["more"], "next" in listing)
            if not (cursor := listing.get("next", 0)):
                break
        return found, cursor

    def test_any_mix_gives_what_the_model_does(self):
        count = WINDOW + 1000
        subprocess.run([FILLER, str(count), "--history", self.file, "--max-threads", "0",
                        "--upstream", "http://agent.test"], check=True, env=environment())
        self.start_on_file()
        rows = list(self.pages(count)[0].values())
        self.assertEqual(len(rows), count)
        chance = random.Random(13)
        for _ in range(80):
            row = chance.choice(chance.choice([rows, rows[-30:]]))
            first, last = sorted(chance.choice(rows)["id"] | 1 for _ in range(2))
            choices = {
                "route": row["route"], "severity": chance.choice(["error", "symptom"]),
                "rule": next(iter(row["rules"]), "AGUI003"), "outcome": row["outcome"],
                "problem": "true", "threadId": chance.choice([row["threadId"], "shared"]),
                "thread": chance.choice([row["runId"], row["requestId"][2:7], "shared", "ab"]),
                "since": first, "until": last}
            asked = dict(chance.sample(list(choices.items()), chance.randint(1, 3)))
            with self.subTest(asked):
                found, cursor = self.pages(2, **{key: moment(value) if isinstance(value, int)
                                                 else value for key, value in asked.items()})
                passing = [each["id"] for each in rows
                           if all(TESTS[key](each, value) for key, value in asked.items())]
                self.assertEqual(sorted((id for id in found if id >= cursor), reverse=True),
                                 [id for id in passing if id >= cursor])
                self.assertLessEqual(set(found), set(passing))

        # A whole id is found at once, and a part of one by going on.
        for whole in ("request-3", "run-3"):
            self.assertEqual(self.pages(1, thread=whole), ({rows[-4]["id"]: rows[-4]}, 0))
        self.assertEqual(self.pages(1, thread="equest-3"), ({}, rows[WINDOW - 1]["id"]))
        self.assertEqual([row["requestId"] for row in self.pages(2, thread="equest-3")[0].values()],
                         ["request-3"])

    def test_ids_are_found_while_their_keys_wait_and_after_they_have_moved(self):
        def play(number):
            ids = {"threadId": "one", "runId": f"run-{number}"}
            self.ended({**STARTED, **ids}, {**FINISHED, **ids}, request_id=f"of-{number}",
                       run_input={**RUN_INPUT, **ids})
            self.assertEqual(self.listed(threadId="one"), [f"of-{n}" for n in range(number, 0, -1)])

        def waiting():
            return {name for name, in self.sql(
                "SELECT request_id FROM exchanges WHERE request_key >> 25 = 64")}

        self.start_on_file()
        for number in (1, 2, 3):
            play(number)
        self.assertLessEqual({"of-2", "of-3"}, waiting())
        keys = "SELECT request_key % ?1, thread_key % ?1, run_key % ?1 FROM exchanges ORDER BY id"
        hashes = self.sql(keys, 1 << 25)
        self.restart()
        play(4)  # The first write of a process moves them.
        self.assertEqual((waiting() - {"of-4"}, self.sql(keys, 1 << 25)[:3]), (set(), hashes))
        self.assertEqual(self.sql("SELECT id FROM exchanges WHERE thread_key >> 25 != "
                                  "request_key >> 25 OR run_key >> 25 != request_key >> 25"), [])
        play(5)
        self.assertIn("of-5", waiting())

    def test_a_time_finds_what_was_open_at_it(self):
        self.start("--max-threads", "0")
        self.ended(*chat(), request_id="earlier")
        client, agent = self.open_stream(run_request("long"))
        self.open_stream(run_request("hanging"))
        time.sleep(0.2)
        then = moment()
        time.sleep(0.002)
        self.pass_piece(client, agent, sse(*chat()))
        self.end_stream(client, agent)
        self.ended(*chat(), request_id="later")
        self.assertEqual(self.listed(since=then, until=then), ["hanging", "long"])
        self.assertEqual(self.listed(since=then), ["later", "hanging", "long"])
        self.assertEqual(self.listed(until=then), ["hanging", "long", "earlier"])
        self.assertEqual(self.listed(open="true"), ["hanging"])
        started = moment(self.exchange("earlier")["startedUnixMs"] * 1000)
        self.assertIn("earlier", self.listed(since=started, until=started))

    def test_every_form_of_rfc_3339(self):
        self.start()
        self.ended(*chat())
        east = datetime.now(timezone(timedelta(hours=5, minutes=30))) + timedelta(seconds=1)
        for text in (east.isoformat(), east.isoformat(" "), east.isoformat().replace("+", " "),
                     f"{east.astimezone(timezone.utc):%Y-%m-%dt%H:%M:%S.%f}999z",
                     "9999-12-31T23:59:60Z"):
            self.assertEqual((self.listed(until=text), self.listed(since=text)), (["run"], []))
        for text in ("1970-01-01T00:00:00Z", "0001-01-01T00:00:00-01:00"):
            self.assertEqual((self.listed(until=text), self.listed(since=text)), ([], ["run"]))

    def test_a_thread_is_exact_and_a_search_is_trimmed(self):
        self.start()
        long = "é" * 200
        for number, name in enumerate(("thread-2", "thread-20", "Thread-2", "100%_'\"", long)):
            ids = {"threadId": name, "runId": "r"}
            self.ended({**STARTED, **ids}, {**FINISHED, **ids}, request_id=f"of-{number}",
                       run_input={**RUN_INPUT, **ids})
        self.assertEqual(self.listed(threadId="thread-2"), ["of-0"])
        self.assertEqual(self.listed(thread=" thread-2\t"), ["of-1", "of-0"])
        self.assertEqual(self.listed(thread="%_'\""), ["of-3"])
        self.assertEqual((self.listed(threadId=long), self.listed(thread=long)), (["of-4"],) * 2)

    def test_failed_runs_are_problems_and_can_count_as_errors(self):
        self.start("--max-threads", "0")
        self.ended(*chat(), request_id="healthy")
        self.ended(STARTED, RUN_ERROR, request_id="failed")
        self.ended(STARTED, STRAY, FINISHED, request_id="broken")
        self.forward(run_request("502"))[1].close()
        self.proxy.wait_for("exchange", requestId="502")
        self.assertEqual(self.listed(severity="error"), ["broken"])
        for query in ({"severity": "error", "failed": "true"}, {"problem": "true"}):
            self.assertEqual(self.listed(**query), ["502", "broken", "failed"])
        self.assertEqual([row["requestId"] for row in self.get("exchanges")["exchanges"]
                          if row.get("breaksClient")], ["broken"])

    def test_a_bad_value_is_named(self):
        self.start()
        for query in ("since=yesterday", "until=2026-01-31T14:05:00", "since=2026-13-01T00:00:00Z",
                      "until=" + "9" * 200, "outcome=fine", "problem=yes", "open=1", "before=-1"):
            status, body = self.proxy.admin(f"/live/exchanges?{query}")
            self.assertEqual(status, 400, query)
            self.assertIn(query.split("=")[0], json.loads(body)["error"])


if __name__ == "__main__":
    unittest.main()
