"""The folder in which a build's stages leave their results, and from which a stopped build goes on."""

import gc
import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, as_completed
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from rich.progress import Progress
from threadpoolctl import threadpool_limits

from enelink.workers import WorkersFailed

Task = tuple[Any, ...]

# Tasks make millions of small tuples and few cycles, so Python's default of 700 wastes a tenth of the time.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a temporary path to write, which takes the name `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _perform(folder: Path, step: Callable[..., None], task: Task) -> None:
    if not folder.is_dir():
        raise WorkersFailed(f"a worker does not see {folder}: all machines must share it, at this path")
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        with threadpool_limits(1):  # Sums then come out the same on any number of cores.
            step(*task)
    finally:
        gc.set_threshold(*thresholds)
    pa.default_memory_pool().release_unused()  # Else an idle worker holds all that its largest task took.


@dataclass(frozen=True)
class Workspace:
    """A folder for one set of inputs and settings, and the workers that fill it."""

    folder: Path
    executor: Executor | None = None
    progress: Progress | None = None

    def parts(self, table: str) -> list[Path]:
        """The finished partitions of a table, in order."""
        return sorted((self.folder / table).glob("[0-9]*"))

    @contextmanager
    def step(self, stage: str) -> Iterator[None]:
        """Show a stage that this process runs in one piece."""
        progress = self.progress or Progress(disable=True)
        bar = progress.add_task(stage, total=None)
        yield
        pa.default_memory_pool().release_unused()
        progress.update(bar, total=1, completed=1)

    def run(
        self,
        stage: str,
        step: Callable[..., None],
        tasks: Sequence[Task],
        meanwhile: Callable[[], object] = lambda: None,
    ) -> None:
        """Call `step(*task)` on the workers for each task that is not done yet, and `meanwhile` here.

        A task's first item is the path that the step writes last, through `atomic`: where it exists,
        the task is done. Steps are module-level functions, and tasks are small and can be pickled.
        """
        self.run_as_ready(stage, step, [tasks], len(tasks), meanwhile)

    def run_as_ready(
        self,
        stage: str,
        step: Callable[..., None],
        batches: Iterable[Sequence[Task]],
        total: int,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> None:
        """As `run`, for about `total` tasks. The workers start on each batch while the next is awaited."""
        progress = self.progress or Progress(disable=True)
        bar = progress.add_task(stage, total=total)
        futures: list[Future[None]] = []
        count = 0

        def advance(future: Future[None]) -> None:
            if not future.cancelled() and future.exception() is None and not progress.tasks[bar].finished:
                progress.advance(bar)

        for tasks in batches:
            waiting = [task for task in tasks if not task[0].exists()]
            count += len(tasks)
            # Not by `advance`, which would count work that was already done towards the speed.
            progress.tasks[bar].completed += len(tasks) - len(waiting)
            for future in filter(Future.done, futures):
                future.result()  # A failure need not wait for the last batch.
            for task in waiting:
                if self.executor:
                    futures.append(self.executor.submit(_perform, self.folder, step, task))
                    futures[-1].add_done_callback(advance)
                else:
                    _perform(self.folder, step, task)
                    progress.advance(bar)
        meanwhile()
        pa.default_memory_pool().release_unused()
        for future in as_completed(futures):
            future.result()
        progress.update(bar, total=count, completed=count)


# Starts workers, which last for as long as the workspace that it gives is open.
WorkerPool = Callable[[], AbstractContextManager[Workspace]]
