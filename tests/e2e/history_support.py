"""A proxy with a history file, and a look into that file."""
import contextlib
import signal
import sqlite3
import time
from datetime import datetime, timedelta, timezone

from live_support import LiveTest

RUN_ERROR = {"type": "RUN_ERROR", "message": "overloaded"}
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def moment(unix_us=None):
    return (EPOCH + timedelta(microseconds=unix_us or time.time_ns() // 1000)).isoformat()


class HistoryTest(LiveTest):
    def setUp(self):
        self.file = self.folder() / "history.db"

    def start_on_file(self, *flags, **options):
        self.start("--history", str(self.file), "--max-threads", "0", *flags, **options)

    def restart(self, *flags):
        self.proxy.stop()
        self.start_on_file(*flags)

    def kill(self):
        self.proxy.expected_status = -signal.SIGKILL
        self.proxy.process.kill()
        self.proxy.wait_for_exit()

    def sql(self, statement, *values):
        with contextlib.closing(sqlite3.connect(self.file)) as database, database:
            return database.execute(statement, values).fetchall()

    def files(self):
        return {path.name: path.read_bytes() for path in self.file.parent.iterdir()}

    def holds(self, text):
        return any(text.encode() in content for content in self.files().values())

    def everything(self):
        rows = self.get("exchanges")["exchanges"]
        return rows, [self.get("exchange", id=row["id"]) for row in rows], self.get("totals")
