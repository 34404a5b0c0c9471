"""Where requests are linked, so that the server itself stays free to answer others."""

import asyncio
import multiprocessing
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from enelink.api import KnowledgeBase
from enelink.errors import EnelinkError
from enelink.kb.store import open_stored
from enelink.linking.own.index import OwnIndex
from enelink.linking.warming import warm
from enelink.workers import start_worker

# Threads let a short request pass a long one. They share one core, so more would only delay the server.
_THREADS = 3

WORKER_DIED = "a worker died, perhaps for lack of memory; try again"

Argument = TypeVar("Argument")
Result = TypeVar("Result")
Job = Callable[[KnowledgeBase, Argument], Result]
Route = Job[bytes, tuple[bytes, str]]  # From a request's body to the answer and its media type.

_kb: KnowledgeBase  # A worker process's own.


class Part(NamedTuple):
    """The records that a worker takes at once, the lines that they start on, and their bytes."""

    records: list[Any]
    first_line: int
    last_line: int
    size: int


def _open(folder: Path, own: OwnIndex, recogniser: str | None) -> None:
    global _kb
    start_worker()
    _kb = KnowledgeBase(open_stored(folder), own, recogniser)
    warm(_kb.link_batch)


def _run(job: Job[Argument, Result], argument: Argument) -> Result:
    return job(_kb, argument)


def _process_id(pause: float) -> int:
    time.sleep(pause)
    return os.getpid()


class Pool:
    """Threads of this process for one worker, else so many processes. It is warm once it is made."""

    def __init__(self, kb: KnowledgeBase, workers: int) -> None:
        self.kb, self._workers = kb, workers
        self._replacing = threading.Lock()
        self._executor = self._start()
        if workers == 1:
            warm(kb.link_batch)
            return
        ready: set[int] = set()
        try:
            while len(ready) < workers:
                ready.update(self._executor.map(_process_id, [0.05] * workers))
        except BrokenExecutor as error:
            raise EnelinkError("a worker could not start; try fewer --workers") from error

    def _start(self) -> Executor:
        if self._workers == 1:
            return ThreadPoolExecutor(_THREADS)
        source = self.kb.stored.folder.resolve(), self.kb.own_entities, self.kb.recogniser
        return ProcessPoolExecutor(self._workers, multiprocessing.get_context("spawn"), _open, source)

    @contextmanager
    def _submitting(self) -> Iterator[Callable[[Job[Any, Any], Any], Future[Any]]]:
        """A function that starts a job. A dead worker is replaced, and raises `BrokenExecutor`."""
        executor = self._executor
        try:
            if self._workers == 1:
                yield lambda job, argument: executor.submit(job, self.kb, argument)
            else:
                yield lambda job, argument: executor.submit(_run, job, argument)
        except BrokenExecutor:
            with self._replacing:
                if self._executor is executor:
                    self._executor = self._start()
            raise

    async def answer(self, route: Route, body: bytes) -> tuple[bytes, str]:
        """What a route answers."""
        with self._submitting() as submit:
            answer: tuple[bytes, str] = await asyncio.wrap_future(submit(route, body))
            return answer

    def each(self, job: Job[Part, bytes], parts: Iterable[Part], most_bytes: int) -> Iterator[bytes]:
        """What a job makes of each part, in order. Parts of about `most_bytes` in all are held at once."""
        running: deque[tuple[Future[bytes], int]] = deque()
        ahead = 0 if self._workers == 1 else self._workers
        with self._submitting() as submit:
            for part in parts:
                running.append((submit(job, part), part.size))
                while len(running) > ahead or sum(size for _, size in running) > most_bytes:
                    yield running.popleft()[0].result()
            while running:
                yield running.popleft()[0].result()

    def close(self) -> None:
        """End the workers."""
        self._executor.shutdown(cancel_futures=True)
