"""The command gives the program's output, exit status and files."""
import json
import os
import pty
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from forms import A2UI, A2UI_CATALOG, FORMS, INPUT, JSONL, PROGRAM, UTF_16, lines

COMMAND = [str(Path(sys.executable).with_name("agui-validate"))]
HEALTHY = Path("streams/healthy.jsonl").read_bytes()
PATIENCE_S = 20


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH")
    Path("broken.jsonl").write_bytes(JSONL)
    Path("input.json").write_text(json.dumps(INPUT))


def outcome(command, *arguments, **options):
    options = {"stdout": subprocess.PIPE, "timeout": PATIENCE_S} | options
    result = subprocess.run([*command, *arguments], stderr=subprocess.PIPE, **options)
    return result.returncode, result.stdout, result.stderr


def same(*arguments, **options):
    ours = outcome(COMMAND, *arguments, **options)
    assert ours == outcome(PROGRAM, *arguments, **options)
    return ours


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_file(form):
    Path("run").write_bytes(FORMS[form])
    assert json.loads(same("run", "--json")[1])["diagnostics"]


def test_standard_input():
    assert same("-", input=FORMS["har"])[0] == 1
    assert same("-", "--junit", input=HEALTHY)[0] == 0


def test_files_and_folders_with_any_names():
    os.makedirs("runs/deeper")
    for path in (b"runs/\xff\xfe.jsonl", "runs/deeper/é.jsonl".encode(), b"runs/.hidden"):
        Path(os.fsdecode(path)).write_bytes(JSONL)
    os.symlink("../broken.jsonl", "runs/link.jsonl")
    status, output, _ = same("broken.jsonl", "runs", "--json")
    assert (status, json.loads(output)["fileCount"]) == (1, 3)
    assert same(b"runs/\xff\xfe.jsonl", "--sarif")[0] == 1


def test_the_files_that_flags_name():
    Path("catalog.json").write_text(json.dumps(A2UI_CATALOG))
    Path("surface.jsonl").write_bytes(lines(A2UI))
    assert b"amount" in same("surface.jsonl", "--a2ui-catalog", "catalog.json")[1]
    for command, report in ((COMMAND, "ours"), (PROGRAM, "theirs")):
        outcome(command, "broken.jsonl", "--request", "input.json", "--json-file", report)
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()


def test_a_baseline_is_written_replaced_and_read():
    written = []
    for command in (COMMAND, PROGRAM):
        Path("known").unlink(missing_ok=True)
        first = outcome(command, "-", "--write-baseline", "known", input=HEALTHY)
        os.chmod("known", 0o664)
        second = outcome(command, "broken.jsonl", "--write-baseline", "known")
        written.append((first, second, Path("known").read_bytes(), os.stat("known").st_mode,
                        sorted(os.listdir())))
    assert written[0] == written[1]
    assert same("broken.jsonl", "--baseline", "known")[0] == 0


@pytest.mark.parametrize("arguments", [
    ["missing"], ["utf-16"], ["broken.jsonl", "utf-16"], ["loop"],
    ["broken.jsonl", "--json-file", "missing/report.json"],
    ["broken.jsonl", "--json-file", "/dev/full"],
], ids=" ".join)
def test_trouble(arguments):
    Path("utf-16").write_bytes(UTF_16)
    os.symlink("loop", "loop")
    assert same(*arguments)[0] == 2


def test_output_that_is_lost():
    with open("/dev/full", "wb") as full:
        assert same("broken.jsonl", stdout=full)[0] == 2
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        assert same("broken.jsonl", stdout=closed) == (-signal.SIGPIPE, None, b"")


@pytest.mark.parametrize("variables, has_color", [
    ({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colors_on_a_terminal(variables, has_color):
    screen, terminal = pty.openpty()
    outcome(COMMAND, "broken.jsonl", stdout=terminal, env=variables)
    shown = os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert b"AGUI203" in shown
    assert (b"\x1b[" in shown) == has_color


def test_a_terminal_is_no_input():
    screen, terminal = pty.openpty()
    assert same("-", stdin=terminal)[0] == 2
    os.close(screen), os.close(terminal)


def test_findings_come_while_a_pipe_is_open_and_ctrl_c_ends_it():
    with subprocess.Popen([*COMMAND, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as child:
        child.stdin.write(JSONL)
        child.stdin.flush()
        assert b"AGUI203" in child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert (child.wait(PATIENCE_S), child.stderr.read()) == (-signal.SIGINT, b"")


def test_a_url(serve):
    seen = []

    def script(agent):
        seen.append((agent.path, agent.input, agent.headers.get_all("x-team"),
                     agent.headers["accept"]))
        agent.head(103, link="</style.css>")
        agent.start_run()
        agent.chunk(agent.frame("TEXT_MESSAGE_END", messageId="m"))
        agent.finish_run()

    url = serve(script) + "?key=secret"
    for output in ([], ["--json"]):
        status, _, _ = same(url, "--request", "input.json", "--header", "X-Team: é", "--header",
                            "X-Team: b", "--off", "AGUI507", *output)
        assert status == 1
    assert seen == [seen[1]] * 4


def test_what_a_browser_would_refuse(serve):
    def script(agent):
        agent.head(transfer_encoding="chunked", access_control_allow_origin=allowed)
        agent.chunk(agent.frame("RUN_STARTED"))
        agent.finish_run()

    for allowed in ("http://app.test", "http://other.test"):
        _, output, _ = same(serve(script), "--request", "input.json", "--json",
                            "--header", "Origin: http://app.test",
                            "--header", "Sec-Fetch-Site: cross-site",
                            "--header", "User-Agent: Mozilla/5.0")
        found = [each["rule"] for each in json.loads(output)["diagnostics"]]
        assert ("AGUI2020" in found) == (allowed != "http://app.test")


@pytest.mark.parametrize("script, flags, status", [
    (lambda agent: agent.start_run(), [], 1),
    (lambda agent: (agent.start_run(), agent.rfile.read()), ["--timeout", "1"], 1),
    (lambda agent: agent.head(500, content_length=0), [], 2),
    (lambda agent: agent.head(302, content_length=0, location="/other"), [], 2),
], ids=["dropped", "timeout", "refused", "moved"])
def test_a_url_that_fails(serve, script, flags, status):
    assert same(serve(script), "--request", "input.json", "--json", *flags)[0] == status


def test_a_url_that_does_not_answer():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        status, output, errors = outcome(COMMAND, f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert (status, output) == (2, b"")
    assert re.fullmatch(rb"error: .*no response: .*refused.*\n", errors)


def test_a_url_that_redirects(serve):
    def script(agent):
        if agent.path == "/agent":
            return agent.head(307, content_length=0, location="/agent/")
        agent.start_run()
        agent.finish_run()

    assert same(serve(script), "--request", "input.json", "--json")[0] == 0


def test_another_origin_gets_the_commands_own_user_agent(serve):
    seen = []

    def script(agent):
        seen.append(agent.headers.get_all("user-agent"))
        agent.head(307 if len(seen) == 1 else 404, content_length=0,
                   location=f"//localhost:{agent.server.server_port}/")

    outcome(COMMAND, serve(script), "--header", "User-Agent: mine")
    assert seen == [["mine"], ["agui-validate"]]
