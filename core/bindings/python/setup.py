"""Builds libagui-validate with CMake and puts it in the package, so the two always match."""
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist

HERE = Path(__file__).resolve().parent
# An sdist has its own copy of the library's sources.
SOURCES = HERE / "library" if (HERE / "library").is_dir() else (HERE / "../../..").resolve()

NEEDS = """\
Building agui-validate needs a C compiler, CMake 3.20, pkg-config, and the headers of
jansson 2.14, PCRE2 10.40, zlib, brotli and zstd. Install a wheel instead, or run one of:
  apt-get install gcc libc6-dev make cmake pkg-config libjansson-dev libpcre2-dev zlib1g-dev \\
    libbrotli-dev libzstd-dev
  brew install cmake pkg-config jansson pcre2 zlib brotli zstd"""


def read_version() -> str:
    project = SOURCES / "CMakeLists.txt"
    found = project.is_file() and re.search(r"project\(agui-proxy VERSION (\S+)",
                                            project.read_text(encoding="utf-8"))
    if not found:
        raise SystemExit("error: this folder was copied without the library's sources; build in "
                         "a whole checkout, or from the sdist")
    return found[1]


def cmake(*arguments: str | Path, advice: str) -> None:
    if not shutil.which("cmake"):
        raise SystemExit(f"error: cmake is not on PATH.\n{NEEDS}")
    if subprocess.run(["cmake", *arguments]).returncode != 0:
        raise SystemExit(f"error: CMake failed, for the reason above.\n{advice}")


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        package = Path("." if self.editable_mode else self.build_lib, "agui_validate")
        with tempfile.TemporaryDirectory() as build:
            cmake("-S", HERE, "-B", build, f"-DAGUI_SOURCES={SOURCES}",
                  *shlex.split(os.environ.get("CMAKE_ARGS", "")), advice=NEEDS)
            cmake("--build", build, "--target", "agui_validate",
                  "--parallel", str(os.cpu_count() or 1),
                  advice="If the linker refused a static archive, set "
                         "CMAKE_ARGS=-DAGUI_BUNDLE=OFF to use the shared libraries.")
            # Writing into the old file would crash any process that has it loaded.
            (package / "libagui-validate.so").unlink(missing_ok=True)
            shutil.copy(Path(build, "libagui-validate.so"), package)


class SdistWithLibrary(sdist):
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        # In a checkout LICENSE is a link, which setuptools may pack as one.
        super().make_release_tree(base_dir, [file for file in files if file != "LICENSE"])
        for file in ("LICENSE", "CMakeLists.txt"):
            shutil.copy(HERE / file, base_dir)
        library = Path(base_dir, "library")
        for folder in ("cmake", "core", "spec"):
            shutil.copytree(SOURCES / folder, library / folder,
                            ignore=shutil.ignore_patterns("bindings", ".*"))
        shutil.copy(SOURCES / "CMakeLists.txt", library)


# The command is in setuptools from 70.1 on, and before that in wheel.
bdist_wheel = Distribution().get_command_class("bdist_wheel")


class WheelForAnyPython(bdist_wheel):  # type: ignore[misc, valid-type]
    def get_tag(self) -> tuple[str, str, str]:
        """The library is loaded with ctypes, so it is tied to the platform alone."""
        return "py3", "none", super().get_tag()[2]


class PlatformDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


setup(
    version=read_version(),
    license="MIT",
    cmdclass={"build_py": BuildWithLibrary, "sdist": SdistWithLibrary,
              "bdist_wheel": WheelForAnyPython},
    distclass=PlatformDistribution,
)
