"""Installs the Python package in a fresh virtual environment, and runs both pytest projects on it.

The package is a wheel that is built from the sdist, unless AGUI_TEST_PYTHON_PACKAGE names what pip
is to install; scripts/check-release uses that.
"""
import os
import re
import shutil
import tarfile
import unittest
import zipfile

from installing import (HERE, ROOT, STREAMS, attempt, run, scratch_folder, symbols,
                        unless_sanitized)

# The one that sees the pip, build and pytest of scripts/setup.
SYSTEM_PYTHON = "/usr/bin/python3"
SYSTEM_PACKAGES = "/usr/lib/python3/dist-packages"
# The build is isolated, and gets setuptools from Debian's wheels.
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "/usr/share/python-wheels",
           "PIP_NO_CACHE_DIR": "1"}
PACKAGE = os.environ.get("AGUI_TEST_PYTHON_PACKAGE")
LICENCES = {"LICENSE": (ROOT / "LICENSE").read_bytes(),
            "LICENSE-bundled": (ROOT / "core/bindings/python/LICENSE-bundled").read_bytes()}


def build_sdist(folder):
    sources = folder / "sources"
    for part in ("cmake", "core", "spec"):
        shutil.copytree(ROOT / part, sources / part, symlinks=True)
    for part in ("CMakeLists.txt", "LICENSE"):
        shutil.copy(ROOT / part, sources)
    run(SYSTEM_PYTHON, "-m", "build", "--sdist", "--no-isolation", "--outdir", folder,
        sources / "core/bindings/python")
    shutil.rmtree(sources)
    return next(folder.glob("*.tar.gz"))


def build_wheel(sdist):
    run(SYSTEM_PYTHON, "-m", "pip", "wheel", "--wheel-dir", sdist.parent, sdist,
        env=OFFLINE | {"CMAKE_ARGS": "-DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O0"})
    return next(sdist.parent.glob("*.whl"))


@unless_sanitized
class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = scratch_folder(cls)
        if not PACKAGE:
            cls.sdist = build_sdist(folder)
            cls.wheel = build_wheel(cls.sdist)
        cls.venv = folder / "venv"
        cls.python = cls.venv / "bin/python"
        run(SYSTEM_PYTHON, "-m", "venv", "--without-pip", cls.venv)
        run(SYSTEM_PYTHON, "-m", "pip", "--python", cls.python, "install", PACKAGE or cls.wheel,
            env=OFFLINE)
        cls.project = folder / "project"
        for part in ("pytest_project", "python_package_project"):
            shutil.copytree(HERE / part, cls.project, dirs_exist_ok=True)
        shutil.copytree(STREAMS, cls.project / "streams")
        shutil.copy(ROOT / "tests/e2e/samples/capture-v1.json", cls.project / "streams")

    def pytest(self, *arguments):
        return attempt(self.python, "-m", "pytest", *arguments, cwd=self.project,
                       env={"PYTHONPATH": SYSTEM_PACKAGES})

    def test_the_api_and_the_command(self):
        result = self.pytest("-W", "error")
        self.assertEqual(result.returncode, 0, result.stdout)

    def test_the_plugin_is_loaded(self):
        output = self.pytest("failing.py").stdout
        self.assertIn("was never awaited", output)
        self.assertIn("2 failed", output)

    def test_it_works_without_pytest_and_at_the_programs_version(self):
        self.assertNotEqual(attempt(self.python, "-c", "import pytest").returncode, 0)
        version = run(os.environ["AGUI_TEST_BINARY"], "--version").split()[1]
        self.assertEqual(run(self.python, "-c", "import agui_validate, importlib.metadata as m; "
                             "print(agui_validate.__version__, m.version('agui-validate'))"),
                         f"{version} {version}\n")
        for command in ([self.venv / "bin/agui-validate"], [self.python, "-m", "agui_validate"]):
            result = attempt(*command, STREAMS / "broken.jsonl")
            self.assertEqual(result.returncode, 1, result.stdout)
            self.assertIn("AGUI203", result.stdout)

    def test_the_library_needs_only_libc_and_exports_only_its_api(self):
        [library] = self.venv.glob("lib/*/site-packages/agui_validate/*.so")
        needed = re.findall(r"NEEDED.*\[(?!ld-)(\w+)", run("readelf", "--dynamic", library))
        self.assertEqual(set(needed) - {"libm"}, {"libc"})
        exported = symbols("--dynamic", "--defined-only", library)
        self.assertEqual({name.split("_")[0] for name in exported}, {"agui"})

    def test_the_licences_are_installed(self):
        [metadata] = self.venv.glob("lib/*/site-packages/agui_validate-*.dist-info")
        self.assertEqual({path.name: path.read_bytes() for path in metadata.rglob("LICENSE*")},
                         LICENCES)

    @unittest.skipIf(PACKAGE, "nothing was built")
    def test_the_wheel_is_for_any_python_on_one_platform(self):
        self.assertRegex(self.wheel.name, r"-py3-none-linux_\w+\.whl$")
        with zipfile.ZipFile(self.wheel) as wheel:
            [name] = [name for name in wheel.namelist() if name.endswith("/WHEEL")]
            self.assertIn(b"Root-Is-Purelib: false", wheel.read(name))

    @unittest.skipIf(PACKAGE, "nothing was built")
    def test_the_sdist_has_the_licences_and_no_links(self):
        with tarfile.open(self.sdist) as sdist:
            self.assertEqual([each.name for each in sdist if each.issym()], [])
            top = sdist.getnames()[0]
            self.assertEqual({name: sdist.extractfile(f"{top}/{name}").read() for name in LICENCES},
                             LICENCES)

    @unittest.skipIf(PACKAGE, "nothing was built")
    def test_a_missing_tool_or_library_is_explained(self):
        folder = self.sdist.parent / "unpacked"
        shutil.unpack_archive(self.sdist, folder)
        for env, cause in (({"PATH": "/nowhere"}, "cmake is not on PATH"),
                           ({"CC": "/nowhere/cc"}, "/nowhere/cc"),
                           ({"PKG_CONFIG_LIBDIR": "/nowhere", "PKG_CONFIG_PATH": ""}, "'jansson'")):
            with self.subTest(cause):
                result = attempt(SYSTEM_PYTHON, "setup.py", "build", cwd=next(folder.iterdir()),
                                 env=env)
                self.assertNotEqual(result.returncode, 0)
                self.assertIn(cause, result.stdout)
                self.assertIn("apt-get install", result.stdout)
                self.assertNotIn("Traceback", result.stdout)


if __name__ == "__main__":
    unittest.main()
