"""Who may talk to our servers, and how much they may send. It wraps any ASGI application."""

import asyncio
import ipaddress
import secrets
import socket
import sys
from collections.abc import Awaitable, Callable, MutableMapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs, quote

import orjson

from enelink.errors import EnelinkError, import_extra

LOOPBACK = "127.0.0.1"
MOST_BYTES = 10_000_000
MOST_STREAMED = 1_000_000_000
REQUESTS_HELD = 5  # How many requests of the largest size may be in memory at once, and how many streams.
_SMALL = 16_384  # Bytes. Such a request is let in even then, so that large ones cannot shut everyone out.
_PAUSE_SECONDS = 10
_SLOWEST = 10_000  # Bytes a second. A stream earns more time at this rate.
_TOO_SLOW = "the request's body stopped arriving, or took too long"

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]

_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
    (b"referrer-policy", b"same-origin"),
]


def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def token_for(host: str, token: str | None = None) -> str | None:
    """The token that a server on `host` asks for: the given one, else a new one unless it is on loopback."""
    return token or (None if is_loopback(host) else secrets.token_urlsafe(24))


def _host_name(header: str) -> str:
    name, _, port = header.rpartition(":")
    return name if name and port.isdecimal() else header


class _Disconnected(Exception):
    """The client left before its request was whole."""


class _NotReading(Exception):
    """The client has stopped taking its answer."""


class Refused(Exception):
    """A request is over a limit. An application with `stream_paths` must turn this into its answer."""

    def __init__(self, status: int, detail: str) -> None:
        self.status, self.detail = status, detail
        self.headers = {408: {"connection": "close"}, 503: {"retry-after": "1"}}.get(status, {})


@dataclass
class Guard:
    """Middleware: `Guard(app, token)`, or `app.add_middleware(Guard, token=...)`.

    Other sites' requests are refused. Without a token the Host must be loopback, which stops a site that
    points its own name at this machine. With one, any Host will do, and every request needs
    `Authorization: Bearer TOKEN`, `?token=TOKEN`, or the cookie that the latter sets. `open_paths` need none.

    A body must arrive within `upload_seconds`, and without a long pause. On `stream_paths` it is not
    gathered but counted as the application reads it, and either side may pause for `upload_seconds`.
    """

    app: Application
    token: str | None = None
    most_bytes: int = MOST_BYTES
    open_paths: tuple[str, ...] = ()
    upload_seconds: float = 60
    stream_paths: tuple[str, ...] = ()
    most_streamed: int = MOST_STREAMED
    _streams: int = field(default=0, init=False)
    _held: int = field(
        default=0, init=False
    )  # The bytes of the requests that are arriving or being answered.

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        if refusal := self._refusal(scope, headers):
            return await _refuse(send, *refusal)
        if scope["path"] in self.stream_paths:
            return await self._stream(scope, receive, send)
        # A body that comes in chunks has no stated length, so it is counted before the application sees it.
        chunks: list[bytes] = []
        try:
            refusal = await self._read_body(receive, chunks)
            if refusal is None:
                chunks[:] = [b"".join(chunks)]
                return await self._pass_on(scope, _replayed(chunks[0], receive), send)
        except _Disconnected:
            return None
        finally:
            self._release(chunks)
        await _refuse(send, *refusal)

    def _release(self, chunks: list[bytes]) -> None:
        self._held -= sum(map(len, chunks))
        chunks.clear()

    async def _read_body(self, receive: Receive, chunks: list[bytes]) -> tuple[int, str] | None:
        """Gather a body in `chunks`, or give the reason to refuse it."""
        clock = asyncio.get_running_loop().time
        deadline, size, more, busy = clock() + self.upload_seconds, 0, True, False
        while more:
            try:
                async with asyncio.timeout_at(min(deadline, clock() + _PAUSE_SECONDS)):
                    message = await receive()
            except TimeoutError:
                return 408, _TOO_SLOW
            if message["type"] != "http.request":
                raise _Disconnected
            length, more = len(message.get("body", b"")), message.get("more_body", False)
            if (size := size + length) > self.most_bytes:
                return _too_large(self.most_bytes)
            busy = busy or (size > _SMALL and self._held + length > REQUESTS_HELD * self.most_bytes)
            if busy:  # The rest is read and dropped: a client that is still sending would not see the answer.
                self._release(chunks)
            else:
                chunks.append(message.get("body", b""))
                self._held += length
            del message
        return (503, "the server holds too many large requests; try again") if busy else None

    def _counted(self, receive: Receive) -> Receive:
        """A `receive` that raises `Refused` for a stream that is too long or too slow."""
        clock = asyncio.get_running_loop().time
        began, size, more = clock(), 0, True

        async def counted() -> Message:
            nonlocal size, more
            if not more:
                return await receive()
            try:
                async with asyncio.timeout_at(min(began + size / _SLOWEST, clock()) + self.upload_seconds):
                    message = await receive()
            except TimeoutError:
                raise Refused(408, _TOO_SLOW) from None
            size, more = size + len(message.get("body", b"")), message.get("more_body", False)
            if size > self.most_streamed:
                raise Refused(*_too_large(self.most_streamed))
            return message

        return counted

    async def _stream(self, scope: Message, receive: Receive, send: Send) -> None:
        async def send_in_time(message: Message) -> None:
            try:
                async with asyncio.timeout(self.upload_seconds):
                    await send(message)
            except TimeoutError:
                raise _NotReading from None

        if self._streams == REQUESTS_HELD:
            return await _refuse(send, 503, f"the server takes {REQUESTS_HELD} streams at once; try again")
        self._streams += 1
        try:
            with suppress(_NotReading):
                await self._pass_on(scope, self._counted(receive), send_in_time)
        finally:
            self._streams -= 1

    async def _pass_on(self, scope: Message, receive: Receive, send: Send) -> None:
        added = _HEADERS + self._cookie(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *added]
            await send(message)

        await self.app(scope, receive, send_with_headers)

    def _refusal(self, scope: Message, headers: dict[str, str]) -> tuple[int, str] | None:
        host = headers.get("host", "")
        if self.token is None and not is_loopback(_host_name(host)):
            return 403, "the Host header is not this machine's; use localhost or 127.0.0.1"
        origin = headers.get("origin")
        followed_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        if (origin is not None and origin not in (f"http://{host}", f"https://{host}")) or (
            headers.get("sec-fetch-site") in ("cross-site", "same-site") and not followed_link
        ):
            return 403, "requests from other sites are refused"
        if self.token is not None and scope["path"] not in self.open_paths:
            scheme, _, bearer = headers.get("authorization", "").partition(" ")
            cookies = [cookie.strip().partition("=") for cookie in headers.get("cookie", "").split(";")]
            in_cookie = (value for name, _, value in cookies if name == _cookie_name(scope))
            if not (
                (scheme.lower() == "bearer" and _same(bearer, self.token))
                or any(_same(value, quote(self.token, safe="")) for value in in_cookie)
                or self._cookie(scope)
            ):
                return (
                    401,
                    "this server needs its token: open the address that it printed, or send it as a Bearer",
                )
        length = headers.get("content-length", "")
        most = self.most_streamed if scope["path"] in self.stream_paths else self.most_bytes
        if length.isdecimal() and (len(length) > 18 or int(length) > most):
            return _too_large(most)
        return None

    def _cookie(self, scope: Message) -> list[tuple[bytes, bytes]]:
        """The header that lets a page's own requests in, if the page's address holds the token."""
        if self.token is None:
            return []
        if not _same(parse_qs(scope["query_string"].decode("latin-1")).get("token", [""])[0], self.token):
            return []
        cookie = f"{_cookie_name(scope)}={quote(self.token, safe='')}; Path=/; HttpOnly; SameSite=Strict"
        return [(b"set-cookie", cookie.encode())]


def _too_large(most_bytes: int) -> tuple[int, str]:
    return 413, f"the request is larger than the limit of {most_bytes:,} bytes"


def _replayed(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _same(offered: str, token: str) -> bool:
    return secrets.compare_digest(offered.encode(), token.encode())


def _cookie_name(scope: Message) -> str:
    # A browser shares cookies between ports, and two of our servers may run on one machine.
    return f"enelink-{(scope.get('server') or ('', 0))[1]}"


async def _refuse(send: Send, status: int, detail: str) -> None:
    body = orjson.dumps({"detail": detail})
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body)), *_HEADERS]
    headers += [(name.encode(), value.encode()) for name, value in Refused(status, detail).headers.items()]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


def address(host: str, port: int, token: str | None) -> str:
    """The address at which a person opens a server."""
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/" + (f"?token={quote(token, safe='')}" if token else "")


def run(app: Application, host: str, port: int, token: str | None) -> None:
    """Serve a guarded application in this process, and print its address. Port 0 takes a free one."""
    uvicorn = import_extra("uvicorn", "server")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise EnelinkError(f"cannot listen on {host}:{port} ({error}); see --host and --port") from None
    # Connections inherit this. Without it a small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"Open {address(host, listener.getsockname()[1], token)}", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")).run([listener])
