"""Download a dump: `plan` says what, and `download` fetches it."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout
from rich.filesize import decimal
from rich.progress import Progress

from enelink.errors import EnelinkError
from enelink.wiki.releases import Plan, plan, safe_name
from enelink.wiki.transfer import bytes_held, connect, fetch, partial_path

__all__ = ["Downloaded", "Plan", "download", "missing_bytes", "plan"]


@dataclass(frozen=True)
class Downloaded:
    """Where the files of a plan are."""

    dumps: list[Path]
    page_props: Path | None
    langlinks: Path | None
    dbpedia: Path | None


def missing_bytes(plan: Plan, folder: Path) -> int:
    """How much of a plan is not yet in the folder."""
    held = ((file, folder / safe_name(file.name, file.url)) for file in plan.files)
    return sum(max(0, file.size - bytes_held(path) - bytes_held(partial_path(path))) for file, path in held)


def download(
    plan: Plan, folder: Path, *, extra_disk: int = 0, progress: Progress | None = None
) -> Downloaded:
    """Fetch and verify what the folder lacks. A file has its name only once it is whole.

    Stops before the first byte unless the disk has room for it all and for `extra_disk` bytes more.
    """
    folder = Path(folder)
    needed = missing_bytes(plan, folder) + extra_disk
    folder.mkdir(parents=True, exist_ok=True)
    if (free := shutil.disk_usage(folder).free) < needed:
        raise EnelinkError(
            f"not enough disk space in {folder}: this needs {decimal(needed)}, and {decimal(free)} is free"
        )
    bars = Progress(disable=True) if progress is None else progress
    task = bars.add_task("Downloading", total=plan.total_bytes)

    def report(earlier_files: int, this_file: int) -> None:
        bars.update(task, completed=earlier_files + this_file)

    try:
        with FileLock(folder / ".lock", timeout=0), connect() as client:
            done = 0
            for file in plan.files:
                fetch(client, file, folder / file.name, partial(report, done))
                done += file.size
    except Timeout as error:
        raise EnelinkError(
            f"another build is downloading into {folder}: wait until it has finished"
        ) from error
    tables = (
        folder / file.name if file else None for file in (plan.page_props, plan.langlinks, plan.dbpedia)
    )
    return Downloaded([folder / file.name for file in plan.dumps], *tables)
