"""What scripts/setup asks of a machine that has nothing, with and without apt."""
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"


class Setup(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name)
        for folder in ("scripts", "bin"):
            (self.root / folder).mkdir()
        # The copy reads its own os-release, and never the machine's sbin.
        for name in ("setup", "common.sh"):
            text = (SCRIPTS / name).read_text().replace(":/usr/sbin:/sbin", "")
            for path in ("/etc/os-release", "/usr/sbin/policy-rc.d"):
                text = text.replace(path, str(self.root / Path(path).name))
            (self.root / "scripts" / name).write_text(text)
        for program in ("cat", "cmp", "dirname", "env", "grep", "install", "rm"):
            (self.root / "bin" / program).symlink_to(shutil.which(program))

    def fake(self, program, body=""):
        path = self.root / "bin" / program
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    def setup(self, level):
        return subprocess.run([shutil.which("bash"), self.root / "scripts/setup", level], text=True,
                              capture_output=True, env={"PATH": str(self.root / "bin")})

    def asked_of_apt(self, system):
        (self.root / "os-release").write_text(system)
        (self.root / "node_modules").symlink_to(os.devnull)
        self.fake("apt-get", f'echo "$@" >>{self.root}/asked')
        self.fake("sudo", 'exec "$@"')
        for program in ("node", "npm", "deno", "update-rc.d", "invoke-rc.d"):
            self.fake(program)
        result = self.setup("test")
        self.assertEqual(result.returncode, 0, result.stderr)
        return set((self.root / "asked").read_text().split()), result.stderr

    def test_debian_gets_its_browsers(self):
        asked, _ = self.asked_of_apt("ID=debian\n")
        self.assertLessEqual({"cmake", "nginx", "chromium", "firefox-esr"}, asked)

    def test_ubuntu_is_told_of_its_snaps_and_gets_the_rest(self):
        asked, said = self.asked_of_apt("ID=ubuntu\nID_LIKE=debian\n")
        self.assertLessEqual({"cmake", "nginx"}, asked)
        self.assertEqual(asked & {"chromium", "firefox-esr"}, set())
        self.assertIn("snap install chromium\n", said)
        self.assertIn("snap install firefox\n", said)

    def test_without_apt_only_what_is_missing_is_named(self):
        for program in ("make", "cc", "protoc-c", "update-ca-trust"):
            self.fake(program)
        self.fake("pkg-config", '[ "$2" != libcurl ]')
        result = self.setup("program")
        self.assertEqual(result.returncode, 2)
        self.assertIn("the library libcurl (in Debian: libcurl4-openssl-dev)\n", result.stderr)
        self.assertIn("Fedora: dnf install cmake libcurl-devel\n", result.stderr)
        self.assertIn("Alpine: apk add cmake curl-dev\n", result.stderr)

        self.fake("cmake")
        self.fake("pkg-config")
        result = self.setup("program")
        self.assertEqual((result.returncode, result.stderr), (0, ""))


if __name__ == "__main__":
    unittest.main()
