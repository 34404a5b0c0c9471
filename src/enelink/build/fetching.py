"""Getting a dump to build from, once all that can be checked beforehand is checked."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rich.progress import Progress

from enelink.build import classifying, sentences
from enelink.build.pipeline import Inputs
from enelink.kb import locations
from enelink.kb.writing import check_destination
from enelink.wiki import download

# The work folder and the knowledge base together take about this much for each byte of compressed dump.
_WORK_PER_BYTE = 1.5


class Wanted(NamedTuple):
    """Which dump to download."""

    wiki: str = "jawiki"
    date: str | None = None
    mirror: str | None = None
    with_dbpedia: bool = False


def fetch(
    wanted: Wanted,
    inputs: Inputs,
    out: Path | None,
    folder: Path | None,
    progress: Progress | None,
    notify: Callable[[str], None],
) -> download.Downloaded:
    """Download a dump into `folder`, or the user's cache, for a build of `inputs` into `out`."""
    check_destination(out or locations.built_folder())
    classifying.check(inputs.settings, wanted.wiki.removesuffix("wiki"))
    sentences.read_corpora(inputs.corpora, inputs.settings.encoding)
    plan = download.plan(
        wanted.wiki, date=wanted.date, mirror=wanted.mirror, with_dbpedia=wanted.with_dbpedia
    )
    folder = folder or locations.cache_folder() / "dumps"
    work = int(_WORK_PER_BYTE * plan.total_bytes)
    notify(
        f"the dump of {plan.date} is a download of {plan.total_bytes / 1e6:,.0f} MB into {folder}; "
        f"with the build it needs about {(plan.total_bytes + work) / 1e6:,.0f} MB of disk"
    )
    return download.download(plan, folder, extra_disk=work, progress=progress)
