"""Includes point down: the build refuses any other, and no files or folders form a circle."""
import graphlib
import json
import os
import re
import shlex
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["AGUI_TEST_BUILD"])

# From the bottom up, as in docs/architecture.md.
CORE = ["core/base", "core/json", "core/json_schema", "core/decode", "core/schema", "core/catalog",
        "core/baseline", "core/findings", "core/thread_memory", "core/a2ui", "core/rules",
        "core/conversation", "core/symptoms", "core/dispatch", "core/exchange", "core/report",
        "core/transcript", "core/http", "core/host", "core/settings", "core/readers",
        "core/command", "core/redact"]
PROGRAM = ["config", "proxy/system", "proxy/http", "proxy/record", "proxy/routes", "proxy/observe",
           "proxy/relay", "proxy/sinks", "proxy/admin", "proxy/cmd"]
ON_THE_PUBLIC_HEADER = CORE[CORE.index("core/transcript"):CORE.index("core/redact")]
OPEN_TO_THE_PROGRAM = ["core/base", "core/json", *ON_THE_PUBLIC_HEADER, "core/redact"]


def sources(folder, pattern="*.[ch]"):
    return sorted(str(path.relative_to(ROOT)) for path in (ROOT / folder).rglob(pattern)
                  if "bindings" not in path.parts)


def includes_of(source):
    return re.findall(r'^\s*#\s*include "([^"]+)"', (ROOT / source).read_text(), re.MULTILINE)


INCLUDES = {source: includes_of(source)
            for folder in ("core", "config", "proxy") for source in sources(folder)}


ENTRIES = {Path(entry["file"]).resolve(): entry
           for entry in json.loads((BUILD / "compile_commands.json").read_text())}


def object_of(source):
    entry = ENTRIES[ROOT / source]
    words = shlex.split(entry["command"])
    return str(Path(entry["directory"], words[words.index("-o") + 1]))


def symbols_of(files, *nm_flags):
    """Pairs of a source and a name."""
    source_of = {object_of(source): source for source in files}
    listing = subprocess.check_output(["nm", "--portability", "--print-file-name", *nm_flags,
                                       *source_of], text=True)
    return [(source_of[path], name)
            for path, name in re.findall(r"^(.*): (\S+)", listing, re.MULTILINE)]


def calls_within(folder):
    """Includes do not show all: a header may declare the functions of several files."""
    files = sources(folder, "*.c")
    homes = {name: source for source, name in symbols_of(files, "--defined-only", "--extern-only")}
    calls = {source: set() for source in files}
    for source, name in symbols_of(files, "--undefined-only"):
        if name in homes:
            calls[source].add(homes[name])
    return calls


def without_extension(path):
    return os.path.splitext(path)[0]


def find_circle(uses, group_of):
    """The groups of one circle, or None."""
    graph = {}
    for source, others in uses.items():
        group = group_of(source)
        graph.setdefault(group, set()).update({group_of(other) for other in others} - {group})
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def visible_from(layer, others):
    """Those whose headers the compiler finds, with the flags that the build gives to the layer."""
    source = ROOT / sources(layer, "*.c")[0]
    words = shlex.split(ENTRIES[source]["command"])
    probe = "".join(f'#if __has_include("{sources(other, "*.h")[0]}")\n{other}\n#endif\n'
                    for other in others)
    return subprocess.run([*words[:words.index("-o")], "-E", "-P", "-x", "c", "-"], input=probe,
                          cwd=source.parent, text=True, capture_output=True,
                          check=True).stdout.split()


class Build(unittest.TestCase):
    def test_every_source_is_in_a_layer(self):
        layers = tuple(f"{layer}/" for layer in [*CORE, *PROGRAM, "core/include"])
        self.assertEqual([source for source in INCLUDES if not source.startswith(layers)],
                         ["proxy/main.c"])

    def test_an_include_may_point_down_but_not_up(self):
        layers = CORE + PROGRAM
        for index, layer in enumerate(layers):
            with self.subTest(layer):
                self.assertEqual(visible_from(layer, ["core/base", *layers[index + 1:]]),
                                 ["core/base"])

    def test_the_inside_of_the_core_is_closed_to_its_users(self):
        private = set(CORE) - set(OPEN_TO_THE_PROGRAM)
        for layer in [*ON_THE_PUBLIC_HEADER, *PROGRAM]:
            with self.subTest(layer):
                self.assertEqual(visible_from(layer, private), [])

    def test_no_include_goes_around_the_include_path(self):
        for source, headers in INCLUDES.items():
            for header in headers:
                is_of_spec = "/" not in header and not (ROOT / source).with_name(header).exists()
                self.assertTrue(is_of_spec or header in INCLUDES, f"{source} includes {header}")


class Circles(unittest.TestCase):
    def test_no_folders_include_each_other(self):
        self.assertIsNone(find_circle(INCLUDES, os.path.dirname))

    def test_no_files_include_each_other(self):
        self.assertIsNone(find_circle(INCLUDES, without_extension))

    def test_no_files_call_each_other(self):
        for folder in ("core", "config", "proxy"):
            with self.subTest(folder):
                calls = calls_within(folder)
                self.assertTrue(any(calls.values()))
                self.assertIsNone(find_circle(calls, without_extension))

    def test_a_circle_is_found(self):
        includes = {"a/one.c": ["b/two.h"], "b/two.c": ["c/three.h"], "c/four.c": ["a/one.h"]}
        self.assertEqual(set(find_circle(includes, os.path.dirname)), {"a", "b", "c"})

    def test_no_sink_knows_another(self):
        def sink_of(path):
            return Path(Path(path).parts[2]).stem
        for source in sources("proxy/sinks"):
            for header in INCLUDES[source]:
                if header.startswith("proxy/sinks/"):
                    self.assertEqual(sink_of(header), sink_of(source), source)


if __name__ == "__main__":
    unittest.main()
