"""One blocking HTTP exchange that another thread can interrupt, and the rules for redirects."""
import socket
import string
from contextlib import suppress
from dataclasses import dataclass, replace
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection, IncompleteRead
from ssl import SSLEOFError
from urllib.parse import quote, urljoin, urlsplit

from ._response import StrictResponse

READ_BYTES = 64 * 1024

_DEFAULT_PORTS = {"http": 80, "https": 443}
# Any other header may hold a credential.
_HEADERS_FOR_ANY_ORIGIN = ("accept", "content-type")


@dataclass(frozen=True)
class Request:
    url: str
    method: str
    headers: list[tuple[str, bytes]]
    body: bytes | None
    default_user_agent: str | None = None

    def __post_init__(self) -> None:
        parts = urlsplit(self.url)
        if parts.scheme not in _DEFAULT_PORTS or not parts.hostname:
            raise ValueError("the endpoint must be an http:// or https:// URL")
        if parts.username is not None:
            raise ValueError("give credentials in an Authorization header, not in the URL")
        self.origin()  # refuses a malformed port

    def origin(self) -> tuple[str, str | None, int]:
        parts = urlsplit(self.url)
        port = _DEFAULT_PORTS[parts.scheme] if parts.port is None else parts.port
        return parts.scheme, parts.hostname, port

    def target(self) -> str:
        parts = urlsplit(self.url)
        target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        return quote(target, safe=string.punctuation, errors="surrogateescape")

    def header(self, name: str) -> bytes | None:
        """`name` is in lower case."""
        return next((value for each, value in self.headers if each.lower() == name), None)

    def redirected(self, location: bytes) -> "Request":
        """The same request for another URL. ValueError if that cannot be called."""
        parts = urlsplit(urljoin(self.url, location.decode(errors="surrogateescape")))
        without_credentials = parts._replace(netloc=parts.netloc.rpartition("@")[2])
        moved = replace(self, url=without_credentials.geturl())
        if moved.origin() == self.origin():
            return moved
        return replace(moved, headers=[(name, value) for name, value in self.headers
                                       if name.lower() in _HEADERS_FOR_ANY_ORIGIN])


def response_header(response: HTTPResponse, name: str) -> bytes | None:
    value = response.getheader(name)
    return None if value is None else value.encode("latin-1")


class Exchange:
    def __init__(self, request: Request, connect_timeout_s: float | None) -> None:
        scheme, host, port = request.origin()
        connection = HTTPSConnection if scheme == "https" else HTTPConnection
        self._request = request
        self._connection: HTTPConnection = connection(str(host), port, timeout=connect_timeout_s)
        self._connection.response_class = StrictResponse
        self._socket: socket.socket | None = None
        self._response: HTTPResponse | None = None

    def connect(self) -> None:
        self._connection.connect()
        # The connection forgets its socket once a response says that it will close.
        self._socket = self._connection.sock
        self._connection.sock.settimeout(None)

    def send(self) -> HTTPResponse:
        request, connection = self._request, self._connection
        connection.putrequest(request.method, request.target(),
                              skip_host=request.header("host") is not None,
                              skip_accept_encoding=request.header("accept-encoding") is not None)
        for name, value in request.headers:
            connection.putheader(name, value.decode("latin-1"))
        if request.body is not None and request.header("content-length") is None:
            connection.putheader("Content-Length", str(len(request.body)))
        if request.default_user_agent and request.header("user-agent") is None:
            connection.putheader("User-Agent", request.default_user_agent)
        # A server may answer and close before it has read a large body.
        with suppress(ConnectionError, SSLEOFError):
            connection.endheaders(request.body)
        response = self._response = connection.getresponse()
        return response

    def read(self) -> bytes:
        """What has arrived of the body; empty at its proper end."""
        assert self._response
        piece = self._response.read1(READ_BYTES)
        if not piece and self._response.length:
            raise IncompleteRead(piece, self._response.length)
        return piece

    def interrupt(self) -> None:
        if self._socket:
            with suppress(OSError):  # it may have been closed already
                self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        if self._response:
            self._response.close()
        self._connection.close()
