"""docs/settings.md follows the table of settings. With --write, this script updates the page."""
import os
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("AGUI_TEST_BUILD", ROOT / "build"))
PAGE = ROOT / "docs" / "settings.md"
MARK = "<!-- Generated from the table of settings by tests/docs/test_settings_page.py --write -->\n"


def fresh_page():
    tables = subprocess.check_output([BUILD / "write-reference", "markdown", "/dev/stdout"],
                                     encoding="utf-8")
    return PAGE.read_text("utf-8").split(MARK)[0] + MARK + tables


class SettingsPage(unittest.TestCase):
    def test_the_page_is_current(self):
        self.assertEqual(PAGE.read_text("utf-8"), fresh_page(),
                         "run python3 tests/docs/test_settings_page.py --write")


if __name__ == "__main__":
    if sys.argv[1:] == ["--write"]:
        PAGE.write_text(fresh_page(), "utf-8")
    else:
        unittest.main()
