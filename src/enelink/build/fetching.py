"""Getting a dump to build from, once all that can be checked beforehand is checked."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rich.filesize import decimal
from rich.progress import Progress

from enelink.build.pipeline import Inputs, check_files, check_for_wiki, destination
from enelink.build.resuming import work_root
from enelink.build.scanning import Incoming
from enelink.errors import EnelinkError
from enelink.kb import locations
from enelink.training import sentences
from enelink.wiki import download, parts, releases
from enelink.wiki.transfer import Client, RemoteFile

# The work folder and the knowledge base together take about this much for each byte of compressed dump.
_WORK_PER_BYTE = 2.1


class Wanted(NamedTuple):
    """Which dump to download, and the e-mail address or URL that the server is given."""

    wiki: str = "jawiki"
    date: str | None = None
    mirror: str | None = None
    with_dbpedia: bool = False
    contact: str | None = None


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


def _remove_superseded(plan: releases.Plan, folder: Path, notify: Callable[[str], None]) -> None:
    """Delete the wiki's files from before the plan's dump, except the plan's own tables."""
    needed, freed = {file.name for file in plan.files}, 0
    for path in folder.iterdir():
        day = re.match(rf"{plan.wiki}-(\d{{4}})-?(\d\d)-?(\d\d)-", path.name)
        if day and "-".join(day.groups()) < plan.date and path.name not in needed:
            freed += path.stat().st_size
            path.unlink()
    if freed:
        notify(f"removed {decimal(freed)} of earlier dumps from {folder}")


@contextmanager
def fetching(
    wanted: Wanted,
    inputs: Inputs,
    out: Path | None,
    folder: Path | None,
    progress: Progress | None,
    notify: Callable[[str], None],
) -> Iterator[tuple[Inputs, Incoming]]:
    """Start to download a dump for a build into `out`, and give `inputs` with the files that will come.

    They go into `folder`, where nothing is ever deleted, or else replace earlier dumps in the user's cache.
    """
    out = destination(out)
    check_files(inputs)
    check_for_wiki(inputs, wanted.wiki, wanted.wiki.removesuffix("wiki"))
    sentences.read_corpora(inputs.corpora, inputs.settings.encoding)
    into = (folder or locations.cache_folder() / "dumps").expanduser().resolve()
    with Client(wanted.contact, notify) as client:
        plan = releases.plan(
            client, wanted.wiki, date=wanted.date, mirror=wanted.mirror, with_dbpedia=wanted.with_dbpedia
        )
        parts.check_names(Path(file.name) for file in plan.dumps)
        work = int(_WORK_PER_BYTE * plan.total_bytes)
        notify(
            f"the dump of {plan.date} is {decimal(plan.total_bytes)}, of which "
            f"{decimal(download.missing_bytes(plan, into))} is to download into {into}; "
            f"the build needs about {decimal(work)} more in {out.parent}"
        )

        if not (plan.page_props or inputs.page_props):
            notify("the mirror has no finished page_props table, so there will be no Wikidata ids")

        def table(given: Path | None, file: RemoteFile | None) -> Path | None:
            return given or (into / file.name if file else None)

        inputs = replace(
            inputs,
            dumps=[into / file.name for file in plan.dumps],
            page_props=table(inputs.page_props, plan.page_props),
            langlinks=table(inputs.langlinks, plan.langlinks),
            dbpedia=table(inputs.dbpedia, plan.dbpedia),
        )
        room = _room_beside_download(work, out, into)
        with download.download(client, plan, into, extra_disk=room, progress=progress) as files:

            def arrivals() -> Iterator[Path]:
                yield from files
                if folder is None:
                    _remove_superseded(plan, into, notify)

            sizes = {into / file.name: file.size for file in plan.files}
            # Without the addresses, so that a build can go on from another mirror.
            identity = repr([(file.size, file.checksum) for file in plan.files])
            yield inputs, Incoming(sizes, arrivals(), identity)
