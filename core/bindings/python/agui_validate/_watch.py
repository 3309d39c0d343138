"""The passing of time while a stream is read, so that a silence is reported as it lasts."""
import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any, Protocol

_LONGEST_TICK_US = 100_000


class Tell(Protocol):
    def __call__(self, name: str, *arguments: object) -> None:
        """Calls agui_validator_<name>, and passes on what that found."""


class Interrupted(Exception):
    """The stream failed or timed out; a callback's own OSError is never taken for that."""


def _clock_us() -> int:
    return time.monotonic_ns() // 1000


class Watch:
    def __init__(self, tell: Tell, shortest_window_ms: float, timeout_ms: float | None,
                 given_clock_ms: Callable[[], float] | None = None) -> None:
        self.tell = tell
        self._timeout_ms = timeout_ms
        self.has_timed_out = False
        self._given_clock_ms = given_clock_ms
        self._tick_us = min(shortest_window_ms * 1000 / 4, _LONGEST_TICK_US)
        self._awake_us = _clock_us()
        self._deadline_us = self._awake_us + (timeout_ms or float("inf")) * 1000

    def now_us(self) -> int:
        """A gap longer than a tick means a blocked event loop, which is not the agent's silence."""
        if self._given_clock_ms:
            return round(self._given_clock_ms() * 1000)
        now_us = _clock_us()
        blocked_us = round(now_us - self._awake_us - self._tick_us)
        if blocked_us > 0:
            self.tell("own_time", blocked_us)
        self._awake_us = now_us
        return now_us

    def feed(self, piece: bytes) -> None:
        self.tell("feed", piece, len(piece), self.now_us())

    def raise_if_timed_out(self) -> None:
        if _clock_us() >= self._deadline_us:
            self.has_timed_out = True
            raise Interrupted(f"timed out after {self._timeout_ms:g} ms")

    async def run(self, reading: Coroutine[Any, Any, None]) -> str | None:
        """Returns why `reading` did not come to its proper end, if it did not."""
        task = asyncio.ensure_future(reading)
        try:
            while True:
                self.raise_if_timed_out()
                await asyncio.wait([task], timeout=self._tick_us / 1e6)
                if task.done():
                    return task.result()
                self.tell("tick", self.now_us())
        except Interrupted as error:
            return str(error)
        finally:
            task.cancel()
            await asyncio.wait([task])
