"""The spans that runs become."""
import json
import random
import subprocess
import time
import unittest

from support import (EMPTY_OK, FINISHED, ROOT, RUN_INPUT, STARTED, STRAY, STRAY_RULE, STREAM_HEAD,
                     request, run_request, sse)
from traces_support import PARENT_ID, TRACE_ID, TracesTest, decode

SECRET = "s3cr3t"
FAILED = {"type": "RUN_ERROR", "message": SECRET, "code": SECRET}
TEXT = {"type": "TEXT_MESSAGE_CHUNK", "messageId": "m1", "delta": SECRET}
USAGE = [{"provider": "acme", "model": "large", "inputTokens": 100, "outputTokens": 20,
          "cachedInputTokens": 60, "reasoningTokens": 5},
         {"provider": "acme", "model": "small", "inputTokens": 7, "outputTokens": 3,
          "cacheWriteInputTokens": 2}]


def step(edge, name, **more):
    return {"type": f"STEP_{edge}", "stepName": name, **more}


def call(name, **more):
    return [{"type": "TOOL_CALL_START", "toolCallId": f"{name}-id", "toolCallName": name, **more},
            {"type": "TOOL_CALL_ARGS", "toolCallId": f"{name}-id", "delta": f'"{SECRET}"'},
            {"type": "TOOL_CALL_END", "toolCallId": f"{name}-id"}]


def result(name, content=SECRET):
    return {"type": "TOOL_CALL_RESULT", "messageId": f"{name}-result", "toolCallId": f"{name}-id",
            "content": content}


def subagent(edge, name, **more):
    words = {"STARTED": {"name": name, "description": SECRET}, "FINISHED": {"result": SECRET},
             "ERROR": {"message": SECRET}}
    return {"type": f"SUBAGENT_{edge}", "subagentRunId": name, **words[edge], **more}


def tree(spans):
    return {span.name: (span.parent and span.parent.name, span.outcome, span.error)
            for span in spans}


def with_headers(request_id, *headers):
    lines = "".join(f"\r\n{header}" for header in headers).encode("latin-1")
    return run_request(request_id).replace(b"\r\n\r\n", lines + b"\r\n\r\n", 1)


DELEGATION = [
    STARTED, step("STARTED", "plan"), *call("delegate"),
    subagent("STARTED", "helper", parentToolCallId="delegate-id"),
    step("STARTED", "dig", subagentRunId="helper"), *call("search", subagentRunId="helper"),
    result("search"), step("FINISHED", "dig", subagentRunId="helper"),
    subagent("STARTED", "inner", parentSubagentRunId="helper"), subagent("ERROR", "inner"),
    subagent("FINISHED", "helper"), result("delegate"), step("FINISHED", "plan"), TEXT,
    {**FINISHED, "usage": USAGE, "result": SECRET}]
DELEGATION_TREE = {
    "invoke_agent": (None, "success", None),
    "step plan": ("invoke_agent", "success", None),
    "execute_tool delegate": ("step plan", "success", None),
    "invoke_agent helper": ("execute_tool delegate", "success", None),
    "step dig": ("invoke_agent helper", "success", None),
    "execute_tool search": ("step dig", "success", None),
    "invoke_agent inner": ("invoke_agent helper", "subagent_error", "subagent_error")}


class Runs(TracesTest):
    def play_apart(self, *events, data=None, ending=None):
        """Each event in a read of its own, so that no two have one time."""
        client, agent = self.open_stream(data)
        for event in events:
            self.pass_piece(client, agent, sse(event))
        (ending or self.end_stream)(client, agent)
        agent.close()

    def test_a_run_with_steps_calls_and_subagents(self):
        self.start_traced()
        before = time.time_ns()
        self.play_apart(*DELEGATION, data=run_request(target=f"/agent?key={SECRET}"))
        spans = {span.name: span for span in self.final_spans()}
        self.assertEqual(tree(spans.values()), DELEGATION_TREE)
        run, ids = spans["invoke_agent"], {"gen_ai.conversation.id": "t1", "agui.run.id": "r1"}
        self.assertTrue(before - 10**9 < run.start < run.end < time.time_ns() + 10**9)
        first_output = run.attributes.pop("gen_ai.response.time_to_first_chunk")
        first_text = run.attributes.pop("agui.text.time_to_first_token")
        self.assertAlmostEqual(first_output,
                               (spans["execute_tool delegate"].start - run.start) / 1e9)
        self.assertTrue(spans["step plan"].end < run.start + round(first_text * 1e9) < run.end)
        self.assertEqual(run.attributes, {
            **ids, "gen_ai.operation.name": "invoke_agent", "gen_ai.provider.name": "acme",
            "gen_ai.usage.input_tokens": 107, "gen_ai.usage.output_tokens": 23,
            "gen_ai.usage.reasoning.output_tokens": 5, "gen_ai.usage.cache_read.input_tokens": 60,
            "gen_ai.usage.cache_creation.input_tokens": 2, "agui.outcome": "success",
            "agui.request.id": "run", "url.path": "/agent", "http.response.status_code": 200})
        self.assertEqual(spans["execute_tool search"].attributes, {
            **ids, "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "search",
            "gen_ai.tool.call.id": "search-id", "agui.outcome": "success"})
        self.assertEqual(spans["invoke_agent helper"].attributes["gen_ai.agent.name"], "helper")
        self.assertEqual(spans["step dig"].attributes["agui.step.name"], "dig")
        self.assertNotIn(SECRET.encode(), b"".join(self.collector.accepted))
        scope, = self.collector.resources()[0]["scopeSpans"]
        self.assertEqual(scope["scope"]["version"], self.proxy.startup["version"])

    def test_the_decoder_notices_a_field_that_it_does_not_know(self):
        with self.assertRaisesRegex(AssertionError, "do not account for"):
            decode(b"\x0a\x02\x78\x01")

    def test_a_protobuf_stream_gives_the_same_spans(self):
        self.start_traced()
        script = """import { EventEncoder } from '@ag-ui/encoder';
            const encoder = new EventEncoder({ accept: 'application/vnd.ag-ui.event+proto' });
            for (const event of JSON.parse(process.argv[1]))
              process.stdout.write(encoder.encodeBinary(event));"""
        body = subprocess.check_output(
            ["node", "--input-type=module", "-e", script, json.dumps(DELEGATION)], cwd=ROOT)
        client, agent, _, _ = self.forward(run_request())
        agent.send(STREAM_HEAD.replace(b"text/event-stream", b"application/vnd.ag-ui.event+proto"))
        client.read_head()
        self.pass_piece(client, agent, body)
        self.end_stream(client, agent)
        spans = self.final_spans()
        self.assertEqual(tree(spans), DELEGATION_TREE)
        self.assertEqual(spans[-1].attributes["gen_ai.usage.input_tokens"], 107)

    def test_where_a_call_ends(self):
        self.start_traced()
        chunk = {"type": "TOOL_CALL_CHUNK", "toolCallId": "asks-id", "toolCallName": "asks"}
        self.play_apart(
            STARTED, step("STARTED", "think"), *call("slow"), *call("frontend"), chunk,
            step("STARTED", "mark"), {"type": "TOOL_CALL_CHUNK", "delta": "{}"},
            step("FINISHED", "mark"), step("FINISHED", "think"), result("slow"),
            {**chunk, "toolCallId": "brief-id", "toolCallName": "brief"}, result("brief"),
            result("of-an-earlier-run"), FINISHED)
        spans = {span.name.split()[-1]: span for span in self.final_spans()}
        self.assertEqual({name: (span.parent.name, span.outcome)
                          for name, span in spans.items() if "tool" in span.name},
                         {"slow": ("invoke_agent", "success"), "brief": ("invoke_agent", "success"),
                          "frontend": ("step think", "no_result"),
                          "asks": ("step think", "no_result")})
        self.assertTrue(spans["frontend"].start < spans["frontend"].end < spans["asks"].start)
        self.assertTrue(spans["mark"].start < spans["asks"].end < spans["mark"].end)
        self.assertTrue(spans["think"].end < spans["slow"].end < spans["brief"].start)

    def test_what_is_open_ends_with_a_run_that_breaks_off(self):
        self.start_traced()
        self.play_apart(STARTED, step("STARTED", "work"), *call("slow"),
                        subagent("STARTED", "helper"), ending=lambda client, agent: agent.reset())
        self.proxy.wait_for("exchange")
        spans = self.final_spans()
        self.assertEqual(tree(spans), {
            "invoke_agent": (None, "truncated", "truncated"),
            "step work": ("invoke_agent", "unfinished", "truncated"),
            "execute_tool slow": ("step work", "unfinished", "truncated"),
            "invoke_agent helper": ("step work", "unfinished", "truncated")})
        self.assertEqual(len({span.end for span in spans}), 1)

    def test_each_run_of_a_response_has_its_span_and_its_findings(self):
        self.start_traced()
        second, third = {"runId": "r2"}, {"runId": "r3", "parentRunId": "r2"}
        self.play_apart(STARTED, STRAY, FINISHED, {**STARTED, **second}, *call("tool"),
                        {**FAILED, "usage": USAGE[:1]}, {**STARTED, **third},
                        {**FINISHED, "runId": "r3", "outcome": {"type": "cancelled"}})
        first, tool, failed, last = self.final_spans()
        self.assertEqual([(run.attributes["agui.run.id"], run.outcome, run.error)
                          for run in (first, failed, last)],
                         [("r1", "success", "breaks_client"), ("r2", "run_error", "run_error"),
                          ("r3", "cancelled", None)])
        self.assertTrue(first.end < failed.start and failed.end < last.start)
        self.assertIs(tool.parent, failed)
        self.assertEqual(failed.attributes["gen_ai.response.model"], "large")
        self.assertEqual(last.attributes["agui.parent_run.id"], "r2")
        self.assertNotIn("gen_ai.usage.input_tokens", last.attributes)
        line = self.proxy.logged("finding", rule=STRAY_RULE)[0]
        self.assertEqual(first.findings, [{
            "agui.rule": STRAY_RULE, "agui.severity": "error", "agui.message": line["message"],
            "agui.blames": "agent", "agui.spec_url": line["specUrl"], "agui.event.index": 1,
            "agui.event.type": STRAY["type"], "agui.pointer": "/messageId",
            "agui.breaks_client": True}])
        self.assertNotIn(SECRET.encode(), b"".join(self.collector.accepted))

    def test_outcomes(self):
        self.start_traced("--stall-window", "0.5")
        interrupt = {"type": "interrupt", "interrupts": [{"id": "i", "reason": "confirmation"}]}
        self.play(STARTED, {**FINISHED, "outcome": interrupt}, request_id="interrupt")
        self.play(STARTED, FINISHED, FAILED, request_id="late error")
        self.play(FAILED, request_id="no start")
        self.play(STARTED, request_id="no end")
        for name, answer in [("refused", b"502 No"), ("moved", b"307 Moved"), ("silent", None)]:
            client, agent, _, _ = self.forward(run_request(name))
            if answer:
                agent.send(EMPTY_OK.replace(b"200 OK", answer))
                client.read_head()
            client.close()
            self.proxy.wait_for("exchange", requestId=name)
        for name in "hang", "stop":
            client, agent = self.open_stream(run_request(name))
            self.pass_piece(client, agent, sse(STARTED, TEXT))
            if name == "hang":
                self.proxy.wait_for("finding", requestId=name, rule="AGUI2017")
            client.close()
            self.proxy.wait_for("exchange", requestId=name)
        self.agent.listener.close()
        self.assertEqual(self.proxy.connect(run_request("down")).read_head().status, 502)
        self.proxy.wait_for("exchange", requestId="down")
        runs = self.runs_by_request()
        has_hung = self.proxy.logged("finding", requestId="stop", rule="AGUI2017")
        self.assertEqual({name: (run.outcome, run.error) for name, run in runs.items()}, {
            "interrupt": ("interrupt", None), "late error": ("run_error", "run_error"),
            "no start": ("run_error", "run_error"), "no end": ("truncated", "truncated"),
            "refused": ("http_error", "http_error"), "silent": ("client_abort", "client_abort"),
            "hang": ("client_abort", "client_abort"),
            "stop": ("client_abort", "client_abort" if has_hung else None),
            "down": ("upstream_unreachable", "upstream_unreachable")})
        self.assertEqual(runs["down"].attributes["gen_ai.conversation.id"], "t1")
        self.assertEqual(runs["down"].message["status"]["message"],
                         self.proxy.logged("exchange", requestId="down")[0]["error"])

    def test_replays_and_other_traffic_have_no_spans(self):
        self.start_traced()
        self.play(STARTED, *call("tool"), FINISHED, target="/agent/connect")
        self.play(STARTED, FINISHED, run_input={"method": "agent/connect", "body": RUN_INPUT})
        self.play({"choices": []}, run_input={"prompt": "hello"})
        client, agent, _, _ = self.forward(request("GET", "/missing"))
        agent.send(EMPTY_OK.replace(b"200 OK", b"404 Not Found"))
        client.read_head()
        self.play(STARTED, FINISHED, request_id="real")
        self.assertEqual(list(self.runs_by_request()), ["real"])

    def test_a_named_route_names_the_agent(self):
        config = self.folder() / "config.json"
        config.write_text(json.dumps({"routes": [{"name": "support", "path": "/agent"}]}))
        self.start_traced("--config", config)
        self.play(STARTED, FINISHED)
        run, = self.final_spans()
        self.assertEqual((run.name, run.attributes["gen_ai.agent.name"]),
                         ("invoke_agent support", "support"))

    def test_odd_names_and_large_results(self):
        self.start_traced("--max-event-bytes", "4096")
        long = "x" + "é" * 200
        body = sse(STARTED, *call("a\ud800\0"), *call("BYTES"), *call(long + "1"),
                   *call(long + "2"), result(long + "2", "x" * 5000), FINISHED)
        client, agent = self.open_stream()
        self.pass_piece(client, agent,
                        body.replace(b"BYTES", b"\xff").replace(b"\\u00e9", "é".encode()))
        self.end_stream(client, agent)
        *calls, run = self.final_spans()
        self.assertEqual([(span.attributes["gen_ai.tool.name"], span.outcome) for span in calls],
                         [(long[:64], "success"), (long[:64], "no_result"), ("\ufffd", "no_result"),
                          ("a" + "\ufffd" * 4, "no_result")])
        self.assertEqual(run.attributes["agui.skipped"], "event_size")

    def test_open_spans_and_events_have_limits(self):
        self.start_traced("--log-level", "error")
        strays = [{**STRAY, "messageId": f"m{n}"} for n in range(25)]
        self.play(STARTED, *strays, *(step("STARTED", f"s{n}") for n in range(1003)), FAILED)
        self.assertEqual(self.wait_for_tallies(1004), {"exported": 1001, "limit": 3})
        run = self.final_spans()[-1]
        self.assertEqual([finding["agui.rule"] for finding in run.findings].count(STRAY_RULE), 10)
        self.assertEqual(run.message["droppedEventsCount"], 15)

    def test_events_in_any_order_give_nested_spans_without_words(self):
        self.start_traced()
        chance = random.Random(1)

        def any_event():
            name, other = chance.choices("abc", k=2)
            tag = chance.choice([{}, {"subagentRunId": other}])
            parent = chance.choice([{}, {"parentToolCallId": f"{other}-id"},
                                    {"parentSubagentRunId": other}])
            return {"rawEvent": SECRET, "metadata": {"note": SECRET}, **chance.choice([
                *call(name, **tag), result(name), step("STARTED", name, **tag), TEXT,
                step("FINISHED", name, **tag), subagent("STARTED", name, **parent),
                subagent(chance.choice(["FINISHED", "ERROR"]), name),
                {"type": "TOOL_CALL_CHUNK", "delta": SECRET, **tag},
                {"type": "TOOL_CALL_CHUNK", "toolCallId": f"{name}-id", "delta": SECRET, **tag}])}

        for number in range(60):
            events = [any_event() for _ in range(40)]
            ending = chance.choice([[FINISHED], [FINISHED], [FAILED], []])
            self.play_apart(STARTED, *events, *ending, data=run_request(str(number)))
        self.assertEqual(len(self.runs_by_request()), 60)
        self.assertNotIn(SECRET.encode(), b"".join(self.collector.accepted))


class Context(TracesTest):
    def play_with(self, request_id, *headers):
        client, agent, head, _ = self.forward(with_headers(request_id, *headers))
        self.assertEqual([f"{name}: {value}" for name, value in head.fields
                          if name.lower().startswith("trace")], list(headers))
        agent.send(STREAM_HEAD)
        client.read_head()
        self.pass_piece(client, agent, sse(STARTED, STRAY, FINISHED))
        self.end_stream(client, agent)
        agent.close()
        line = self.proxy.wait_for("exchange", requestId=request_id)
        finding, = self.proxy.logged("finding", requestId=request_id, rule=STRAY_RULE)
        self.assertEqual(finding.get("traceId"), line.get("traceId"))
        return line.get("traceId")

    def test_a_valid_traceparent_is_joined(self):
        self.start_traced()
        valid = [f"00-{TRACE_ID}-{PARENT_ID}-01", f"00-{TRACE_ID}-{PARENT_ID}-ff",
                 f"01-{TRACE_ID}-{PARENT_ID}-01-of-the-future"]
        for text in valid:
            self.assertEqual(self.play_with(text, f"Traceparent: {text}", "tracestate: a=1"),
                             TRACE_ID)
        self.assertEqual([(run.trace_id, run.parent_id, run.message["traceState"],
                           run.message["flags"]) for run in self.final_spans()],
                         [(TRACE_ID, PARENT_ID, "a=1", flags) for flags in (0x301, 0x303, 0x301)])

    def test_any_other_starts_a_trace(self):
        self.start_traced()
        good = f"00-{TRACE_ID}-{PARENT_ID}-01"
        cases = [[], [good, good], [good.upper()], [good + "-more"], [good + "-"], [good[:-1]],
                 [good[:-3]], ["ff" + good[2:]], ["0" + good], [good.replace("a", "g")],
                 [good.replace(TRACE_ID, "0" * 32)], [good.replace(PARENT_ID, "0" * 16)],
                 ["01" + good[2:] + "x"], ["\xff"]]
        logged = [self.play_with(str(number), *(f"traceparent: {text}" for text in texts),
                                 "tracestate: a=1") for number, texts in enumerate(cases)]
        runs = self.final_spans()
        self.assertEqual([run.trace_id for run in runs], logged)
        self.assertEqual(len(set(logged) - {TRACE_ID}), len(cases))
        self.assertEqual({(run.parent_id, run.message.get("traceState")) for run in runs},
                         {("", None)})

    def test_without_a_collector_only_a_traceparent_is_logged(self):
        self.start()
        unsampled = f"traceparent: 00-{TRACE_ID}-{PARENT_ID}-00"
        self.assertEqual(self.play_with("a", unsampled), TRACE_ID)
        self.assertIsNone(self.play_with("b", "traceparent: 00"))
        self.assertIsNone(self.play_with("c"))

    def test_samplers(self):
        low, high = "f" * 18 + "7" + "f" * 13, "0" * 18 + "8" + "0" * 13
        parents = {"low": f"{low}-{PARENT_ID}-01", "high": f"{high}-{PARENT_ID}-00"}
        for sampler, expected in [("", ["low", "none"]), ("always_on", ["low", "high", "none"]),
                                  ("always_off", []), ("parentbased_always_off", ["low"]),
                                  ("traceidratio", ["high"])]:
            with self.subTest(sampler):
                self.start_traced(env={"OTEL_TRACES_SAMPLER": sampler,
                                       "OTEL_TRACES_SAMPLER_ARG": "0.5"})
                for name, parent in parents.items():
                    self.play_with(name, f"traceparent: 00-{parent}")
                if sampler != "traceidratio":
                    self.play_with("none")
                self.assertEqual(list(self.runs_by_request()), expected)


if __name__ == "__main__":
    unittest.main()
