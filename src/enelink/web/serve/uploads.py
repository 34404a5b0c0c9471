"""A request that is a file of any size, and an answer that is sent as it is made.

Most clients send the whole body before they read anything, so answering early would leave both sides
waiting. The body goes to a temporary file first.
"""

import re
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from enelink.corpus import jsonl
from enelink.corpus.files import decoded_lines, located
from enelink.corpus.rows import delimited
from enelink.errors import EnelinkError
from enelink.web.guard import Refused
from enelink.web.serve.pool import WORKER_DIED, Part

BODY = Path("body")  # What errors call the file.
MEDIA_TYPES = {
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "csv": "text/csv; charset=utf-8",
    "html": "text/html; charset=utf-8",
}

_PART_BYTES = 300_000
_PART_RECORDS = 2000
_MOST_LINES = 100_000  # Of one record.
_BLOCK = 1 << 18
_LINE_END = re.compile(rb"[\r\n]")


@dataclass
class Upload:
    """A saved body, which may be read many times. A record may have about `most_bytes`."""

    path: Path
    encoding: str
    most_bytes: int
    _size: int = 0  # Of the lines that have been read since the last record.
    _lines: int = 0

    def _decoded(self) -> Iterator[tuple[int, str]]:
        try:
            yield from decoded_lines(self.path, self.encoding)
        except EnelinkError as error:
            problem = str(error).replace(str(self.path), str(BODY))
            raise EnelinkError(problem.replace("--encoding ", "encoding=").replace("--enc", "enc")) from None

    def lines(self) -> Iterator[tuple[int, str]]:
        """The numbered lines, for a reader whose records then go through `parts`."""
        self._size = self._lines = 0
        for number, line in self._decoded():
            self._size += len(line.encode())
            self._lines += 1
            # Twice, because the readers look a line ahead.
            if self._size > 2 * self.most_bytes or self._lines > _MOST_LINES:
                problem = (
                    f"no record ends within {self.most_bytes:,} bytes and {_MOST_LINES:,} lines; "
                    "close each quote of a table, and write JSON as one object a line"
                )
                raise Refused(413, str(located(BODY, number - self._lines + 1, problem)))
            yield number, line

    def is_json(self) -> bool:
        """Whether the body starts as JSON records do."""
        first = islice((line for _, line in self.lines() if line.strip()), 1)
        return all(map(jsonl.opens_a_record, first))

    def parts(self, records: Iterable[tuple[int, Any]]) -> Iterator[Part]:
        """A reader's numbered records in parts of a bounded size."""
        held: list[Any] = []
        first = size = 0
        for number, record in records:
            first = first if held else number
            held.append(record)
            size += self._size
            self._size = self._lines = 0
            if size >= _PART_BYTES or len(held) == _PART_RECORDS:
                yield Part(held, first, number, size)
                held, size = [], 0
        if held:
            yield Part(held, first, number, size)


async def _blocks(request: Request, size: int) -> AsyncIterator[bytes]:
    async for chunk in request.stream():
        for at in range(0, len(chunk), size):
            yield chunk[at : at + size]


async def _save(request: Request, upload: Upload) -> None:
    line, length = 1, 0
    with upload.path.open("wb") as file:
        async for chunk in _blocks(request, min(_BLOCK, upload.most_bytes)):
            end = _LINE_END.search(chunk)
            if length + (end.start() if end else len(chunk)) > upload.most_bytes:
                problem = f"a line may have up to {upload.most_bytes:,} bytes"
                raise Refused(413, str(located(BODY, line, problem)))
            line += chunk.count(b"\n")
            after = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
            length = len(chunk) - after if end else length + len(chunk)
            file.write(chunk)


# From a saved body to the format of its answer, and then that answer in pieces.
Pieces = Generator[bytes, None, None]
Answer = Callable[[Upload], tuple[str, Pieces]]


def _last_words(format_: str, error: Exception) -> bytes:
    detail = WORKER_DIED if isinstance(error, BrokenExecutor) else str(error)
    if format_ == "jsonl":
        return orjson.dumps({"detail": detail}, option=orjson.OPT_APPEND_NEWLINE)
    return delimited([["error", detail]]) if format_ == "csv" else b""


class Streamed(Response):
    """Saves the request's body, and sends the answer's pieces. Until the first, an error sets the status."""

    def __init__(self, answer: Answer, encoding: str, most_bytes: int) -> None:
        super().__init__()
        self._answer, self._encoding, self._most_bytes = answer, encoding, most_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        with TemporaryDirectory(prefix="enelink-") as folder:
            upload = Upload(Path(folder, BODY), self._encoding, self._most_bytes)
            try:
                await _save(request, upload)
            except ClientDisconnect:
                return
            except OSError as error:
                raise Refused(503, f"the server cannot keep the body: {error.strerror}") from None
            format_, pieces = await run_in_threadpool(self._answer, upload)
            with closing(pieces):
                await _send_pieces(request, send, format_, pieces)


async def _send_pieces(request: Request, send: Send, format_: str, pieces: Pieces) -> None:
    async def send_more(content: bytes) -> None:
        for at in range(0, len(content), _BLOCK):
            await send({"type": "http.response.body", "body": content[at : at + _BLOCK], "more_body": True})

    piece = await run_in_threadpool(next, pieces, None)
    headers = [(b"content-type", MEDIA_TYPES[format_].encode())]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    while piece is not None:
        await send_more(piece)
        if await request.is_disconnected():
            return
        try:
            piece = await run_in_threadpool(next, pieces, None)
        except (EnelinkError, BrokenExecutor) as error:
            # The answer is left unfinished, so that no client takes it for a whole one.
            return await send_more(_last_words(format_, error))
    await send({"type": "http.response.body", "body": b""})
