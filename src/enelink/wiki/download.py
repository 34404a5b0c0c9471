"""Download the files of a plan in the background, so that each can be read as soon as it is whole."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue

from filelock import FileLock, Timeout
from rich.filesize import decimal
from rich.progress import Progress

from enelink.errors import EnelinkError
from enelink.wiki.releases import Plan, safe_name
from enelink.wiki.transfer import Client, RemoteFile, bytes_held, fetch, partial_path

CONNECTIONS = 2  # The most that Wikimedia allows.
_SECONDS_TO_STOP = 1


class _Stopped(Exception):
    """Ends a thread whose files are no longer wanted."""


def missing_bytes(plan: Plan, folder: Path) -> int:
    """How much of a plan is not yet in the folder."""
    held = ((file, folder / safe_name(file.name, file.url)) for file in plan.files)
    return sum(max(0, file.size - bytes_held(path) - bytes_held(partial_path(path))) for file, path in held)


@contextmanager
def download(
    client: Client, plan: Plan, folder: Path, *, extra_disk: int = 0, progress: Progress | None = None
) -> Iterator[Iterator[Path]]:
    """Fetch what the folder lacks, and give each of the plan's files once it is whole and verified.

    Stops before the first byte unless the disk has room for it all and for `extra_disk` bytes more.
    Leaving the context stops the transfers, which go on from there the next time.
    """
    needed = missing_bytes(plan, folder) + extra_disk
    folder.mkdir(parents=True, exist_ok=True)
    if (free := shutil.disk_usage(folder).free) < needed:
        raise EnelinkError(
            f"not enough disk space in {folder}: this needs {decimal(needed)}, and {decimal(free)} is free"
        )
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise EnelinkError(
            f"another build is downloading into {folder}: wait until it has finished"
        ) from error
    bars = Progress(disable=True) if progress is None else progress
    bar = bars.add_task("Downloading", total=plan.total_bytes)
    waiting: SimpleQueue[RemoteFile] = SimpleQueue()
    results: SimpleQueue[Path | Exception] = SimpleQueue()
    stop, held = threading.Event(), dict.fromkeys(plan.files, 0)
    # The tables first, so that a bad one is found early. The smallest part last, since it is read last.
    for file in sorted(plan.files, key=lambda file: (file in plan.dumps, -file.size)):
        waiting.put(file)

    def report(file: RemoteFile, size: int) -> None:
        if stop.is_set():
            raise _Stopped
        held[file] = size
        bars.update(bar, completed=sum(held.values()))

    def work() -> None:
        try:
            with suppress(Empty):
                while not stop.is_set():
                    file = waiting.get_nowait()
                    fetch(client, file, folder / file.name, partial(report, file))
                    results.put(folder / file.name)
        except Exception as error:  # The reader raises it.
            results.put(error)

    def arrivals() -> Iterator[Path]:
        for _ in plan.files:
            if isinstance(result := results.get(), Exception):
                raise result
            yield result
        lock.release()

    # Daemons, since one that is waiting for the server must not hold up Ctrl-C.
    threads = [threading.Thread(target=work, daemon=True) for _ in range(CONNECTIONS)]
    try:
        for thread in threads:
            thread.start()
        yield arrivals()
    finally:
        stop.set()
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join(_SECONDS_TO_STOP)
        lock.release()
