"""Getting a dump to build from, once all that can be checked beforehand is checked."""

import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rich.filesize import decimal
from rich.progress import Progress

from enelink.build import classifying
from enelink.build.pipeline import Inputs, check_files, destination
from enelink.build.resuming import work_root
from enelink.errors import EnelinkError
from enelink.kb import locations
from enelink.training import sentences
from enelink.wiki import download

# The work folder and the knowledge base together take about this much for each byte of compressed dump.
_WORK_PER_BYTE = 2.1


class Wanted(NamedTuple):
    """Which dump to download."""

    wiki: str = "jawiki"
    date: str | None = None
    mirror: str | None = None
    with_dbpedia: bool = False


def _existing(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if folder.exists())


def _room_beside_download(work: int, out: Path, folder: Path) -> int:
    """The room that the build needs on the download's disk. If it works on another, that is checked here."""
    # A stopped build has taken some of it already, and one of other input gives its room back.
    work = max(0, work - sum(path.stat().st_size for path in work_root(out).glob("*/*/[0-9]*")))
    disk = _existing(out.parent)
    if disk.stat().st_dev == _existing(folder).stat().st_dev:
        return work
    if (free := shutil.disk_usage(disk).free) < work:
        raise EnelinkError(
            f"not enough disk space in {out.parent}: the build needs {decimal(work)}, "
            f"and {decimal(free)} is free"
        )
    return 0


def _remove_superseded(plan: download.Plan, folder: Path, notify: Callable[[str], None]) -> None:
    """Delete the wiki's files from before the plan's dump, except the plan's own tables."""
    needed, freed = {file.name for file in plan.files}, 0
    for path in folder.iterdir():
        day = re.match(rf"{plan.wiki}-(\d{{4}})-?(\d\d)-?(\d\d)-", path.name)
        if day and "-".join(day.groups()) < plan.date and path.name not in needed:
            freed += path.stat().st_size
            path.unlink()
    if freed:
        notify(f"removed {decimal(freed)} of earlier dumps from {folder}")


def fetch(
    wanted: Wanted,
    inputs: Inputs,
    out: Path | None,
    folder: Path | None,
    progress: Progress | None,
    notify: Callable[[str], None],
) -> Inputs:
    """Download a dump for a build into `out`, and return `inputs` with its files added.

    They go into `folder`, where nothing is ever deleted, or else replace earlier dumps in the user's cache.
    """
    out = destination(out)
    check_files(inputs)
    classifying.check(inputs.settings, wanted.wiki.removesuffix("wiki"))
    sentences.read_corpora(inputs.corpora, inputs.settings.encoding)
    plan = download.plan(
        wanted.wiki, date=wanted.date, mirror=wanted.mirror, with_dbpedia=wanted.with_dbpedia
    )
    into = (folder or locations.cache_folder() / "dumps").expanduser().resolve()
    work = int(_WORK_PER_BYTE * plan.total_bytes)
    notify(
        f"the dump of {plan.date} is {decimal(plan.total_bytes)}, of which "
        f"{decimal(download.missing_bytes(plan, into))} is to download into {into}; "
        f"the build needs about {decimal(work)} more in {out.parent}"
    )
    got = download.download(plan, into, extra_disk=_room_beside_download(work, out, into), progress=progress)
    if folder is None:
        _remove_superseded(plan, into, notify)
    return replace(
        inputs,
        dumps=got.dumps,
        page_props=inputs.page_props or got.page_props,
        langlinks=inputs.langlinks or got.langlinks,
        dbpedia=inputs.dbpedia or got.dbpedia,
    )
