"""When an allocation fails, a redaction is refused or is as it would have been."""
import gzip
import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from captures import BINARY, RUN, capture, frame

FAULTY_BINARY = Path(BINARY).parent / "tests/faults/agui-proxy-faulty"
# The first three switches of tests/faults/faults.c: allocations, fail_from and fail_to.
SWITCHES = struct.Struct("3q4072x")

EVENTS = [{"type": "RUN_STARTED", **RUN},
          {"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": "My card\n"},
          {"type": "STATE_DELTA", "delta": [{"op": "remove", "path": "/card"}]}]
ORIGINAL = capture([gzip.compress(b"".join(map(frame, EVENTS)))],
                   RUN | {"messages": [], "state": {}}, headers={"content-encoding": "gzip"})


class NoMemory(unittest.TestCase):
    def redact_failing(self, allocation):
        """The result, and how many allocations there were."""
        with tempfile.NamedTemporaryFile(buffering=0) as file:
            file.write(SWITCHES.pack(0, allocation, allocation))
            result = subprocess.run([FAULTY_BINARY, "redact", "-"], capture_output=True,
                                    input=json.dumps(ORIGINAL).encode(), timeout=120,
                                    env=os.environ | {"AGUI_TEST_SWITCHES": file.name})
            return result, SWITCHES.unpack(Path(file.name).read_bytes())[0]

    def test_each_allocation_in_turn(self):
        expected, count = self.redact_failing(1 << 62)
        self.assertEqual((expected.returncode, expected.stderr), (0, b""))
        self.assertGreater(count, 50)
        for allocation in range(1, count + 1):
            result, _ = self.redact_failing(allocation)
            self.assertIn((result.returncode, result.stdout), [(2, b""), (0, expected.stdout)],
                          (allocation, result.stderr))


if __name__ == "__main__":
    unittest.main()
