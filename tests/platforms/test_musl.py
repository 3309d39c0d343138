"""All C compiles against musl's headers, and the library's against POSIX alone.

This checks syntax and declarations. scripts/check-platforms also links and runs."""
import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["AGUI_TEST_BUILD"])

# POSIX.1-2024 has the first three, and musl, glibc, wasi-libc and macOS have all four.
BEYOND_POSIX_2008 = """
#include <stdarg.h>
#include <stddef.h>
int asprintf(char **, const char *, ...);
int vasprintf(char **, const char *, va_list);
void *memmem(const void *, size_t, const void *, size_t);
char *strcasestr(const char *, const char *);
"""
# musl has these, though POSIX does not.
FOREIGN_HEADERS = "byteswap.h endian.h malloc.h sys/param.h sys/random.h uchar.h".split()


def is_of_the_library(source):
    return source.is_relative_to(ROOT / "core") or source.is_relative_to(ROOT / "spec/schemas")


@unittest.skipIf(
    re.search(r"^AGUI_SANITIZE:STRING=.", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE),
    "the build without sanitizers checks the same files")
class Musl(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        subprocess.run(["bash", "-ec", """
            source scripts/common.sh; source scripts/sysroots.sh
            link_headers "$0" "${kernel_headers[@]}" "${library_headers[@]}"
            """, cls.folder / "include"], cwd=ROOT, check=True)
        posix = cls.folder / "posix"
        (posix / "sys").mkdir(parents=True)
        (posix / "beyond.h").write_text(BEYOND_POSIX_2008)
        for header in FOREIGN_HEADERS:
            (posix / header).write_text("#error not in POSIX\n")
        cls.only_posix = ["-U_GNU_SOURCE", "-D_XOPEN_SOURCE=700", f"-I{posix}", "-include",
                          "beyond.h"]

    def complaints(self, source, *flags):
        result = subprocess.run(
            ["musl-gcc", "-fsyntax-only", "-isystem", self.folder / "include", *flags, "-Werror",
             source], text=True, capture_output=True)
        return result.stderr or result.returncode or ""

    def test_all_c_compiles(self):
        commands = {Path(each["file"]): shlex.split(each["command"])
                    for each in json.loads((BUILD / "compile_commands.json").read_text())}
        self.assertIn(ROOT / "proxy/main.c", commands)
        for source, words in commands.items():
            flags = [word for word in words if re.match("-[DIW]|-std=", word)]
            flags += [f"-isystem{path}" for flag, path in zip(words, words[1:])
                      if flag == "-isystem"]
            # pkg-config names folders that hold glibc's headers too.
            flags = [flag for flag in flags if not re.match("-(I|isystem)/usr/include", flag)]
            flags += self.only_posix if is_of_the_library(source) else []
            with self.subTest(str(source)):
                self.assertEqual(self.complaints(source, *flags), "")

    def test_what_is_not_portable_is_caught(self):
        source = self.folder / "example.c"
        for name, text, flags in [
            ("sys/queue.h", "#include <sys/queue.h>", []),
            ("arc4random", "#include <stdlib.h>\nint f(void) { return arc4random(); }", []),
            ("endian.h", "#include <endian.h>", self.only_posix),
            ("memrchr", "#include <string.h>\nvoid f(char *s) { memrchr(s, 0, 1); }",
             self.only_posix),
        ]:
            with self.subTest(name):
                source.write_text(text)
                self.assertIn(name, self.complaints(source, "-D_GNU_SOURCE", *flags))


if __name__ == "__main__":
    unittest.main()
