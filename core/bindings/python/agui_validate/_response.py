"""Makes http.client refuse the malformed responses that an AG-UI client would."""
import io
import socket
from http.client import HTTPException, HTTPResponse, IncompleteRead
from typing import Any


class MalformedResponse(HTTPException):
    pass


class _WholeLines(io.BufferedReader):
    """http.client takes a close for the end of a line. In a body, only chunks' framing is lines."""

    is_in_body = False

    def readline(self, size: int | None = -1, /) -> bytes:
        line = super().readline(size)
        if len(line) == size:
            return line  # http.client refuses it as too long
        if not line.endswith(b"\n"):
            raise (IncompleteRead(line) if self.is_in_body
                   else MalformedResponse("the connection closed inside the head"))
        if self.is_in_body and not line.endswith(b"\r\n"):
            raise MalformedResponse("a line of the chunked encoding ends in LF, not CRLF")
        return line


class StrictResponse(HTTPResponse):
    def __init__(self, sock: socket.socket, *arguments: Any, **options: Any) -> None:
        super().__init__(sock, *arguments, **options)
        self.fp = self._lines = _WholeLines(self.fp.detach())

    def begin(self) -> None:
        super().begin()
        # Of the interim responses, http.client passes over only 100.
        while 102 <= self.status <= 199:
            self.headers = None  # type: ignore[assignment]  # so that it reads a head again
            super().begin()
        self._lines.is_in_body = True
        lengths = {value.strip() for value in self.headers.get_all("content-length", [])}
        if lengths and "transfer-encoding" in self.headers:
            raise MalformedResponse("the head has both Transfer-Encoding and Content-Length")
        if len(lengths) > 1 or not all(length.isdecimal() for length in lengths):
            raise MalformedResponse("the Content-Length is not one number")
