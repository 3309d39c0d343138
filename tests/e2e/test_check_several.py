"""`check` on several files and folders."""
import json
import os
import unittest
from pathlib import Path
from xml.etree import ElementTree

from check_support import BROKEN, HEALTHY, CheckTest, jsonl

CAPTURE = Path(__file__).parent / "samples/capture-v1.json"


def files_of(report):
    return [found["file"] for found in report["diagnostics"]]


class SeveralFilesTest(CheckTest):
    def setUp(self):
        super().setUp()
        (self.folder / "runs/a").mkdir(parents=True)
        for name in ["runs/b.jsonl", "runs/a/z", "runs/B.txt"]:
            self.save(jsonl(BROKEN), name)
        self.save(jsonl(HEALTHY), "healthy")

    def test_each_format_names_the_file(self):
        text = self.check("runs", "healthy", "--json-file=json", "--sarif-file=sarif",
                          "--junit-file=junit", status=1)
        names = ["runs/B.txt", "runs/a/z", "runs/b.jsonl"]
        self.assertRegex(text, r"event 4 +runs/a/z:5: [^$]*3 errors.* 23 events in 4 files")
        self.assertEqual(files_of(json.loads((self.folder / "json").read_text())), names)
        results = json.loads((self.folder / "sarif").read_text())["runs"][0]["results"]
        self.assertEqual([each["locations"][0]["physicalLocation"] for each in results],
                         [{"artifactLocation": {"uri": name}, "region": {"startLine": 5}}
                          for name in names])
        self.assertEqual([case.attrib for case in ElementTree.parse(self.folder / "junit").iter(
            "testcase")], [{"name": f"AGUI102 (event 4) in {name}", "classname": name}
                           for name in names])

    def test_a_folder_gives_each_recording_once_and_nothing_else(self):
        self.check("runs", "--json-file=runs/old.json", "--sarif-file=runs/old.log",
                   "--junit-file=runs/old.xml", "--write-baseline=runs/old.jsonl", status=0)
        for name in ["README.md", ".hidden", "a/make.py", "package.json", "tsconfig.json"]:
            self.save(b"no recording", f"runs/{name}")
        lines = (self.folder / "runs/old.jsonl").read_bytes().splitlines()
        self.save(b"\n".join(lines[::-1]), "runs/sorted.jsonl")
        (self.folder / "runs/a/loop").symlink_to("..")
        (self.folder / "runs/c").symlink_to("b.jsonl")
        os.mkfifo(self.folder / "runs/pipe")
        self.assertEqual(files_of(self.report("./runs/b.jsonl", "runs/", "runs/a", "runs/B.txt")),
                         ["./runs/b.jsonl", "runs/B.txt", "runs/a/z"])

    def test_a_pattern_may_match_the_files_that_flags_name(self):
        flags = ["--write-baseline=known", "--baseline=known", "--junit-file=runs/junit"]
        self.check("runs", *flags, status=0)
        report = self.report("known", "runs/b.jsonl", "runs/junit", *flags, status=0)
        self.assertEqual((report["fileCount"], files_of(report)), (1, ["runs/b.jsonl"]))

    def test_sarif_names_files_from_the_working_folder(self):
        log = self.check("./runs/b.jsonl", self.folder.resolve() / "runs/a", "--sarif", status=1)
        results = json.loads(log)["runs"][0]["results"]
        self.assertEqual([(each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
                           each["partialFingerprints"]["primaryLocationLineHash"][-2:])
                          for each in results], [("runs/b.jsonl", ":1"), ("runs/a/z", ":1")])

    def test_a_file_that_cannot_be_checked_hides_no_other(self):
        self.save(b"[" + jsonl(HEALTHY[:1]) + b",", "runs/a/cut")
        out, errors = self.finish(self.start("runs", "--json", "--fail-on=none"), 2)
        report = json.loads(out)
        self.assertEqual(report["summary"]["errors"], 3)
        self.assertEqual([f"error: {note}\n" for note in report["unchecked"]], [errors])
        self.assertIn("runs/a/cut: line", errors)

    def test_the_settings_of_a_capture_end_with_it(self):
        capture = json.loads(CAPTURE.read_text())
        capture["settings"] = {"off": ["AGUI102"]}
        report = self.report(self.save(capture, "capture"), "runs/b.jsonl")
        self.assertEqual([found["file"] for found in report["diagnostics"]
                          if found["rule"] == "AGUI102"], ["runs/b.jsonl"])

    def test_bad_usage(self):
        (self.folder / "empty").mkdir()
        self.save(b"Notes", "runs/README.md")
        for arguments, cause in [
            ("runs empty", "empty: this folder has no recording"),
            ("runs -", "must be the only target"),
            ("runs http://127.0.0.1:1", "must be the only target"),
            ("runs --scenarios all", "--scenarios needs"),
            ("healthy --capture out", "needs a URL"),
            ("runs healthy --json-file healthy", "also an input"),
            ("runs --json-file runs/b.jsonl", "also an input"),
            ("runs --write-baseline runs/b.jsonl", "also an input"),
            ("runs --sarif-file runs/README.md", "it is no report"),
            ("healthy healthy --request healthy", "there is no recording"),
        ]:
            with self.subTest(arguments):
                self.assert_refused(*arguments.split(), cause=cause)


if __name__ == "__main__":
    unittest.main()
