"""What the npm archive holds, and the parts of its API that test_node.py does not reach."""
import json
import tarfile
import unittest

from installing import run, unless_sanitized
from npm_installing import ARCHIVE, TOOLS, install


@unless_sanitized
class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.project = install(cls)
        cls.package = cls.project / "node_modules/agui-validate"

    def test_it_needs_nothing_of_the_machine(self):
        manifest = json.loads((self.package / "package.json").read_bytes())
        self.assertEqual({"scripts", "dependencies", "os", "cpu"} & set(manifest), set())
        with tarfile.open(ARCHIVE) as archive:
            starts = [archive.extractfile(each).read(4) for each in archive if each.isfile()]
        self.assertEqual((starts.count(b"\0asm"), starts.count(b"\x7fELF")), (1, 0))
        self.assertLess(ARCHIVE.stat().st_size, 600_000)

    def test_it_has_the_licences(self):
        self.assertIn("MIT License", (self.package / "LICENSE").read_text())
        others = (self.package / "THIRD-PARTY-LICENSES").read_text()
        for name in ["jansson", "zlib", "brotli", "zstd", "pcre2", "wasi-libc"]:
            self.assertRegex(others, rf"= \S*{name}\S* =+\n(?!\s*=)(.*\n){{0,80}}.*Copyright")

    def test_only_the_loader_for_node_uses_node(self):
        users = [path.name for path in (self.package / "lib").glob("*js")
                 if any(word in path.read_text() for word in ["'node:", " Buffer.", "process."])]
        self.assertEqual(users, ["node-platform.cjs"])

    def test_the_module(self):
        run("node", "--expose-gc", "module.mjs", cwd=self.project)

    def test_redirects(self):
        run("node", "redirects.mjs", cwd=self.project)

    def test_jest_with_the_browser_condition(self):
        run(TOOLS / ".bin/jest", "--no-watchman", "--cacheDirectory=.cache", "--config", json.dumps(
            {"testEnvironmentOptions": {"customExportConditions": ["browser"]}, "transform": {}}),
            cwd=self.project)

    def test_the_type_declarations(self):
        run(TOOLS / ".bin/tsc", "--noEmit", "--strict", "--module", "nodenext",
            "--typeRoots", "none", "--skipDefaultLibCheck", "typed.mts", cwd=self.project)


if __name__ == "__main__":
    unittest.main()
