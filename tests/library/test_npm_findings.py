"""The npm package finds what the program does, on every fixture, in Node, Deno and Chromium."""
import base64
import json
import subprocess
import unittest
from collections import defaultdict

from installing import ROOT, run, unless_sanitized
from npm_forms import READABLE
from npm_installing import PROGRAM, deno_environment, install

from captures import bytes_of, response_of
from test_check_files import har, har_entry
from test_fixtures import capture_of, scenarios

# The report of several files adds the first; only the command's has the others.
NOT_FROM_A_VALIDATOR = ["file", "check", "route", "subject"]


def entry_of(scenario):
    capture = capture_of(scenario)
    content = {"text": base64.b64encode(response_of(capture)).decode(), "encoding": "base64"}
    asked = capture["request"]
    return har_entry(content, asked["path"], json.loads(bytes_of(asked["body"]) or "null"))


def files_of_fixtures():
    """Each scenario as a capture, with its request, heads, timing and settings; as HAR, if it has
    earlier exchanges; and as its events alone."""
    for name, scenario in scenarios():
        name = name.replace(" ", "-")
        yield f"{name}.capture", json.dumps(capture_of(scenario)).encode()
        for profile in ["0.x", "1.0"] if name.endswith("-failing-0") else []:
            capture = capture_of(scenario | {"profile": profile})
            yield f"{name}-{profile}.capture", json.dumps(capture).encode()
        if "earlier" in scenario:
            entries = map(entry_of, [*scenario["earlier"], scenario])
            yield f"{name}.har", json.dumps(har(*entries)).encode()
        events = [step for step in scenario.get("stream", []) if isinstance(step, dict)]
        if events and all("type" in event for event in events) and "-failing-" in name:
            yield f"{name}.events", "".join(json.dumps(event) + "\n" for event in events).encode()


def without(keys, diagnostics):
    return [{key: value for key, value in each.items() if key not in keys} for each in diagnostics]


@unless_sanitized
class SameFindings(unittest.TestCase):
    maxDiff = 4000

    @classmethod
    def setUpClass(cls):
        cls.project = install(cls)
        files = dict(files_of_fixtures()) | READABLE
        folder = cls.project / "files"
        folder.mkdir()
        for name, content in files.items():
            (folder / name).write_bytes(content)
        (cls.project / "public").mkdir()
        (cls.project / "public/files.json").write_text(json.dumps(
            {name: base64.b64encode(content).decode() for name, content in files.items()}))
        checked = subprocess.run([PROGRAM, "check", "--json", *files], cwd=folder,
                                 capture_output=True)
        found = defaultdict(list)
        for diagnostic in json.loads(checked.stdout)["diagnostics"]:
            found[diagnostic["file"]].append(diagnostic)
        cls.expected = {name: found[name] for name in files}

    def assert_same_findings(self, output):
        results = json.loads(output)
        self.assertEqual(list(results), list(self.expected))
        for name, ways in results.items():
            for way, found in ways.items():
                ignored = ["file"] if way == "validateFile" else NOT_FROM_A_VALIDATOR
                self.assertEqual(found, without(ignored, self.expected[name]), f"{way}: {name}")

    def test_the_files_break_every_rule(self):
        broken = {each["rule"] for found in self.expected.values() for each in found}
        rules = {path.stem for path in ROOT.glob("spec/fixtures/*.json")}
        print(f"{len(self.expected)} files, {len(rules)} rules")
        self.assertEqual(broken, rules)

    def test_node(self):
        self.assert_same_findings(run("node", "judge-files.mjs", cwd=self.project))

    def test_deno(self):
        self.assert_same_findings(run("deno", "run", "--quiet", "--allow-read", "judge-files.mjs",
                                      cwd=self.project, env=deno_environment(self.project)))

    def test_chromium_through_a_vite_build(self):
        self.assert_same_findings(run("node", "judge-in-chromium.mjs", cwd=self.project))


if __name__ == "__main__":
    unittest.main()
