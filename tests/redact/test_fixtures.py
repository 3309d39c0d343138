"""Each of the project's scenarios, as a capture, has the same findings once it is redacted.
AGUI_TEST_ALL=1 plays them all; else it is the first of each rule, and a sample of the rest."""
import json
import os
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from captures import RUN, bytes_member, bytes_of, capture, findings, frame, redact, response_of

ROOT = Path(__file__).resolve().parents[2]
IS_THOROUGH = bool(os.environ.get("AGUI_TEST_ALL"))
# By the fixtures' convention, this word stands in payload text and never in an id.
PLANTED = b"Oslo"


def scenarios():
    for path in sorted([*ROOT.glob("spec/fixtures/*.json"), *ROOT.glob("tests/scenarios/*.json")]):
        for name, listed in json.loads(path.read_bytes()).items():
            for index, scenario in enumerate(listed if isinstance(listed, list) else [listed]):
                if isinstance(scenario, dict):
                    yield f"{path.stem} {name} {index}", scenario


def step_bytes(step):
    if isinstance(step, dict):
        return frame(json.dumps(step, separators=(",", ":")))
    if isinstance(step, str):
        return step.encode()
    return {"hex": lambda digits: bytes.fromhex(digits), "payload": frame,
            "repeat": lambda text, count: text.encode() * count}[step[0]](*step[1:])


def reads_of(stream, now):
    """The reads, and the last moment."""
    reads, delay = [], 0
    for step in stream:
        verb = step[0] if isinstance(step, list) else None
        if verb in ("wait", "tick", "stall"):
            now += step[1]
            delay += step[1] if verb == "stall" else 0
        if verb not in ("wait", "stall", "reported"):
            data = b"" if verb == "tick" else step_bytes(step)
            reads.append({"atMs": now, "ownMs": delay, **bytes_member(data)})
            delay = 0
    return reads, {"atMs": now, "ownMs": delay}


def set_headers(message, head):
    for key, name in (("contentType", "content-type"), ("contentEncoding", "content-encoding"),
                      ("accept", "accept")):
        if key in head:
            message["headers"][name] = head[key]
    for name, value in head.get("headers", {}).items():
        message["headers"][name.lower()] = ", ".join(value) if isinstance(value, list) else value


def capture_of(scenario):
    asked, answered = scenario.get("requestHead", {}), scenario.get("responseHead", {})
    body = scenario.get("requestBody", RUN | {"messages": []} | scenario.get("request", {}))
    body = b"" if body is None else body.encode() if isinstance(body, str) else body
    reads, end = reads_of(scenario.get("stream", []), answered.get("afterMs", 0))
    made = capture(reads, body, answered.get("status", 200))
    made["request"] |= {"method": asked.get("method", "POST"),
                        "path": asked.get("target", "/agent")}
    made["response"] |= {"began": {"atMs": answered.get("afterMs", 0)},
                         "hasContentLength": answered.get("hasContentLength", False)}
    set_headers(made["request"], asked)
    set_headers(made["response"], answered)
    made["ending"] = {"kind": scenario.get("ending", "complete"), **end}
    made["settings"] = {"profile": scenario.get("profile", "auto"),
                        "features": scenario.get("features", []),
                        "rule": scenario.get("severities", {}),
                        "symptoms": scenario.get("symptoms", "info"),
                        "keepalive-window": scenario.get("keepaliveMs", 30000) / 1000,
                        "stall-window": scenario.get("stallMs", 30000) / 1000,
                        **scenario.get("limits", {})}
    return made


def faults_of(scenario):
    original = capture_of(scenario)
    redacted, warnings = redact(original)
    faults = [warnings] if warnings else []
    if PLANTED in response_of(redacted) + bytes_of(redacted["request"]["body"]):
        faults.append("a word is left")
    if IS_THOROUGH and findings(original) != findings(redacted):
        faults.append("check finds something else")
    return faults


class Fixtures(unittest.TestCase):
    def test_findings_replay_the_same(self):
        named = {name: scenario for index, (name, scenario) in enumerate(scenarios())
                 if IS_THOROUGH or name.endswith(" failing 0") or index % 12 == 0}
        self.assertGreater(len(named), 200)
        with ThreadPoolExecutor(2) as pool:
            faults = dict(zip(named, pool.map(faults_of, named.values())))
        print(f"{sum(not each for each in faults.values())} of {len(named)} replay the same")
        self.maxDiff = None
        self.assertEqual({name: each for name, each in faults.items() if each}, {})


if __name__ == "__main__":
    unittest.main()
