"""Runs `agui-proxy check` on the action's inputs, and hands the result to GitHub."""
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from uuid import uuid4

import present

CANNOT_CHECK = 2
PLAIN_FLAGS = ("fail-on", "max-warnings", "features", "profile", "request", "timeout", "symptoms",
               "stall-window", "scenarios", "baseline")
FILE_FLAGS = ("json-file", "sarif-file", "junit-file", "write-baseline")


def action_input(name: str) -> str:
    return os.environ.get("INPUT_" + name.upper().replace("-", "_"), "").strip()


def report_files() -> dict[str, str]:
    files = {flag: os.path.abspath(action_input(flag)) for flag in FILE_FLAGS if action_input(flag)}
    if "json-file" not in files:
        files["json-file"] = tempfile.mkdtemp(dir=os.environ["RUNNER_TEMP"]) + "/report.json"
    for path in files.values():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
    return files


def targets() -> list[str]:
    text = action_input("target")
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    return [text] if os.path.exists(text) else lines


def check_command(files: dict[str, str]) -> list[str]:
    flags = [(flag, action_input(flag)) for flag in PLAIN_FLAGS]
    flags += [("header", line.strip()) for line in action_input("headers").split("\n")]
    flags += [("a2ui-catalog", line.strip()) for line in action_input("a2ui-catalog").split("\n")]
    flags += [("rule", rule) for rule in action_input("rules").replace(",", " ").split()]
    flags += files.items()
    return [action_input("program"), "check", *(f"--{flag}={text}" for flag, text in flags if text),
            "--", *targets()]


def run_as_text(command: list[str]) -> tuple[int, str]:
    """Its status and standard error. The runner obeys no workflow command in what it prints."""
    token = uuid4().hex
    print(f"::stop-commands::{token}", flush=True)
    try:
        result = subprocess.run(command, stderr=subprocess.PIPE, encoding="utf-8", errors="replace")
        print(result.stderr, end="")
        return result.returncode, result.stderr.strip()
    finally:
        print(f"::{token}::", flush=True)


def append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8", errors="replace") as file:
        file.write(text)


def set_outputs(outputs: dict[str, object]) -> None:
    end = uuid4().hex
    append("GITHUB_OUTPUT", "".join(f"{name}<<{end}\n{value}\n{end}\n"
                                    for name, value in outputs.items()))


def give_up(cause: str) -> int:
    print(present.command("error", cause, title="AG-UI: not checked"))
    append("GITHUB_STEP_SUMMARY", present.failure_summary(cause))
    set_outputs({"exit-code": CANNOT_CHECK})
    return CANNOT_CHECK


def path_in_workspace(diagnostic: present.Json) -> str | None:
    """The path by which GitHub knows a finding's file, if that is one of the repository's."""
    file = diagnostic.get("file", targets()[0])
    workspace = Path(os.environ["GITHUB_WORKSPACE"]).resolve()
    if os.path.isfile(file) and Path(file).resolve().is_relative_to(workspace):
        return str(Path(file).resolve().relative_to(workspace))
    return None


def accepts_findings() -> bool:
    """Whether the step writes a baseline, and holds the findings to no other."""
    old, new = action_input("baseline"), action_input("write-baseline")
    return bool(new) and os.path.realpath(old or new) == os.path.realpath(new)


def main() -> int:
    if not action_input("target"):
        return give_up("the input 'target' is required")
    try:
        files = report_files()
        status, complaint = run_as_text(check_command(files))
        if status not in (0, 1):
            return give_up(complaint or f"agui-proxy ended with status {status}")
        report = json.loads(Path(files["json-file"]).read_bytes())
    except (OSError, ValueError) as error:
        return give_up(str(error))
    for annotation in present.annotations(report, path_in_workspace, accepts_findings()):
        print(annotation)
    append("GITHUB_STEP_SUMMARY", present.summary(report, passed=status == 0))
    set_outputs({"symptoms": 0, "known": 0, **report["summary"],
                 "gone": len(present.gone_entries(report)), "exit-code": status,
                 "report-path": files["json-file"], "sarif-path": files.get("sarif-file", "")})
    return status


if __name__ == "__main__":
    sys.exit(main())
