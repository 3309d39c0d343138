"""Two proxies share generated conversations at random. Neither may blame a proper client."""
import copy
import itertools
import random
import unittest

from support import Agent, Proxy, ProxyTest

SEED = 12
THREADS = 40
TURNS = 10


class Chat:
    """A proper frontend and agent. With `newest_only`, the agent keeps the history."""

    def __init__(self, name, chance, newest_only):
        self.name, self.chance, self.newest_only = name, chance, newest_only
        self.ids = (f"{name}-{number}" for number in itertools.count())
        self.messages, self.interrupts, self.gated, self.pending = [], [], None, None

    def ask(self):
        """The members of the next request."""
        resume = [{"interruptId": each, "status": "resolved"} for each in self.interrupts]
        known = len(self.messages)
        if self.pending:
            self.messages.append(self.result(self.pending))
        elif not resume:
            if self.messages and self.chance.random() < 0.3:
                known = max(i for i, each in enumerate(self.messages) if each["role"] == "user")
                edits = self.chance.random() < 0.5
                del self.messages[known + (not edits):]
            if len(self.messages) == known:
                self.messages.append({"id": next(self.ids), "role": "user", "content": "Go on."})
        self.interrupts, self.pending = [], None
        return {"messages": self.messages[known if self.newest_only else 0:],
                "tools": [{"name": "confetti", "description": "Throws it."}],
                **({"resume": resume} if resume else {})}

    def result(self, call):
        return {"id": next(self.ids), "role": "tool", "toolCallId": call, "content": "done"}

    def call(self, tool):
        call, parent = next(self.ids), next(self.ids)
        self.messages.append({"id": parent, "role": "assistant", "toolCalls": [
            {"id": call, "type": "function", "function": {"name": tool, "arguments": "{}"}}]})
        return call, {"type": "TOOL_CALL_CHUNK", "toolCallId": call, "toolCallName": tool,
                      "parentMessageId": parent, "delta": "{}"}

    def answer(self):
        """The next run's events, and its outcome."""
        kind = self.chance.choice(["text", "text", "approval", "question", "frontend"])
        events, outcome = [], {"type": "success"}
        if self.gated and kind != "question":
            self.messages.append(result := self.result(self.gated))
            events.append({"type": "TOOL_CALL_RESULT", "messageId": result["id"],
                           "toolCallId": self.gated, "content": "done"})
            self.gated = None
        if kind == "text" and not (events and self.chance.random() < 0.5):
            text = next(self.ids)
            self.messages.append({"id": text, "role": "assistant", "content": text})
            events.append({"type": "TEXT_MESSAGE_CHUNK", "messageId": text, "delta": text})
        elif kind == "frontend":
            self.pending, event = self.call("confetti")
            events.append(event)
            outcome["pendingToolCallIds"] = [self.pending]
        elif kind != "text":
            if kind == "approval":
                self.gated, event = self.call("refund")
                events.append(event)
            self.interrupts = [next(self.ids) for _ in range(self.chance.randint(1, 2))]
            raised = [{"id": each, "reason": "confirm"} for each in self.interrupts]
            outcome = {"type": "interrupt", "interrupts": raised}
        return events, outcome


class Replicas(ProxyTest):
    def setUp(self):
        self.agent = Agent(self)
        self.replicas = [Proxy(self, "--upstream", self.agent.url, "--log-repeats", "100000")
                         for _ in range(2)]
        self.chance = random.Random(SEED)

    def take_turn(self, chat, replica, asked):
        """Returns the rules of its warnings, errors and symptoms."""
        self.proxy = replica
        ids = {"threadId": chat.name, "runId": next(chat.ids)}
        run_input = copy.deepcopy({**ids, "protocolVersion": "1.0", **asked})
        events, outcome = chat.answer()
        self.play({"type": "RUN_STARTED", "protocolVersion": "1.0", **ids}, *events,
                  {"type": "RUN_FINISHED", **ids, "outcome": outcome},
                  request_id=ids["runId"], run_input=run_input)
        replica.wait_for("exchange", requestId=ids["runId"])
        return [line["rule"] for line in replica.logged("finding", requestId=ids["runId"])
                if line.get("blames") == "client" or line["severity"] != "info"]

    def test_a_proper_client_is_never_blamed(self):
        for number in range(THREADS):
            chat = Chat(f"t{number}", self.chance, newest_only=number % 4 == 0)
            for turn in range(TURNS):
                found = self.take_turn(chat, self.chance.choice(self.replicas), chat.ask())
                self.assertEqual(found, [], f"thread {number}, turn {turn}")

    def test_a_dropped_resume_is_found_by_the_replica_that_saw_the_interrupt(self):
        for number in range(THREADS // 2):
            chat = Chat(f"t{number}", self.chance, newest_only=False)
            while not chat.interrupts:
                replica = self.chance.choice(self.replicas)
                self.take_turn(chat, replica, chat.ask())
            chat.messages.append({"id": "impatient", "role": "user", "content": "Well?"})
            asked = chat.ask()
            del asked["resume"]
            self.assertEqual(self.take_turn(chat, replica, asked), ["AGUI1703"], f"thread {number}")


if __name__ == "__main__":
    unittest.main()
