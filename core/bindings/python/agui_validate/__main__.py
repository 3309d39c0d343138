"""The command agui-validate."""
import os
import select
import signal
import sys
from ctypes import string_at

from ._command import run_command
from ._host import Host
from ._library import Stream

_MAX_HELD_BYTES = 64 * 1024


def _write_all(stream: Stream, text: bytes) -> None:
    rest = memoryview(text)
    while rest:
        try:
            rest = rest[os.write(stream, rest):]
        except BlockingIOError:
            select.select([], [stream], [])
        except BrokenPipeError:
            # End quietly, as `| head` expects. Until now the signal is ignored, for sockets' sake.
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            signal.raise_signal(signal.SIGPIPE)
            raise


class _TerminalHost(Host):
    """A Stream's value is its file descriptor."""

    def __init__(self) -> None:
        super().__init__()
        self._held = bytearray()
        self._loss: OSError | None = None

    def _release(self) -> None:
        held, self._held = bytes(self._held), bytearray()
        try:
            _write_all(Stream.OUTPUT, held)
        except OSError as error:
            self._loss = error

    def print(self, stream: int, text: int, size: int) -> None:
        if stream == Stream.ERROR:
            self._release()
            _write_all(Stream.ERROR, string_at(text, size))
        else:
            self._held += string_at(text, size)
            if len(self._held) > _MAX_HELD_BYTES:
                self._release()

    def flush(self) -> None:
        self._release()
        if self._loss:
            raise self._loss.with_traceback(None)


def main() -> int:
    # A KeyboardInterrupt could not be raised while the library works, nor through it.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    may_color = (os.isatty(Stream.OUTPUT) and not os.environ.get("NO_COLOR")
                 and os.environ.get("TERM") != "dumb")
    return run_command(_TerminalHost(), list(map(os.fsencode, sys.argv[1:])), may_color)


if __name__ == "__main__":
    sys.exit(main())
