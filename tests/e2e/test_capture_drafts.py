"""--capture on file systems that have no O_TMPFILE or no hard links."""
import errno
import resource
import signal
import stat
import time
import unittest
from pathlib import Path

from support import FINISHED, PATIENCE, STARTED, STRAY, wait_until
from test_capture import CaptureTest, filler
from test_faults import FaultTest

LIKE_NFS = {"nameless_errno": errno.EOPNOTSUPP}
FILE_SYSTEMS = {
    "no O_TMPFILE": LIKE_NFS,
    "O_TMPFILE is not understood": {"nameless_errno": errno.EISDIR},
    "no hard links": {"link_errno": errno.EPERM},
    "no /proc": {"link_errno": errno.ENOENT},
    "neither": {"nameless_errno": errno.EINVAL, "link_errno": errno.ENOSYS},
}


def draft_name(age_seconds):
    date = time.strftime("%Y%m%dT%H%M%S", time.gmtime(time.time() - age_seconds))
    return f".capture-{date}.000000Z-0123abcd.part"


class Drafts(CaptureTest, FaultTest):
    def start_on(self, file_system, *flags):
        self.start_faulty("--capture", str(self.captures), "--max-threads", "0", *flags,
                          **file_system)

    def files(self):
        return sorted(self.captures.iterdir())

    def hold_a_draft(self):
        self.start_on({**LIKE_NFS, "syncs_hang": 1})
        self.addCleanup(setattr, self.switches, "syncs_hang", 0)
        self.play(STARTED, STRAY, FINISHED)
        wait_until(lambda: self.switches.syncs, "the capture to be written")
        [draft] = self.files()
        return draft, draft.with_name(draft.stem[1:] + ".json")

    def test_captures_are_whole_private_and_limited(self):
        for name, file_system in FILE_SYSTEMS.items():
            with self.subTest(name):
                self.captures = self.folder()
                self.start_on(file_system, "--capture-max-files", "2")
                self.assertEqual(self.files(), [])
                written = [Path(self.exchange(each)["capture"]) for each in "abc"]
                self.assertEqual(self.files(), written[1:])
                self.assertEqual(stat.S_IMODE(written[2].stat().st_mode), 0o600)
                self.assert_replays("c")

    def test_the_name_comes_only_once_the_capture_is_on_the_disk(self):
        draft, capture = self.hold_a_draft()
        self.assertRegex(draft.name, r"^\.capture-.*\.part$")
        self.assertEqual(stat.S_IMODE(draft.stat().st_mode), 0o600)
        self.switches.syncs_hang = 0
        self.assert_replays()
        self.assertEqual(self.files(), [capture])

    def test_a_file_of_the_same_name_is_spared(self):
        _, capture = self.hold_a_draft()
        capture.write_text("mine")
        self.switches.syncs_hang = 0
        self.assert_lost(self.line(), "write_failed")
        self.assertEqual((self.files(), capture.read_text()), ([capture], "mine"))

    def test_a_failed_write_leaves_nothing_and_deletes_nothing(self):
        self.start_on(LIKE_NFS, "--capture-max-files", "1")
        kept = Path(self.exchange("small")["capture"])
        resource.prlimit(self.proxy.process.pid, resource.RLIMIT_FSIZE, (8192, 8192))
        self.assert_lost(self.exchange("large", STARTED, filler(9000), STRAY), "write_failed")
        self.assertEqual(self.files(), [kept])

    def test_what_a_crash_left_goes_once_no_proxy_can_be_writing_it(self):
        young, _ = self.hold_a_draft()
        self.proxy.expected_status = -signal.SIGKILL
        self.proxy.process.kill()
        self.proxy.process.wait(PATIENCE)
        kept = [young, self.captures / draft_name(9 * 60), self.captures / ".capture-1.part"]
        old = self.captures / draft_name(11 * 60)
        for file in (*kept, old):
            file.touch()
        self.start_on(LIKE_NFS)
        self.assertCountEqual(self.files(), kept)
        old.touch()
        capture = Path(self.exchange("later")["capture"])
        self.assertCountEqual(self.files(), [*kept, capture])


if __name__ == "__main__":
    unittest.main()
