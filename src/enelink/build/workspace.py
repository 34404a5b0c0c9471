"""The folder in which a build's stages leave their results, and from which a stopped build goes on."""

import gc
import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import contextmanager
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
        waiting = [task for task in tasks if not task[0].exists()]
        progress = self.progress or Progress(disable=True)
        bar = progress.add_task(stage, total=len(tasks), completed=len(tasks) - len(waiting))
        pool = self.executor
        futures = [pool.submit(_perform, self.folder, step, task) for task in waiting] if pool else []
        meanwhile()
        pa.default_memory_pool().release_unused()
        for task in () if pool else waiting:
            _perform(self.folder, step, task)
            progress.advance(bar)
        for future in as_completed(futures):
            future.result()
            progress.advance(bar)
