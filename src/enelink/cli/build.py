"""`enelink build`."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from enelink.cli.options import EncodingOption, SchedulerOption


def build(
    dumps: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[DUMP...]", help="XML, gz or bz2 parts of one wiki. Default: download the newest."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="KB", help="Default: where the other commands look.")
    ] = None,
    seeds: Annotated[
        list[Path] | None, typer.Option(help="Your own typed titles or names. May be repeated.")
    ] = None,
    seed_version: Annotated[int | None, typer.Option(help="ENE version (8 or 9) of SHINRA's ids.")] = None,
    corpus: Annotated[
        list[Path] | None, typer.Option(help="Your own labelled text. May be repeated.")
    ] = None,
    method: Annotated[
        str, typer.Option(help="The classifier: default, or paper for the published one.")
    ] = "default",
    without: Annotated[
        list[str] | None, typer.Option(help="Feature groups to switch off, such as T3,M21.")
    ] = None,
    page_props: Annotated[Path | None, typer.Option(help="The page_props table, for Wikidata ids.")] = None,
    langlinks: Annotated[Path | None, typer.Option(help="The langlinks table, for English titles.")] = None,
    dbpedia: Annotated[Path | None, typer.Option(help="DBpedia's instance types, for feature M22.")] = None,
    wiki: Annotated[str, typer.Option(help="The wiki to download.")] = "jawiki",
    date: Annotated[str | None, typer.Option(help="Download the dump of this day, such as 20261201.")] = None,
    mirror: Annotated[str | None, typer.Option(metavar="URL", help="Download from this mirror.")] = None,
    with_dbpedia: Annotated[
        bool, typer.Option("--with-dbpedia", help="Download the files of M22 too.")
    ] = False,
    downloads: Annotated[
        Path | None, typer.Option(help="Where downloads are kept. Default: your cache.")
    ] = None,
    contact: Annotated[
        str | None,
        typer.Option(envvar="ENELINK_CONTACT", help="Your e-mail address or URL, which Wikimedia asks for."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes to use. Default: one a core, as memory allows.")
    ] = None,
    scheduler: SchedulerOption = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Build a knowledge base from a Wikipedia dump."""
    import enelink
    from enelink.build.classifying import Settings
    from enelink.build.fetching import Wanted, fetching
    from enelink.build.pipeline import Inputs, default_workers
    from enelink.build.pipeline import build as run
    from enelink.cli.progress import stages
    from enelink.cli.report import report_lines

    if dumps and (date or mirror or with_dbpedia or downloads):
        raise enelink.EnelinkError(
            "--date, --mirror, --with-dbpedia and --downloads are for a download, so they take no DUMP"
        )
    began = time.monotonic()
    groups = tuple(group.strip() for listed in without or () for group in listed.split(","))
    settings = Settings(method, tuple(seeds or ()), encoding, groups, seed_version)
    inputs = Inputs(dumps or (), page_props, langlinks, dbpedia, corpus or (), settings)
    with stages() as (progress, notify), ExitStack() as stack:
        incoming = None
        if not dumps:
            wanted = Wanted(wiki, date, mirror, with_dbpedia, contact)
            inputs, incoming = stack.enter_context(fetching(wanted, inputs, out, downloads, progress, notify))
        folder = run(
            inputs,
            out,
            workers=workers or default_workers(),
            scheduler=scheduler,
            progress=progress,
            notify=notify,
            incoming=incoming,
        )
    facts = enelink.load(folder).info
    for line in report_lines(facts["report"]):
        notify(line)
    counts = facts["counts"]
    notify(
        f"built {folder} in {time.monotonic() - began:.0f} s: {counts['articles']:,} articles, "
        f"{counts['redirects']:,} redirects, {counts['links']:,} links"
    )
