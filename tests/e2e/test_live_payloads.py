"""What the live page shows of the events' text: nothing, unless --live-payloads asks for it."""
import json
import unittest

from live_support import LiveTest, chat, delta
from support import FINISHED, RUN_INPUT, STARTED, STRAY, STREAM_HEAD, chunk, run_request, sse


class Privacy(LiveTest):
    def play_secrets(self, *events):
        message = {"id": "u1", "role": "user", "content": "SECRET-prompt"}
        self.ended(*chat(*events), target="/agent?key=SECRET-query",
                   run_input={**RUN_INPUT, "messages": [message]})
        return json.dumps([self.get("exchanges"), self.exchange(), self.get("totals")])

    def test_no_payload_is_kept_by_default(self):
        self.start()
        self.assertNotIn("SECRET", self.play_secrets(delta("SECRET"), {**STRAY, "delta": "SECRET"}))
        self.assertEqual(self.exchange()["payloads"], [])

    def test_payloads_are_kept_when_asked_for_within_bounds(self):
        self.start("--live-payloads")
        large = delta("y" * 5000)
        self.assertNotIn("SECRET", self.play_secrets(large, *[delta()] * 50, STRAY))
        payloads = {payload["eventIndex"]: payload for payload in self.exchange()["payloads"]}
        self.assertEqual(list(payloads), [*range(22), *range(43, 56)])
        self.assertEqual(json.loads(payloads[53]["text"]), STRAY)
        self.assertEqual([payloads[2][key] for key in ("text", "bytes", "cut")],
                         [json.dumps(large)[:2048], len(json.dumps(large)), True])

    def test_a_payload_of_any_bytes_becomes_text(self):
        self.start("--live-payloads")
        client, agent, _, _ = self.forward(run_request())
        agent.send(STREAM_HEAD + chunk(sse(STARTED) + b"data: a\xff\x00<b>\n\n"))
        self.assertEqual(self.once_it_has(2)["payloads"][1]["text"], "a\ufffd\ufffd<b>")


def snapshot(count, *broken):
    """Messages of about 150 bytes each. The `broken` ones have a number for their content."""
    messages = [{"id": f"u{n}", "role": "user", "content": 7000000 + n if n in broken else "é" * 20}
                for n in range(count)]
    return {"type": "MESSAGES_SNAPSHOT", "messages": messages}


class AroundFindings(LiveTest):
    def setUp(self):
        self.start("--live-payloads", "--symptoms", "warning")

    def payloads(self):
        return {payload["eventIndex"]: payload for payload in self.exchange()["payloads"]}

    def pointed_at(self):
        return [(finding["eventIndex"], finding["pointer"])
                for finding in self.exchange()["findings"] if finding["severity"] != "info"]

    def assert_has(self, events, indexes):
        payloads = self.payloads()
        self.assertEqual({index: payloads[index]["text"] for index in indexes if index in payloads},
                         {index: json.dumps(events[index])[:2048] for index in indexes})

    def test_a_finding_has_ten_neighbours_on_each_side(self):
        events = chat(*(delta(f"word {n}") for n in range(2, 98)))
        events[62] = STRAY
        self.ended(*events)
        self.assert_has(events, range(52, 73))
        self.assertNotIn(51, self.payloads())

    def test_so_it_has_once_routine_events_have_used_up_their_room(self):
        events = chat(*({"type": "CUSTOM", "name": "n", "value": "v" * 3000} if n % 2 else delta()
                        for n in range(200)))
        events[150] = STRAY
        self.ended(*events)
        self.assert_has(events, range(140, 161))
        self.assertEqual({139, 161} & set(self.payloads()), set())

    def test_a_stream_that_breaks_off_has_its_last_events(self):
        events = chat(*(delta(f"word {n}") for n in range(60)))[:-2]
        self.ended(*events)
        self.assert_has(events, range(52, 62))

    def test_an_event_with_a_finding_is_whole(self):
        event = snapshot(300, 299)
        self.ended(STARTED, event, FINISHED)
        self.assertEqual(self.pointed_at(), [(1, "/messages/299/content")])
        self.assertEqual([self.payloads()[1][key] for key in ("text", "cut")],
                         [json.dumps(event), False])

    def test_so_is_a_recent_one_whose_finding_comes_late(self):
        started = {"padding": "p" * 3000, **STARTED, "runId": "another"}
        self.ended(started, {**FINISHED, "runId": "another"})
        late, = [finding for finding in self.exchange()["findings"]
                 if finding.get("pointer") == "/runId"]
        self.assertEqual((late["eventIndex"], late["eventsBefore"]), (0, 2))
        self.assertEqual(self.payloads()[0]["text"], json.dumps(started))

    def test_a_larger_one_keeps_each_member_that_is_pointed_at(self):
        event = {**snapshot(5000, 2500), "timestamp": "noon"}
        self.ended(STARTED, event, FINISHED)
        payload, members = self.payloads()[1], {"/messages/2500/content": '"content": 7002500',
                                                "/timestamp": '"timestamp": "noon"'}
        self.assertTrue(self.pointed_at())
        for _, pointer in self.pointed_at():
            self.assertIn(members[pointer], payload["text"])
        self.assertEqual((payload["cut"], payload["bytes"]), (True, len(json.dumps(event))))
        self.assertLess(len(payload["text"]), 6000)

    def test_one_that_is_no_json_keeps_the_place_where_it_fails(self):
        client, agent = self.open_stream()
        text = json.dumps(snapshot(1000)).replace('"u600"', "oops")
        self.pass_piece(client, agent, sse(STARTED) + f"data: {text}\n\n".encode() + sse(FINISHED))
        self.once_it_has(3)
        self.assertIn('{"id": oops, "role"', self.payloads()[1]["text"])


if __name__ == "__main__":
    unittest.main()
