"""`agui-proxy rules`, and the pages under docs/rules that it generates."""
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ["AGUI_TEST_BINARY"]
RULES = json.loads((ROOT / "spec" / "catalog.json").read_bytes())["rules"]


def rules(*arguments, stdout=subprocess.PIPE):
    return subprocess.run([PROGRAM, "rules", *arguments], stdout=stdout, stderr=subprocess.PIPE,
                          encoding="utf-8")


def pages_in(folder):
    return {page.name: page.read_text("utf-8") for page in Path(folder).iterdir()}


class RulePages(unittest.TestCase):
    def test_pages_are_current(self):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([ROOT / "scripts" / "rule-docs", PROGRAM, folder], check=True)
            fresh = pages_in(folder)
        kept = pages_in(ROOT / "docs" / "rules")
        stale = sorted(name for name in {*fresh, *kept} if fresh.get(name) != kept.get(name))
        self.assertEqual(stale, [], "run scripts/rule-docs")

    def test_each_page_has_all_that_the_catalog_says(self):
        pages = pages_in(ROOT / "docs" / "rules")
        for rule in RULES:
            texts = [rule[key] for key in ("title", "requirement", "symptom", "fix")]
            texts += [check[key] for check in rule["checks"] for key in ("trigger", "specUrl")]
            for text in [*texts, "## Failing example", "## Corrected example"]:
                self.assertIn(text, pages[rule["id"] + ".md"])


class RulesCommand(unittest.TestCase):
    def test_lists_each_rule_once(self):
        result = rules()
        self.assertEqual(result.returncode, 0)
        rows = [line.split(None, 4) for line in result.stdout.splitlines()[1:]
                if re.match(r" +[A-Z][A-Z\d_]+ ", line)]
        self.assertCountEqual([(row[0], row[4]) for row in rows],
                              [(rule["id"], rule["title"]) for rule in RULES])
        self.assertIn(["AGUI104", "error", "info", "off", "Text message reopened"], rows)

    def test_explains_a_rule_in_any_case(self):
        result = rules("agui007")
        self.assertEqual(result.returncode, 0)
        rule = next(rule for rule in RULES if rule["id"] == "AGUI007")
        unwrapped = " ".join(result.stdout.split())
        for text in (rule["requirement"], rule["symptom"], rule["fix"], rule["specUrl0x"],
                     "0.x: error, undeclared: error, 1.0: error", "The official client fails",
                     '{"type":"STEP_FINISHED","stepName":"plan"}', "AGUI007 at event 2"):
            self.assertIn(text, unwrapped)

    def test_unknown_id_exits_2_and_is_shown_safely(self):
        result = rules("AGUI9\x1b[2J")
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn('unknown rule "AGUI9\\x1b[2J"', result.stderr)

    def test_takes_one_id(self):
        self.assertEqual(rules("AGUI001", "AGUI002").returncode, 2)

    def test_lost_output_exits_2(self):
        with open("/dev/full", "w") as full:
            result = rules(stdout=full)
        self.assertEqual(result.returncode, 2)
        self.assertIn("cannot write", result.stderr)


if __name__ == "__main__":
    unittest.main()
