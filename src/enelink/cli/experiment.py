"""`enelink experiment`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from enelink.cli.options import EncodingOption, WorkersOption


def experiment(
    dumps: Annotated[list[Path], typer.Argument(metavar="DUMP...", help="XML, gz or bz2 parts of one wiki.")],
    labels: Annotated[list[Path], typer.Option(help="Typed titles or names. May be repeated.")],
    out: Annotated[
        Path | None, typer.Option(help="The report. Default: report.html, or none with --json.")
    ] = None,
    json: Annotated[Path | None, typer.Option("--json", help="Write the figures here; - is stdout.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Draws the test titles.")] = 0,
    seed_version: Annotated[int | None, typer.Option(help="ENE version (8 or 9) of SHINRA's ids.")] = None,
    langlinks: Annotated[Path | None, typer.Option(help="The langlinks table, for feature M22.")] = None,
    dbpedia: Annotated[Path | None, typer.Option(help="DBpedia's instance types, for feature M22.")] = None,
    workers: WorkersOption = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Repeat the dictionary paper's experiments on your labels."""
    from enelink import experiments
    from enelink.cli.progress import stages
    from enelink.corpus.destination import protect_inputs, whole_file
    from enelink.errors import EnelinkError
    from enelink.experiments import plots, report
    from enelink.resources import all_cores

    study = experiments.Study(dumps, labels, seed, encoding, seed_version, langlinks, dbpedia)
    out = out or (None if json else Path("report.html"))
    taken = [path.resolve() for path in (*study.files(), out, json) if path]
    for path in filter(None, (out, json)):
        if taken.count(path.resolve()) > 1:
            raise EnelinkError(f"{path}: this is also another of the command's files; choose another name")
        protect_inputs(path, labels)
    if out:
        plots.check_installed()
    with ExitStack() as stack:
        # Opened first, so that a path that cannot be written does not cost the whole run.
        page, figures = (stack.enter_context(whole_file(path)) if path else None for path in (out, json))
        with stages() as (progress, _):
            results = experiments.run(study, workers=workers or all_cores(), progress=progress)
        if page:
            page.write(experiments.to_html(results).encode())
        if figures:
            figures.write(results.to_json())
    for measure, ours, theirs in [("", "This run", "The paper"), *report.headline(results)]:
        typer.echo(f"{measure:28}{ours:>11}{theirs:>11}", err=True)
    typer.echo(f"enelink: wrote {' and '.join(str(path) for path in (out, json) if path)}", err=True)
