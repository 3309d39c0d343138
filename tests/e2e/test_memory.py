"""After a load, resident memory comes down again with no further traffic."""
import unittest

from past_limits import MIB
from support import RUN_INPUT, STARTED, ProxyTest, run_request, sse, wait_until
from test_limits import IS_SANITIZED

# The live page keeps its history, and thread memory its threads.
FORGETFUL = ("--live-bytes", "64KiB", "--max-threads", "0")


def conversation(count):
    messages = [{"id": f"m{n}", "role": "user", "content": "Hi"} for n in range(count)]
    return run_request(run_input={**RUN_INPUT, "messages": messages})


@unittest.skipIf(IS_SANITIZED, "a sanitizer holds on to freed memory")
class Returning(ProxyTest):
    def resident(self):
        return self.proxy.metrics()["process_resident_memory_bytes"]

    def open_run(self, data):
        client, agent = self.open_stream(data)
        self.pass_piece(client, agent, sse(STARTED))
        return client, agent

    def assert_returns(self, data, count, load_bytes, left_bytes, keeps_some=True):
        """Runs that stay open keep a heap from simply shrinking at its end."""
        idle = self.resident()
        runs = [self.open_run(data) for _ in range(count)]
        wait_until(lambda: self.resident() > idle + load_bytes, "the load to take memory")
        for number, (client, agent) in enumerate(runs, 1):
            if number % 20 or not keeps_some:
                self.end_stream(client, agent)
                client.close()
                agent.close()
        wait_until(lambda: self.resident() < idle + left_bytes, "the memory to be returned")

    def test_after_long_conversations(self):
        self.start(*FORGETFUL)
        self.assert_returns(conversation(5000), 40, 30 * MIB, 15 * MIB)

    def test_after_the_last_long_conversation(self):
        self.start(*FORGETFUL)
        self.assert_returns(conversation(5000), 40, 30 * MIB, 15 * MIB, keeps_some=False)

    def test_after_long_conversations_on_several_workers(self):
        self.start(*FORGETFUL, "--workers", "3")
        self.assert_returns(conversation(5000), 40, 30 * MIB, 15 * MIB)

    def test_after_runs_that_stay_on_the_loop_and_use_little_of_the_budget(self):
        self.start(*FORGETFUL)
        self.assert_returns(conversation(250), 200, 11 * MIB, 7 * MIB)


if __name__ == "__main__":
    unittest.main()
