"""Runs `agui-proxy check`, and has the recordings that its tests share."""
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BINARY, PATIENCE, environment


def run_of(*events):
    ids = {"threadId": "t1", "runId": "r1"}
    return [{"type": "RUN_STARTED", **ids, "timestamp": 1}, *events,
            {"type": "RUN_FINISHED", **ids}]


def message(message_id="m1", *deltas):
    return [{"type": "TEXT_MESSAGE_START", "messageId": message_id, "role": "assistant"},
            *({"type": "TEXT_MESSAGE_CONTENT", "messageId": message_id, "delta": delta}
              for delta in deltas or ['h\u00e9llo "]}\\']),
            {"type": "TEXT_MESSAGE_END", "messageId": message_id}]


def stray_end(message_id="m9"):
    return {"type": "TEXT_MESSAGE_END", "messageId": message_id}


HEALTHY = run_of(*message())
BROKEN = run_of(*message(), stray_end())
BROKEN_FINDINGS = [("AGUI102", 4)]
ONE_WARNING = run_of(*message("m1", ""))  # under the 0.x profile


def jsonl(events):
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events).encode()


def findings(report):
    return [(found["rule"], found["eventIndex"]) for found in report["diagnostics"]]


class CheckTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, content, name="recording"):
        """Returns the name, which is good in the folder where `check` runs."""
        data = content if isinstance(content, bytes) else json.dumps(content, indent=2).encode()
        (self.folder / name).write_bytes(data)
        return name

    def start(self, *arguments, env=None, **popen):
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        process = self.enterContext(subprocess.Popen(
            [BINARY, "check", *arguments], cwd=self.folder, env=environment(**(env or {})),
            **(streams | popen)))
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status, stdin=None):
        """Returns both outputs. Any other line on standard error, a sanitizer's too, fails."""
        out, errors = (text.decode() for text in process.communicate(stdin, PATIENCE))
        self.assertEqual(process.returncode, status, errors + out)
        last_line = r"error: .*\n" if status == 2 else r"(wrote: .*\n)?"
        self.assertRegex(errors, rf"\A(warning: .*\n)*{last_line}\Z")
        return out, errors

    def check(self, *arguments, status, stdin=None, **options):
        return self.finish(self.start(*arguments, **options), status, stdin)[0]

    def report(self, *arguments, status=1, **options):
        return json.loads(self.check("--json", *arguments, status=status, **options))

    def assert_trouble(self, process, cause):
        out, errors = self.finish(process, 2)
        self.assertIn(cause, errors)
        self.assertNotIn("✔", out)
        return errors

    def assert_refused(self, *arguments, cause):
        return self.assert_trouble(self.start(*arguments), cause)
