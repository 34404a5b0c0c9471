"""HTTP as the dump servers want it: a named client, and patience."""

import hashlib
import html
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import httpx

from enelink.errors import EnelinkError, Retryable

LONGEST_OUTAGE_SECONDS = 900
# A host that has never answered is more likely mistyped, or out of reach, than down for a while.
LONGEST_SILENCE_SECONDS = 20
FIRST_WAIT_SECONDS, LONGEST_BACKOFF_SECONDS = 0.5, 30
LONGEST_LISTING = 16 << 20
_TRY_LATER = (408, 429, 500, 502, 503, 504)
_ABSENT = (404, 410)
_FORBIDDEN = 403
_QUOTED_CHARACTERS = 400
_HTML_MARKUP = re.compile(r"<(head|style|script)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)

Result = TypeVar("Result")


@dataclass(frozen=True)
class RemoteFile:
    """A file to download. `checksum` is a hashlib name and a hex digest, where the server gives one."""

    name: str
    url: str
    size: int
    checksum: tuple[str, str] | None = None


class DownloadFailed(Retryable):
    """The server or the network failed."""


class _Interrupted(Exception):
    """A failure that may pass, and how many seconds the server asks us to wait."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


class Client(httpx.Client):
    """Names itself and its user's `contact`, as Wikimedia requires, and takes files as they are stored.

    Some mirrors answer 403 for what they lack, so a look-up takes that as absence. `refusals` keeps each
    such answer, for the message if nothing is found.
    """

    def __init__(self, contact: str | None = None, notify: Callable[[str], None] = lambda _: None) -> None:
        if contact and not (contact.isascii() and contact.isprintable()):
            raise EnelinkError(f"the contact {contact!r} is not an e-mail address or URL in ASCII")
        about = "builds an entity linker from Wikipedia dumps"
        agent = f"enelink/{version('enelink')} ({f'{contact}; ' if contact else ''}{about}) httpx"
        headers = {"User-Agent": agent, "Accept-Encoding": "identity"}
        super().__init__(headers=headers, timeout=60, follow_redirects=True)
        self.contact, self.notify = contact, notify
        self.refusals: list[str] = []
        self.hosts_that_answered: set[bytes] = set()


def get_text(client: Client, url: str) -> str | None:
    """A listing or status file, or None if the server does not have it."""

    def attempt() -> str | None:
        with _request(client, "GET", url, expected=(*_ABSENT, _FORBIDDEN)) as response:
            if not response.is_success:
                return None
            body = bytearray()
            for data in response.iter_bytes():
                body += data
                if len(body) > LONGEST_LISTING:
                    raise EnelinkError(f"{url} is over {LONGEST_LISTING >> 20} MiB, the limit for a listing")
            return body.decode(errors="replace")

    return _patiently(client, url, attempt)


def get_size(client: Client, url: str, method: str = "HEAD") -> int | None:
    """A file's size, or None if the server does not have it."""

    def attempt() -> httpx.Response:
        with _request(client, method, url, expected=(*_ABSENT, _FORBIDDEN, 405, 501)) as response:
            return response

    response = _patiently(client, url, attempt)
    if response.status_code in (*_ABSENT, _FORBIDDEN):
        return None
    if response.is_success and (length := response.headers.get("Content-Length", "")).isdecimal():
        return int(length)
    if method == "HEAD":
        return get_size(client, url, "GET")
    raise EnelinkError(f"{url}: the server does not say how large this file is")


def partial_path(path: Path) -> Path:
    """Where a file's bytes gather until they are all there and verified."""
    return path.with_name(path.name + ".part")


def bytes_held(path: Path) -> int:
    """The size of a file, or 0 if there is none."""
    return path.stat().st_size if path.exists() else 0


def fetch(client: Client, file: RemoteFile, path: Path, report: Callable[[int], None]) -> None:
    """Make `path` the verified file, going on from an earlier try. `report` is told the bytes held."""
    if _is_intact(path, file):
        report(file.size)
        return
    path.unlink(missing_ok=True)
    partial = partial_path(path)
    # The first mismatch may be an earlier try's doing, so the file gets one more from its start.
    for _ in range(2):
        _patiently(
            client, file.url, lambda: _resume(client, file, partial, report), lambda: bytes_held(partial)
        )
        if _is_intact(partial, file):
            partial.replace(path)
            return
        partial.unlink()
    raise DownloadFailed(
        f"{file.url} does not match the size and checksum that the server lists, in two downloads: "
        "try another --mirror or --date"
    )


def _is_intact(path: Path, file: RemoteFile) -> bool:
    if not path.exists() or path.stat().st_size != file.size:
        return False
    if file.checksum is None:
        return True
    algorithm, digest = file.checksum
    with path.open("rb") as contents:
        return hashlib.file_digest(contents, algorithm).hexdigest() == digest.lower()


def _resume(client: Client, file: RemoteFile, partial: Path, report: Callable[[int], None]) -> None:
    partial.touch()
    held = bytes_held(partial)
    report(min(held, file.size))
    if held >= file.size:
        return
    headers = {"Range": f"bytes={held}-"} if held else {}
    with _request(client, "GET", file.url, headers, expected=(416,)) as response:
        goes_on = response.headers.get("Content-Range", "").startswith(f"bytes {held}-")
        if response.status_code != 200 and not goes_on:
            partial.unlink()
            raise _Interrupted("the server sent the wrong part of the file")
        # A server that ignores Range answers 200, with the file from its start.
        with partial.open("wb" if response.status_code == 200 else "ab") as out:
            for data in response.iter_raw():
                out.write(data)
                if out.tell() > file.size:
                    return
                report(out.tell())
    if bytes_held(partial) < file.size:
        raise _Interrupted(f"the file ended after {bytes_held(partial):,} of {file.size:,} bytes")


@contextmanager
def _request(
    client: Client,
    method: str,
    url: str,
    headers: dict[str, str] | None = None,
    *,
    expected: tuple[int, ...],
) -> Iterator[httpx.Response]:
    """A response that succeeded or has an expected status."""
    try:
        with client.stream(method, url, headers=headers) as response:
            client.hosts_that_answered.add(httpx.URL(url).netloc)
            answer = f"the server answered {response.status_code} {response.reason_phrase}"
            if response.status_code in _TRY_LATER:
                raise _Interrupted(answer, _seconds_asked(response.headers.get("Retry-After", "")))
            if response.status_code == _FORBIDDEN:
                answer += _reason_given(response)
                if not client.contact:
                    answer += ". Wikimedia asks for an e-mail address or URL: give yours with --contact"
                client.refusals.append(f"{url}: {answer}")
            if not response.is_success and response.status_code not in expected:
                raise DownloadFailed(f"cannot download {url}: {answer}")
            yield response
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
        raise DownloadFailed(f"cannot download {url}: {error}") from error
    except httpx.RequestError as error:
        raise _Interrupted(str(error) or type(error).__name__) from error


def _reason_given(response: httpx.Response) -> str:
    """The start of an error page as one printable line, after a colon."""
    body = next(response.iter_text(1 << 15), "")
    words = " ".join(html.unescape(_HTML_MARKUP.sub(" ", body)).split())[:_QUOTED_CHARACTERS]
    return f': "{"".join(filter(str.isprintable, words))}"' if words else ""


def _seconds_asked(retry_after: str) -> float:
    if retry_after.isdecimal():
        return float(retry_after)
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0


def _patiently(
    client: Client, url: str, attempt: Callable[[], Result], progress: Callable[[], int] = int
) -> Result:
    """Try until the waits since the last try that got further add up to more than an outage lasts."""
    failures, waited, furthest = 0, 0.0, progress()
    while True:
        try:
            return attempt()
        except _Interrupted as error:
            failures, waited = (0, 0.0) if progress() > furthest else (failures + 1, waited)
            furthest = max(furthest, progress())
            if error.wait > LONGEST_OUTAGE_SECONDS:
                raise DownloadFailed(
                    f"cannot download {url}: the server asks for a wait of {error.wait / 60:.0f} minutes. "
                    "Run the same command then, or use --mirror"
                ) from error
            is_known = httpx.URL(url).netloc in client.hosts_that_answered
            patience = LONGEST_OUTAGE_SECONDS if is_known else LONGEST_SILENCE_SECONDS
            if waited > patience:
                raise DownloadFailed(
                    f"cannot download {url}: {error}. Run the same command later, or use --mirror"
                ) from error
            wait = max(error.wait, min(FIRST_WAIT_SECONDS * (2**failures // 2), LONGEST_BACKOFF_SECONDS))
            if is_known and waited <= LONGEST_SILENCE_SECONDS < waited + wait:
                client.notify(f"{url}: {error}; trying again for up to {patience // 60} minutes")
            time.sleep(wait)
            waited += wait
