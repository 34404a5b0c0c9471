"""The `enelink` command. Each command imports what it needs when it runs, to keep start-up short."""

import gc
import io
import os
import sys

import typer

from enelink.cli import (
    annotate,
    build,
    corpus,
    evaluate,
    experiment,
    export,
    info,
    link,
    match,
    serve,
    type_of,
)
from enelink.cli.options import OWN_PROCESS
from enelink.errors import EnelinkError, is_interrupt

app = typer.Typer(
    help="Find, type and link the names in Japanese text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(link.link)
app.command()(match.match)
app.command("type")(type_of.type_of)
app.command()(build.build)
app.command()(export.export)
app.command()(evaluate.evaluate)
app.command()(experiment.experiment)
app.command()(annotate.annotate)
app.add_typer(corpus.app, name="corpus")
app.command()(serve.serve)
app.command()(info.info)


def main(own_process: bool = True) -> None:
    """Run a command, and turn each failure that a user can mend into one line.

    In its `own_process`, a command may set the interpreter up for itself alone.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    if own_process:
        gc.set_threshold(50_000)  # Imports and records make many objects and few cycles.
        os.environ.setdefault(
            "OPENBLAS_NUM_THREADS", "1"
        )  # Workers are processes, and threads slow the start.
    try:
        app(prog_name="enelink", obj=OWN_PROCESS if own_process else None)
    except BrokenPipeError:
        os._exit(1)
    except SystemError as error:
        if not is_interrupt(error):
            raise
        sys.exit(130)
    except OSError as error:
        sys.exit(f"enelink: {error.filename}: {error.strerror}" if error.filename else f"enelink: {error}")
    except EnelinkError as error:
        sys.exit(f"enelink: {error}")
