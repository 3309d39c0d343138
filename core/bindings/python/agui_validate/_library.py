"""The declarations of agui/validate.h that this package uses."""
import ctypes
from ctypes import (POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint32, c_uint64,
                    c_void_p)
from enum import IntEnum
from pathlib import Path
from typing import Any

SEVERITY_ERROR = 3
COMMAND_CALLS = -1


class Source(IntEnum):
    ENDPOINT = 1
    RECORDING = 2


class Ending(IntEnum):
    COMPLETE = 0
    BROKEN = 1
    ABANDONED = 2


class Format(IntEnum):
    TEXT = 0
    GROUPED = 1
    SUMMARY = 2
    JSON = 3
    SARIF = 4
    JUNIT = 5


class Stream(IntEnum):
    OUTPUT = 1
    ERROR = 2


class FileKind(IntEnum):
    MISSING = 0
    REGULAR = 1
    FOLDER = 2
    TERMINAL = 3
    OTHER = 4


OnFinding = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)
OnEvent = ctypes.CFUNCTYPE(None, c_void_p, c_size_t, c_int64)


class Callbacks(ctypes.Structure):
    _fields_ = [("on_finding", OnFinding), ("on_event", OnEvent), ("on_skip", c_void_p)]


class FileInfo(ctypes.Structure):
    _fields_ = [("device", c_uint64), ("inode", c_uint64), ("size", c_uint64), ("kind", c_uint32),
                ("permissions", c_uint32)]


# In the order of agui_host: the result's type, then those of the arguments after `user`.
HOST_FUNCTIONS: dict[str, list[Any]] = {
    "explain": [None, c_void_p, c_size_t],
    "random": [c_bool, c_void_p, c_size_t],
    "print": [c_bool, c_int, c_void_p, c_size_t],
    "flush": [c_bool],
    "describe": [c_bool, c_char_p, POINTER(FileInfo)],
    "resolve": [c_bool, c_char_p, c_void_p, c_size_t],
    "list": [c_bool, c_char_p, c_void_p],
    "open": [c_int, c_char_p],
    "read": [c_int, c_int, c_void_p, c_int],
    "close": [None, c_int],
    "may_write": [c_bool, c_char_p],
    "write": [c_bool, c_char_p, c_void_p, c_size_t],
    "create": [c_bool, c_char_p, c_void_p, c_size_t, c_uint32],
    "rename": [c_bool, c_char_p, c_char_p],
    "remove": [c_bool, c_char_p],
}
HOST_TYPES = {name: ctypes.CFUNCTYPE(result, c_void_p, *arguments)
              for name, (result, *arguments) in HOST_FUNCTIONS.items()}


class HostFunctions(ctypes.Structure):
    _fields_ = [("user", c_void_p), *HOST_TYPES.items()]


# The result's type, then the arguments'.
_SIGNATURES: dict[str, list[Any]] = {
    "version": [c_char_p],
    "catalog_render": [c_void_p],
    "limit_at": [POINTER(c_char_p), c_size_t],  # the limit's name is its first member
    "config_new": [c_void_p],
    "config_free": [None, c_void_p],
    "config_set_profile": [c_bool, c_void_p, c_char_p],
    "config_set_severity": [c_bool, c_void_p, c_char_p, c_char_p],
    "config_declare_feature": [c_bool, c_void_p, c_char_p],
    "config_set_limit": [c_bool, c_void_p, c_int, c_size_t],
    "config_set_keepalive_window": [c_bool, c_void_p, c_int64],
    "config_set_symptoms": [c_bool, c_void_p, c_char_p],
    "config_set_stall_window": [c_bool, c_void_p, c_int64],
    "config_add_a2ui_catalog": [c_bool, c_void_p, c_char_p, c_size_t, c_char_p, c_size_t],
    "config_set_hash_key": [None, c_void_p, c_char_p],
    "validator_new": [c_void_p, c_void_p, c_int, POINTER(Callbacks), c_void_p],
    "validator_free": [None, c_void_p],
    "validator_request_head": [None, c_void_p, c_char_p, c_char_p, c_char_p, c_char_p, c_char_p],
    "validator_request_body": [None, c_void_p, c_char_p, c_size_t],
    "validator_request_end": [None, c_void_p, c_int64],
    "validator_response_header": [None, c_void_p, c_char_p, c_char_p],
    "validator_response_head": [None, c_void_p, c_int, c_char_p, c_char_p, c_bool, c_int64],
    "validator_feed": [None, c_void_p, c_char_p, c_size_t, c_int64],
    "validator_feed_event": [None, c_void_p, c_char_p, c_size_t, c_int64],
    "validator_tick": [None, c_void_p, c_int64],
    "validator_own_time": [None, c_void_p, c_int64],
    "validator_finish": [None, c_void_p, c_int, c_int64],
    "validator_payload": [c_void_p, c_void_p, POINTER(c_size_t)],
    "report_new": [c_void_p, c_char_p, c_size_t],
    "report_from_json": [c_void_p, c_char_p, c_size_t, POINTER(c_char_p)],
    "report_free": [None, c_void_p],
    "report_add_validator": [None, c_void_p, c_void_p, c_char_p],
    "report_passes": [c_bool, c_void_p, c_int, c_int64],
    "report_render": [c_void_p, c_void_p, c_int, c_bool],
    "finding_render": [c_void_p, c_void_p, c_char_p, c_int, c_bool],
    "string_free": [None, c_void_p],
    "names_add": [c_bool, c_void_p, c_char_p],
    "command_new": [c_void_p, POINTER(HostFunctions), c_bool],
    "command_free": [None, c_void_p],
    "command_start": [c_int, c_void_p, c_size_t, POINTER(c_char_p)],
    "command_call": [c_char_p, c_void_p],
    "command_body": [c_void_p, c_void_p, POINTER(c_size_t)],
    "command_validator": [c_void_p, c_void_p],
    "command_finish": [c_int, c_void_p, c_int, c_char_p, c_bool, c_int64],
}


def _load() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(Path(__file__).with_name("libagui-validate.so")))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(loaded, f"agui_{name}")
        function.restype, function.argtypes = result, arguments
    return loaded


library = _load()


def allocated(pointer: int | None) -> int:
    if not pointer:
        raise MemoryError
    return pointer


def take_string(pointer: int | None) -> str:
    """Copies and frees a string that the library rendered."""
    try:
        return ctypes.string_at(allocated(pointer)).decode()
    finally:
        library.agui_string_free(pointer)
