"""Where requests are linked, so that the server itself stays free to answer others."""

import asyncio
import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

from enelink.api import KnowledgeBase
from enelink.errors import EnelinkError
from enelink.kb.store import open_stored
from enelink.linking.own.index import OwnIndex
from enelink.linking.warming import warm
from enelink.workers import start_worker

# Threads let a short request pass a long one. They share one core, so more would only delay the server.
_THREADS = 3

# From a request's body to the answer and its media type.
Route = Callable[[KnowledgeBase, bytes], tuple[bytes, str]]

_kb: KnowledgeBase  # A worker process's own.


def _open(folder: Path, own: OwnIndex, recogniser: str | None) -> None:
    global _kb
    start_worker()
    _kb = KnowledgeBase(open_stored(folder), own, recogniser)
    warm(_kb.link_batch)


def _answer(route: Route, body: bytes) -> tuple[bytes, str]:
    return route(_kb, body)


def _process_id(pause: float) -> int:
    time.sleep(pause)
    return os.getpid()


class Pool:
    """Threads of this process for one worker, else so many processes. It is warm once it is made."""

    def __init__(self, kb: KnowledgeBase, workers: int) -> None:
        self._kb, self._workers = kb, workers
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
        source = self._kb.stored.folder.resolve(), self._kb.own_entities, self._kb.recogniser
        return ProcessPoolExecutor(self._workers, multiprocessing.get_context("spawn"), _open, source)

    async def answer(self, route: Route, body: bytes) -> tuple[bytes, str]:
        """What a route answers. If a worker has died, this raises `BrokenExecutor` and starts new ones."""
        executor = self._executor
        try:
            future = (
                executor.submit(route, self._kb, body)
                if self._workers == 1
                else executor.submit(_answer, route, body)
            )
            return await asyncio.wrap_future(future)
        except BrokenExecutor:
            if self._executor is executor:
                self._executor = self._start()
            raise

    def close(self) -> None:
        """End the workers."""
        self._executor.shutdown(cancel_futures=True)
