"""Progress and notices on stderr."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


@contextmanager
def stages() -> Iterator[tuple[Progress, Callable[[str], None]]]:
    """A bar for each stage, with the time left, and a function that prints a notice above them."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    progress = Progress(
        *columns,
        TimeRemainingColumn(elapsed_when_finished=True),
        console=console,
        refresh_per_second=2,
        speed_estimate_period=120,
        redirect_stdout=False,
    )
    with progress:
        try:
            yield progress, lambda notice: console.print(f"enelink: {notice}")
        except BaseException:
            progress.live.transient = True  # Leave only the message.
            raise
