"""The JSON behind the live page: what it holds, and its bounds."""
import json
import threading
import time
import unittest

from live_support import TEXT_START, LiveTest, chat, delta
from support import (FINISHED, LAST_CHUNK, PATIENCE, RUN_INPUT, STARTED, STRAY, STRAY_RULE, chunk,
                     run_request, sse, wait_until)


def steps(count):
    kinds = ("STEP_STARTED", "STEP_FINISHED")
    return [{"type": kind, "stepName": "s"} for _ in range(count) for kind in kinds]


def shape(exchange):
    return [(band.get("type"), band["index"], band["count"]) for band in exchange["bands"]]


def of_rule(exchange, rule=STRAY_RULE):
    return [finding for finding in exchange["findings"] if finding["rule"] == rule]


class History(LiveTest):
    def test_a_finding_shows_while_its_stream_is_open(self):
        self.start()
        client, agent = self.open_stream()
        self.pass_piece(client, agent, sse(STARTED, STRAY))
        wait_until(lambda: self.listed(severity="error"), "the finding")
        exchange = self.exchange()
        self.assertEqual([exchange[key] for key in ("open", "route", "threadId", "status")],
                         [True, "/agent", "t1", 200])
        finding, = of_rule(exchange)
        logged = self.proxy.wait_for("finding", rule=STRAY_RULE)
        for key in ("severity", "message", "eventIndex", "eventType", "pointer", "specUrl"):
            self.assertEqual(finding[key], logged[key])
        self.assertTrue(self.get("rules")[STRAY_RULE]["fix"])

        self.pass_piece(client, agent, sse(FINISHED))
        self.end_stream(client, agent)
        self.proxy.wait_for("exchange")
        self.assertEqual([self.exchange()[key] for key in ("open", "outcome")], [False, "success"])

    def test_an_exchange_names_its_capture(self):
        self.start("--capture", str(self.folder()), "--live-exchanges", "2")
        for name in ("first", "second", "third"):
            self.ended(STARTED, STRAY, FINISHED, request_id=name)
            self.assertEqual(self.exchange(name)["capture"],
                             self.proxy.wait_for("exchange", requestId=name)["capture"])
        self.pass_through("plain")
        self.assertNotIn("capture", self.exchange("plain"))

    def test_a_long_run_of_one_type_is_one_band(self):
        self.start()
        self.ended(*chat(*[delta()] * 100))
        self.assertEqual(shape(self.exchange()), [
            ("RUN_STARTED", 0, 1), ("TEXT_MESSAGE_START", 1, 1), ("TEXT_MESSAGE_CONTENT", 2, 100),
            ("TEXT_MESSAGE_END", 102, 1), ("RUN_FINISHED", 103, 1)])

    def test_100000_deltas_stay_small(self):
        self.start()
        client, agent = self.open_stream()
        self.pass_piece(client, agent, sse(STARTED, TEXT_START))
        piece = sse(delta()) * 500
        for _ in range(200):
            self.pass_piece(client, agent, piece)
        exchange = self.once_it_has(100_002)
        self.assertEqual(sum(band["count"] for band in exchange["bands"]), 100_002)
        # A busy machine adds a band with each of its stalls.
        self.assertLess(self.get("exchanges")["bytes"], 4096)

    def test_a_pause_and_a_finding_each_part_a_band(self):
        self.start()
        client, agent = self.open_stream()
        self.pass_piece(client, agent, sse(STARTED, TEXT_START, delta(), delta(), delta()))
        self.once_it_has(5)
        time.sleep(0.3)
        self.pass_piece(client, agent, sse(delta(), delta(), STRAY, delta(), delta()))
        bands = self.once_it_has(10)["bands"][2:]
        self.assertEqual([(band["index"], band["count"]) for band in bands],
                         [(2, 3), (5, 2), (7, 1), (8, 2)])
        self.assertGreaterEqual(bands[1]["firstMs"] - bands[0]["lastMs"], 300)

    def test_filters(self):
        self.start()
        other = {"threadId": "th read", "runId": "r2"}
        self.ended(*chat(delta()), request_id="healthy")
        self.ended(STARTED, STRAY, FINISHED, request_id="broken", target="/other?key=1")
        self.ended({**STARTED, **other}, {**FINISHED, **other}, request_id="second",
                   run_input={**RUN_INPUT, **other})
        self.pass_through("plain")
        for query, expected in [
                ({}, ["plain", "second", "broken", "healthy"]),
                ({"route": "/agent"}, ["second", "healthy"]),
                ({"severity": "error"}, ["broken"]),
                ({"severity": "warning"}, ["broken"]),
                ({"rule": STRAY_RULE}, ["broken"]),
                ({"thread": "h re"}, ["second"]),
                ({"thread": "r2"}, ["second"]),
                ({"thread": "t1", "route": "/other"}, ["broken"]),
                ({"rule": STRAY_RULE, "route": "/agent"}, [])]:
            with self.subTest(query):
                self.assertEqual(self.listed(**query), expected)

    def test_the_route_filter_finds_a_run_that_the_agent_has_yet_to_answer(self):
        self.start()
        self.forward(run_request())
        self.assertEqual(self.listed(route="/agent"), ["run"])

    def test_bad_queries_are_refused_with_a_reason(self):
        self.start()
        for path, expected in [("exchanges?severity=bad", 400), ("exchanges?rule=AGUI0", 400),
                               ("exchange", 400), ("exchange?id=-1", 400), ("exchange?id=1", 404),
                               ("exchange?id=" + "9" * 40, 404)]:
            status, body = self.proxy.admin(f"/live/{path}")
            self.assertEqual((status, list(json.loads(body))), (expected, ["error"]), path)

    def test_totals_outlast_the_history(self):
        self.start("--live-exchanges", "1")
        for number in range(3):
            self.ended(*chat(delta(), STRAY), request_id=f"run-{number}")
        route, = self.get("totals")["routes"]
        self.assertEqual(self.listed(), ["run-2"])
        self.assertEqual((route["route"], route["validated"]), ("/agent", 3))
        self.assertEqual(route["rules"][STRAY_RULE], {"errors": 3, "warnings": 0, "info": 0})
        features = ("agentic-chat", "shared-state", "agentic-generative-ui")
        self.assertEqual([route["features"][name] for name in features], [3, 0, None])

    def test_what_was_not_judged_says_so(self):
        self.start("--max-event-bytes", "200")
        self.ended(*chat(delta("x" * 300)))
        self.assertEqual((self.exchange()["skipped"], len(self.exchange()["skips"])), (True, 1))
        self.forward(run_request("cut"))[1].close()
        self.proxy.wait_for("exchange", requestId="cut")
        exchange = self.exchange("cut")
        self.assertEqual((exchange["status"], exchange["validated"], len(exchange["failures"])),
                         (502, False, 1))

    def test_two_workers_write_while_it_is_read(self):
        self.start("--workers", "2", "--live-exchanges", "5", "--live-payloads")
        is_done = threading.Event()
        self.addCleanup(is_done.set)

        def read():
            while not is_done.is_set():
                for row in self.get("exchanges")["exchanges"]:
                    status, body = self.proxy.admin(f"/live/exchange?id={row['id']}")
                    if status == 200:
                        exchange = json.loads(body)
                        counts = [band["count"] for band in exchange["bands"]]
                        self.assertEqual(sum(counts), exchange["events"])

        reader = self.in_background(read)
        for batch in range(8):
            streams = [self.open_stream(run_request(f"{batch}-{i}")) for i in range(6)]
            for events in ([STARTED], steps(20), [STRAY], steps(40), [FINISHED]):
                for _, agent in streams:
                    agent.send(chunk(sse(*events)))
            for client, agent in streams:
                agent.send(LAST_CHUNK)
                while client.read_chunk():
                    pass
                client.close()
                agent.close()
        wait_until(lambda: self.get("exchanges")["open"] == 0, "the last exchange")
        is_done.set()
        reader.result(PATIENCE)
        self.assertEqual(self.get("totals")["routes"][0]["rules"][STRAY_RULE]["errors"], 48)
        self.assertEqual(self.get("exchanges")["kept"], 5)


class Bounds(LiveTest):
    def test_a_flood_of_others_leaves_the_exchanges_with_findings(self):
        self.start("--live-exchanges", "6")
        for name in ("broken-1", "broken-2"):
            self.ended(STARTED, STRAY, FINISHED, request_id=name)
        for number in range(10):
            self.ended(*chat(delta()), request_id=f"healthy-{number}")
        for number in range(10):
            self.pass_through(f"plain-{number}")
        self.assertEqual(self.listed(),
                         ["plain-9", "plain-8", "healthy-9", "healthy-8", "broken-2", "broken-1"])

    def test_bytes_are_bounded_for_ended_and_open_exchanges(self):
        self.start("--live-bytes", "65536", "--live-payloads")
        large = [delta("x" * 2000)] * 5
        self.ended(STARTED, STRAY, FINISHED, request_id="broken")
        for number in range(8):
            self.ended(*chat(*large), request_id=f"healthy-{number}")
        self.assertEqual(self.listed(), ["healthy-7", "healthy-6", "broken"])
        for number in range(8):
            client, agent = self.open_stream(run_request(f"open-{number}"))
            self.pass_piece(client, agent, sse(STARTED, TEXT_START, *large))
        self.pass_piece(client, agent, sse(STRAY))
        wait_until(lambda: self.listed(rule=STRAY_RULE) == ["open-7", "broken"], "the finding")
        self.assertLessEqual(self.get("exchanges")["bytes"], 65536)

    def test_one_exchange_keeps_a_bounded_number_of_bands_and_findings(self):
        self.start()
        strays = [{**STRAY, "messageId": f"stray-{number}"} for number in range(30)]
        self.ended(STARTED, *steps(600), *strays, FINISHED)
        exchange = self.exchange()
        self.assertEqual((len(exchange["bands"]), shape(exchange)[-1]), (1024, (None, 1023, 209)))
        self.assertEqual((exchange["errors"], len(of_rule(exchange))), (30, 10))

    def test_a_list_has_the_newest_200(self):
        self.start()
        for number in range(201):
            self.pass_through(f"plain-{number}.")
        listing = self.get("exchanges")
        self.assertEqual((len(listing["exchanges"]), listing["more"]), (200, True))
        self.assertEqual(self.listed(thread="plain-0."), ["plain-0."])

    def test_the_history_can_be_switched_off(self):
        self.start("--live-exchanges", "0")
        self.ended(STARTED, STRAY, FINISHED)
        status, body = self.proxy.admin("/live/exchanges")
        self.assertEqual((status, self.proxy.admin("/")[0]), (404, 200))
        self.assertIn("--live-exchanges 0", body)


if __name__ == "__main__":
    unittest.main()
