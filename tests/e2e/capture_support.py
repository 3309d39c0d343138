"""Compares what `check` finds in a capture with what the proxy logged."""
import json
import subprocess

from support import BINARY, PATIENCE, environment

COMPARED = ("rule", "severity", "message", "eventIndex", "eventType", "pointer",
            "relatedEventIndex", "specUrl")


def essence(findings):
    return [{key: finding.get(key) for key in COMPARED} for finding in findings]


def run_check(path, *flags):
    return subprocess.run([BINARY, "check", path, *flags], env=environment(), text=True,
                          capture_output=True, timeout=PATIENCE)


def replayed(path, *flags, skips=()):
    """The findings of a capture that `check` takes without a word on standard error, but for
    the `skips` that the proxy logged too."""
    result = run_check(path, "--json", *flags)
    expected = "".join(f"warning: not fully checked: {detail}\n" for detail in skips)
    assert result.returncode in (0, 1), result.stderr
    assert result.stderr == expected, result.stderr
    return essence(json.loads(result.stdout)["diagnostics"])


def logged(proxy, line):
    return essence(proxy.logged("finding", requestId=line["requestId"]))
