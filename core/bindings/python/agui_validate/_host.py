"""The I/O that the library's command asks for: an agui_host on this system's files."""
import ctypes
import errno
import io
import os
import select
import stat
from collections.abc import Callable, Mapping
from contextlib import suppress
from ctypes import c_int, string_at
from typing import Any

from ._library import HOST_FUNCTIONS, HOST_TYPES, FileInfo, FileKind, HostFunctions, library

_STANDARD_INPUT = 0
_READ_AGAIN = -2
_READ_WAIT_MS = 100


def _put_text(address: int, text: bytes) -> None:
    ctypes.memmove(address, text + b"\0", len(text) + 1)


def _kind_of(mode: int) -> FileKind:
    return (FileKind.REGULAR if stat.S_ISREG(mode)
            else FileKind.FOLDER if stat.S_ISDIR(mode) else FileKind.OTHER)


class Host:
    """Each of agui_host's functions is a method, which fails by raising OSError. Subclasses say
    where the output goes."""

    def __init__(self, files_in_memory: Mapping[bytes | None, bytes] | None = None) -> None:
        """`files_in_memory` are by path, where None is standard input."""
        self._files_in_memory = files_in_memory or {}
        self._open_files: dict[int, io.FileIO | io.BytesIO] = {}
        self._cause = ""
        self._fault: BaseException | None = None
        self.functions = HostFunctions(None, *(
            HOST_TYPES[name](self._guarded(name)) for name in HOST_FUNCTIONS))

    def _guarded(self, name: str) -> Callable[..., object]:
        """ctypes would print an exception and carry on, so this keeps it for raise_fault()."""
        failure = -1 if HOST_FUNCTIONS[name][0] is c_int else False

        def call(_user: None, *arguments: object) -> object:
            if self._fault:
                return failure
            try:
                result = getattr(self, name)(*arguments)
                return True if result is None else result
            except OSError as error:
                self._cause = error.strerror or str(error)
            except BaseException as error:
                self._fault = error
            return failure
        return call

    def abort(self, fault: BaseException) -> None:
        """Has all that the command asks for fail from now on. Any thread may call it."""
        self._fault = fault

    def raise_fault(self) -> None:
        """Call it after each call into the command."""
        if self._fault:
            raise self._fault

    def close_files(self) -> None:
        while self._open_files:
            self._open_files.popitem()[1].close()

    def explain(self, text: int, capacity: int) -> None:
        _put_text(text, self._cause.encode(errors="replace")[:capacity - 1])

    def random(self, address: int, size: int) -> None:
        ctypes.memmove(address, os.urandom(size), size)

    def print(self, stream: int, text: int, size: int) -> None:
        raise NotImplementedError

    def flush(self) -> None:
        raise NotImplementedError

    def describe(self, path: bytes | None, pointer: Any) -> None:
        info: FileInfo = pointer.contents
        if path in self._files_in_memory:
            info.kind, info.size = FileKind.OTHER, len(self._files_in_memory[path])
            return
        try:
            status = os.stat(_STANDARD_INPUT if path is None else path)
        except FileNotFoundError as error:
            self._cause = error.strerror or ""
            return
        info.device, info.inode, info.size = status.st_dev, status.st_ino, status.st_size
        info.permissions = status.st_mode & 0o777
        is_terminal = path is None and os.isatty(_STANDARD_INPUT)
        info.kind = FileKind.TERMINAL if is_terminal else _kind_of(status.st_mode)

    def resolve(self, path: bytes, resolved: int, capacity: int) -> None:
        absolute = os.path.realpath(path, strict=True)
        if len(absolute) >= capacity:
            raise OSError(errno.ENAMETOOLONG, os.strerror(errno.ENAMETOOLONG))
        _put_text(resolved, absolute)

    def list(self, folder: bytes, names: int) -> None:
        for name in os.listdir(folder):
            if not library.agui_names_add(names, name):
                raise MemoryError

    def open(self, path: bytes | None) -> int:
        number = max(self._open_files, default=0) + 1
        self._open_files[number] = (
            io.BytesIO(self._files_in_memory[path]) if path in self._files_in_memory
            else io.FileIO(_STANDARD_INPUT, closefd=False) if path is None else io.FileIO(path))
        return number

    def read(self, number: int, address: int, capacity: int) -> int:
        file = self._open_files[number]
        if isinstance(file, io.FileIO) and not file.seekable() and not _has_input(file):
            return _READ_AGAIN
        size: int | None = file.readinto((ctypes.c_char * capacity).from_address(address))
        return _READ_AGAIN if size is None else size

    def close(self, number: int) -> None:
        self._open_files.pop(number).close()

    def may_write(self, path: bytes) -> None:
        if not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))

    def write(self, path: bytes, text: int, size: int) -> None:
        with open(path, "wb") as file:
            file.write(string_at(text, size))

    def create(self, path: bytes, text: int, size: int, permissions: int) -> None:
        number = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, permissions or 0o666)
        with open(number, "wb") as file:
            if permissions:
                with suppress(OSError):  # some file systems have no permissions
                    os.fchmod(number, permissions)  # the umask has taken some away
            file.write(string_at(text, size))
            file.flush()
            os.fsync(number)

    def rename(self, source: bytes, target: bytes) -> None:
        os.replace(source, target)

    def remove(self, path: bytes) -> None:
        os.remove(path)


def _has_input(pipe: io.FileIO) -> bool:
    """Waits only briefly, so that abort() takes effect."""
    waiting = select.poll()
    waiting.register(pipe, select.POLLIN)
    return bool(waiting.poll(_READ_WAIT_MS))
