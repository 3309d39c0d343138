"""Silences are judged on real time, less the time in which the proxy could not have read.

The windows are long beside any delay in the test's own steps, and the waits outlast them.
"""
import signal
import time
import unittest

from support import FINISHED, LAST_CHUNK, RUN_INPUT, STARTED, ProxyTest, chunk, run_request, sse

SILENCE_RULE = "AGUI506"
BUFFERING_RULE = "AGUI507"
WINDOW = 2
WAIT = 1.2  # enough to make a batch of what follows


class Timing(ProxyTest):
    def test_a_silence_is_reported_while_it_lasts(self):
        self.start("--keepalive-window", "0.1")
        client, agent = self.open_stream()
        self.pass_piece(client, agent, sse(STARTED))
        self.proxy.wait_for("finding", rule=SILENCE_RULE)
        self.pass_piece(client, agent, sse(FINISHED))

    def test_each_of_more_silences_than_a_tick_checks_is_reported(self):
        self.start("--keepalive-window", "0.1")
        names = [f"quiet{number}" for number in range(300)]
        for name in names:
            self.pass_piece(*self.open_stream(run_request(name)), sse(STARTED))
        for name in names:
            self.proxy.wait_for("finding", rule=SILENCE_RULE, requestId=name)

    def assert_no_silence(self):
        self.assertEqual(self.proxy.wait_for("exchange")["outcome"], "success")
        self.assertEqual(self.proxy.logged("finding", rule=SILENCE_RULE), [])

    def test_a_slow_client_is_no_silence_of_the_agent(self):
        self.start("--keepalive-window", str(WINDOW))
        client, agent = self.open_stream()
        self.pass_piece(client, agent, sse(STARTED))
        comment = chunk(b": " + b"x" * 60000 + b"\n\n")
        sent = agent.send_until_blocked(comment, 1 << 28)
        self.in_background(agent.send,
                           comment[sent % len(comment):] + chunk(sse(FINISHED)) + LAST_CHUNK)
        time.sleep(WINDOW + 0.5)
        while client.read_chunk():
            pass
        self.assert_no_silence()

    def test_a_stalled_proxy_is_no_silence_of_the_agent(self):
        self.start("--keepalive-window", str(WINDOW))
        client, agent = self.open_stream()
        self.pass_piece(client, agent, sse(STARTED))
        self.proxy.process.send_signal(signal.SIGSTOP)
        agent.send(chunk(sse(FINISHED)) + LAST_CHUNK)
        time.sleep(WINDOW + 0.5)
        self.proxy.process.send_signal(signal.SIGCONT)
        self.assert_no_silence()

    def test_thread_memory_is_ready_for_the_next_request_on_any_worker(self):
        interrupt = {"type": "interrupt", "interrupts": [{"id": "i1", "reason": "confirm"}]}
        self.start("--workers", "2")
        for number in range(20):
            ids = {"threadId": f"t{number}"}
            self.play({**STARTED, **ids}, {**FINISHED, **ids, "outcome": interrupt},
                      run_input={**RUN_INPUT, **ids})
            ids["runId"] = "r2"  # which ignores the interrupt
            self.play({**STARTED, **ids}, {**FINISHED, **ids}, run_input={**RUN_INPUT, **ids},
                      request_id=f"next{number}")
        self.proxy.stop()
        blamed = {line["requestId"] for line in self.proxy.logged("finding", blames="client")}
        self.assertEqual(blamed, {f"next{number}" for number in range(20)})


def tokens(first_timestamp=None):
    """Four deltas. If they are stamped, then over 0.6 s."""
    token = {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": "word"}
    return [{**token, "timestamp": first_timestamp + 200 * number} if first_timestamp else token
            for number in range(4)]


class Buffering(ProxyTest):
    """The proxy cannot know whether what it reads after a stall was paced, so it need not be."""

    STAMPED = sse(STARTED, *tokens(1_800_000_000_000), FINISHED)
    PLAIN = sse(STARTED, *tokens(), FINISHED)

    def is_reported(self, body, wait, stall, name="run"):
        client, agent = self.open_stream(run_request(name))
        time.sleep(wait)
        if stall:
            self.proxy.process.send_signal(signal.SIGSTOP)
            time.sleep(stall)
        agent.send(chunk(body) + LAST_CHUNK)
        self.proxy.process.send_signal(signal.SIGCONT)
        self.assertEqual(client.read_chunked(len(body)), body)
        self.proxy.wait_for("exchange", requestId=name)
        return bool(self.proxy.logged("finding", rule=BUFFERING_RULE, requestId=name))

    def assert_only_a_stall_excuses(self, body, wait, stall):
        self.assertFalse(self.is_reported(body, wait, stall))
        self.assertIn("reading was held up", self.proxy.admin("/report")[1])
        # A busy machine may stall the proxy unasked.
        self.assertTrue(any(self.is_reported(body, wait, 0, str(n)) for n in range(10)))

    def test_stale_timestamps(self):
        self.start()
        self.assert_only_a_stall_excuses(self.STAMPED, WAIT, 0.6)

    def test_a_whole_body_after_a_stall_shorter_than_a_tick(self):
        self.start()
        self.assert_only_a_stall_excuses(self.PLAIN, WAIT, 0.15)

    def test_one_read_under_0x(self):
        self.start("--profile", "0.x")
        self.assert_only_a_stall_excuses(self.PLAIN, 0, 0.15)


if __name__ == "__main__":
    unittest.main()
