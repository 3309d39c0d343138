"""The npm package's command prints and exits as `agui-proxy check` does."""
import gzip
import json
import os
import pty
import shutil
import signal
import socket
import subprocess
import threading
import time
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from installing import run, unless_sanitized
from npm_forms import READABLE, REFUSED
from npm_installing import COMMAND, DENO, PROGRAM, deno_environment, install

from check_support import BROKEN, HEALTHY, jsonl, run_of, stray_end
from support import LAST_CHUNK, RUN_INPUT, STREAM_HEAD, chunk, sse

NOISY = jsonl(run_of(*(stray_end(f"m{number}") for number in range(3000))))
GZIP_HEAD = STREAM_HEAD.replace(b"\r\n", b"\r\nContent-Encoding: gzip\r\n", 1)
ANSWERS = {
    "/healthy": STREAM_HEAD + chunk(sse(*HEALTHY)) + LAST_CHUNK,
    "/broken": STREAM_HEAD + chunk(sse(*BROKEN)) + LAST_CHUNK,
    "/gzip": GZIP_HEAD + chunk(gzip.compress(sse(*BROKEN))) + LAST_CHUNK,
    "/cut": STREAM_HEAD + chunk(sse(*HEALTHY[:2])),
    "/hanging": STREAM_HEAD + chunk(sse(*HEALTHY[:2])),
    "/silent-hanging": b"",
    "/refusing": b"HTTP/1.1 401 No\r\nContent-Length: 2\r\n\r\nno",
    "/upgrade-hanging": b"HTTP/1.1 101 Go\r\nUpgrade: websocket\r\nConnection: upgrade\r\n\r\n",
    "/moved": b"HTTP/1.1 308 Moved\r\nLocation: /broken\r\nConnection: close\r\n"
              b"Content-Length: 0\r\n\r\n",
}


class Agent(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.last_request = self
        self.wfile.write(ANSWERS[self.path.partition("?")[0]])
        if self.path.endswith("hanging"):
            self.rfile.read()


def contents_of(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mode)
            for path in folder.iterdir() if path.is_file()}


@unless_sanitized
class Command(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.project = install(cls)
        cls.command = cls.project / COMMAND
        cls.folder = cls.project / "work"
        server = cls.server = ThreadingHTTPServer(("127.0.0.1", 0), Agent)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cls.addClassCleanup(server.server_close)
        cls.addClassCleanup(server.shutdown)
        cls.url = f"http://127.0.0.1:{server.server_port}"

    def setUp(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        for name, files in [("readable", READABLE), ("refused", REFUSED)]:
            (self.folder / name).mkdir(parents=True)
            for file, content in files.items():
                (self.folder / name / file).write_bytes(content)
        (self.folder / "noisy.jsonl").write_bytes(NOISY)
        (self.folder / "request.json").write_text(json.dumps(RUN_INPUT))
        (self.folder / "linked.jsonl").symlink_to("readable/plain.jsonl")
        run(PROGRAM, "check", "readable", "--write-baseline", "known.jsonl", cwd=self.folder)
        (self.folder / "known.jsonl").chmod(0o640)

    def outcome(self, command, given):
        """All that it did. Its files are then put back as they were."""
        before = contents_of(self.folder)
        result = subprocess.run(command, cwd=self.folder, input=given, capture_output=True,
                                env=os.environ | deno_environment(self.project), timeout=60)
        after = contents_of(self.folder)
        if after != before:
            self.setUp()
        return {"status": result.returncode, "output": result.stdout.decode(),
                "errors": result.stderr.decode(), "files": after}

    def assert_same(self, status, *arguments, given=b"", runner=()):
        with self.subTest(arguments):
            expected = self.outcome([PROGRAM, "check", *arguments], given)
            self.assertEqual(expected["status"], status, expected["errors"])
            self.assertEqual(self.outcome([*runner, self.command, *arguments], given), expected)

    def test_each_form_of_file(self):
        for name in READABLE:
            self.assert_same(1, f"readable/{name}")
        self.assert_same(1, "-", "--json", given=READABLE["session.har"])

    def test_several_files_and_folders(self):
        self.assert_same(1, "readable", "linked.jsonl", "noisy.jsonl")
        self.assert_same(1, "readable", "--sarif", "--junit-file=j.xml", "--json-file=r.json")
        self.assert_same(2, "refused", "readable", "missing.jsonl", "--group")

    def test_baselines(self):
        self.assert_same(0, "readable", "--baseline=known.jsonl")
        self.assert_same(1, "-", "--baseline=known.jsonl", "--profile=0.x", given=jsonl(BROKEN[1:]))
        self.assert_same(0, "linked.jsonl", "--write-baseline=known.jsonl")
        self.assert_same(0, "linked.jsonl", "--write-baseline=new.jsonl")

    def node_after(self, script):
        (self.project / "first.cjs").write_text(script)
        return ["node", "--require", self.project / "first.cjs"]

    def test_a_baseline_is_replaced_where_chmod_is_refused(self):
        node = self.node_after("require('fs').chmodSync = () => { throw new Error('refused'); };")
        self.assert_same(0, "linked.jsonl", "--write-baseline=known.jsonl", runner=node)

    def test_on_windows_only_the_backslashes_of_paths_become_slashes(self):
        node = self.node_after("Object.defineProperty(process, 'platform', { value: 'win32' });")
        command = [*node, self.command]
        words = ["readable/plain.jsonl", "--sarif-file", "./found.sarif", "--write-baseline=./new"]
        typed = [word.replace("/", "\\") for word in words]
        self.assertEqual(self.outcome([*command, *typed], b""),
                         self.outcome([PROGRAM, "check", *words], b""))
        self.outcome([*command, self.url + r"/healthy?a\b", "--header", r"A: a\b",
                      r"--header=B: a\b"], b"")
        request = self.server.last_request
        self.assertEqual([request.path, request.headers["A"], request.headers["B"]],
                         [r"/healthy?a\b", r"a\b", r"a\b"])

    def test_what_cannot_be_checked(self):
        self.assert_same(2, "missing.jsonl")
        self.assert_same(2, "noisy.jsonl/inside")
        self.assert_same(2, "linked.jsonl", "--request=readable")
        self.assert_same(2, "linked.jsonl", "--json-file=missing/report.json")
        self.assert_same(2, "linked.jsonl", "--json-file=/dev/full")
        self.assert_same(2, "linked.jsonl", "--profile=2")

    def test_urls(self):
        for status, path, *flags in [(0, "/healthy"), (1, "/broken"), (1, "/gzip"), (1, "/cut"),
                                     (1, "/moved"), (2, "/refusing"), (2, "/upgrade-hanging"),
                                     (0, "/healthy", "--header=Origin: https://app.test"),
                                     (1, "/hanging", "--timeout=1"),
                                     (2, "/silent-hanging", "--timeout=0.2")]:
            self.assert_same(status, self.url + path, "--request=request.json", *flags)

    def test_a_url_that_refuses_the_connection(self):
        with socket.socket() as unheard:
            unheard.bind(("127.0.0.1", 0))
            outcome = self.outcome(
                [self.command, f"http://127.0.0.1:{unheard.getsockname()[1]}"], b"")
        self.assertEqual(outcome["status"], 2)
        self.assertRegex(outcome["errors"], r"^error: .*no response: .*ECONNREFUSED.*\n\Z")

    def test_in_deno(self):
        for status, *arguments in [(2, "readable", "refused", "missing", "noisy.jsonl"), (1, "-"),
                                   (0, "readable", "--write-baseline=known.jsonl"),
                                   (1, self.url + "/moved", "--request=request.json")]:
            self.assert_same(status, *arguments, given=READABLE["plain.jsonl"], runner=DENO)

    def test_pipes_that_are_slow_and_do_not_block(self):
        expected = self.outcome([PROGRAM, "check", "-"], NOISY)["output"]
        (its_input, ours_to_write), (ours_to_read, its_output) = os.pipe(), os.pipe()
        os.set_blocking(its_input, False)
        os.set_blocking(its_output, False)
        with subprocess.Popen([self.command, "-"], stdin=its_input, stdout=its_output) as process:
            os.close(its_input)
            os.close(its_output)
            with open(ours_to_write, "wb", buffering=0) as writer, open(ours_to_read) as reader:
                writer.write(NOISY[:1000])
                # Once it has printed, it finds its input empty. Later it fills its output.
                output = reader.readline()
                rest = threading.Thread(target=lambda: (writer.write(NOISY[1000:]), writer.close()))
                rest.start()
                time.sleep(0.3)
                output += reader.read()
                rest.join()
        self.assertEqual((process.returncode, output), (1, expected))

    def test_a_closed_pipe_ends_it_quietly(self):
        with subprocess.Popen([self.command, "noisy.jsonl"], cwd=self.folder, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.close()
            errors = process.stderr.read()
        self.assertEqual((process.returncode, errors), (128 + signal.SIGPIPE, ""))

    def test_colour_is_for_a_terminal_whose_user_wants_it(self):
        for variables, is_coloured in [({}, True), ({"NO_COLOR": "1"}, False),
                                       ({"TERM": "dumb"}, False)]:
            ours, theirs = pty.openpty()
            subprocess.run([self.command, "linked.jsonl"], cwd=self.folder, stdout=theirs,
                           env=os.environ | {"NO_COLOR": "", "TERM": "xterm"} | variables)
            self.assertEqual(b"\x1b[" in os.read(ours, 4096), is_coloured, variables)
            os.close(ours)
            os.close(theirs)

    def test_npx(self):
        usage = run("npx", "--offline", "--no-update-notifier", "--cache", self.project / "cache",
                    "agui-validate", "--help", cwd=self.project)
        self.assertIn("Usage: agui-validate", usage)


if __name__ == "__main__":
    unittest.main()
