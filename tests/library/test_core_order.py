"""No files of the core depend on one another in a circle, by includes or by calls.

x.c and x.h count as one. The build keeps folders in order, but cannot see inside a folder, or a
call that a shared header declares."""
import graphlib
import re
import unittest
from collections import defaultdict
from pathlib import Path

from installing import BUILD, symbols

CORE = Path(__file__).resolve().parents[2] / "core"


def unit_of(path):
    return re.search(r"(\w+/\w+)\.[ch](\.o)?$", str(path))[1]


def includes():
    return {(unit_of(path), included) for path in CORE.glob("*/*.[ch]")
            for included in re.findall(r'#include "core/(\w+/\w+)\.h"', path.read_text())}


def calls():
    objects = [BUILD / f"core/CMakeFiles/core_{path.parent.name}.dir/{unit_of(path)}.c.o"
               for path in CORE.glob("*/*.c")]
    homes = {name: unit_of(path) for path in objects
             for name in symbols("--defined-only", "--extern-only", path)}
    return {(unit_of(path), homes[name]) for path in objects
            for name in symbols("--undefined-only", path) if name in homes}


def circle_in(pairs):
    uses = defaultdict(set)
    for user, used in pairs:
        uses[user] |= {used} - {user}
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


class CoreOrder(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.uses = includes() | calls()

    def test_no_files_form_a_circle(self):
        self.assertIsNone(circle_in(self.uses))

    def test_no_folders_form_a_circle(self):
        self.assertIsNone(circle_in([unit.split("/")[0] for unit in pair] for pair in self.uses))

    def test_a_circle_is_caught(self):
        for pair in [("rules/steps", "dispatch/dispatch"), ("a2ui/faults", "a2ui/messages")]:
            self.assertIsNotNone(circle_in(self.uses | {pair}), pair)


if __name__ == "__main__":
    unittest.main()
