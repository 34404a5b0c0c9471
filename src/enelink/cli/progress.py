"""Progress and notices on stderr: bars on a terminal, and lines in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn

_SECONDS_BETWEEN_LINES = 30
_SECONDS_FOR_SPEED = 120


class _Logged(Progress):
    """A line when a stage starts, and then one now and then with the time left."""

    def __init__(self, notify: Callable[[str], None]) -> None:
        super().__init__(disable=True, speed_estimate_period=_SECONDS_FOR_SPEED)
        self._notify = notify
        self._began = self._said = time.monotonic()

    def _say(self, line: str) -> None:
        self._said = time.monotonic()
        self._notify(f"[{timedelta(seconds=round(self._said - self._began))}] {line}")

    def _report(self, task_id: TaskID) -> None:
        task = self.tasks[task_id]
        if time.monotonic() - self._said >= _SECONDS_BETWEEN_LINES and (left := task.time_remaining):
            self._say(f"{task.description}: {task.percentage:.0f}%, {timedelta(seconds=left)} left")

    def add_task(self, description: str, *arguments: Any, **options: Any) -> TaskID:
        self._say(description)
        return super().add_task(description, *arguments, **options)

    def advance(self, task_id: TaskID, advance: float = 1) -> None:
        super().advance(task_id, advance)
        self._report(task_id)

    def update(self, task_id: TaskID, **changes: Any) -> None:
        super().update(task_id, **changes)
        self._report(task_id)


@contextmanager
def stages() -> Iterator[tuple[Progress, Callable[[str], None]]]:
    """A bar for each stage, with the time left, and a function that prints a notice above them."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def notify(notice: str) -> None:
        console.print(f"enelink: {notice}")

    if not console.is_interactive:
        yield _Logged(notify), notify
        return
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    progress = Progress(
        *columns,
        TimeRemainingColumn(elapsed_when_finished=True),
        console=console,
        refresh_per_second=2,
        speed_estimate_period=_SECONDS_FOR_SPEED,
        redirect_stdout=False,
    )
    with progress:
        try:
            yield progress, notify
        except BaseException:
            progress.live.transient = True  # Leave only the message.
            raise
