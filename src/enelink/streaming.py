"""Linking a stream of documents in order, in constant memory, on one process or many."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Protocol, TypeVar

from enelink.corpus.documents import Document, as_document
from enelink.kb.store import Stored, open_stored
from enelink.linking.options import Options
from enelink.linking.own.index import OwnIndex
from enelink.workers import executor

Result = TypeVar("Result")

_BATCH = 100_000  # Characters. A document, and each of its given mentions, counts for a few more.
_DOCUMENT = 20
_BEFORE_WORKERS = 8  # Batches that one process links in the time that others would take to start.
_AHEAD_ON_CLUSTER = 64


class BatchLinker(Protocol):
    """What a stream needs of a `KnowledgeBase`: to link a batch, and to be opened again in a worker."""

    stored: Stored
    own_entities: OwnIndex
    recogniser: str | None

    def __init__(self, stored: Stored, own: OwnIndex, recogniser: str | None) -> None: ...

    def link_batch(self, texts: Iterable[str | Document], options: Options) -> list[Document]: ...


def _batches(texts: Iterable[str | Document]) -> Iterator[list[str | Document]]:
    batch: list[str | Document] = []
    size = 0
    for position, text in enumerate(texts):
        batch.append(text)
        if type(text) is str:
            size += _DOCUMENT + len(text)
        else:
            document = as_document(text, position)
            size += _DOCUMENT * (1 + len(document.mentions)) + len(document.text)
        if size >= _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class _Rebuilt(Exception):
    """The folder no longer holds the knowledge base that the caller has open."""


@lru_cache(maxsize=1)
def _opened(
    kind: type[BatchLinker], folder: Path, checksum: int, own: OwnIndex, recogniser: str | None
) -> BatchLinker:
    stored = open_stored(folder)
    if stored.manifest["checksum"] != checksum:
        raise _Rebuilt
    return kind(stored, own, recogniser)


def _link_elsewhere(
    source: tuple[type[BatchLinker], Path, int, OwnIndex, str | None],
    batch: list[str | Document],
    options: Options,
    finish: Callable[[list[Document]], Result],
) -> Result:
    return finish(_opened(*source).link_batch(batch, options))


def link_stream(
    kb: BatchLinker,
    texts: Iterable[str | Document],
    options: Options,
    finish: Callable[[list[Document]], Result],
    workers: int = 1,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """`finish` of each batch of linked documents. It runs on the workers, so it must be picklable."""
    batches = _batches(texts)
    head = list(islice(batches, _BEFORE_WORKERS)) if workers > 1 else []
    with executor(workers if len(head) == _BEFORE_WORKERS else min(workers, 1), scheduler) as pool:
        if pool is None:
            yield from (finish(kb.link_batch(batch, options)) for batch in chain(head, batches))
            return
        source = (
            type(kb),
            kb.stored.folder.resolve(),
            kb.stored.manifest["checksum"],
            kb.own_entities,
            kb.recogniser,
        )
        # Not as an argument: older Dask would call a tuple that starts with a class.
        link = partial(_link_elsewhere, source)
        running: deque[tuple[Future[Result], list[str | Document]]] = deque()

        def oldest() -> Result:
            future, batch = running.popleft()
            try:
                return future.result()
            except _Rebuilt:  # Only this process still has the earlier one.
                return finish(kb.link_batch(batch, options))

        for batch in chain(head, batches):
            running.append((pool.submit(link, batch, options, finish), batch))
            if len(running) > (_AHEAD_ON_CLUSTER if scheduler else 2 * workers):
                yield oldest()
        while running:
            yield oldest()
