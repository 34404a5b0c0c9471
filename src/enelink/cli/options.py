"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

KbOption = Annotated[
    Path | None,
    typer.Option("--kb", help="Knowledge base. Default: $ENELINK_KB, else the last built, else the starter."),
]
EncodingOption = Annotated[str, typer.Option(help="Encoding of your files. Japanese Excel saves cp932.")]
OutOption = Annotated[Path | None, typer.Option("--out", help="Write here instead of to stdout.")]
EntitiesOption = Annotated[
    Path | None, typer.Option(help="CSV or TSV file of your own entities: name, type, aliases, id.")
]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, help="Processes to use. Default: one for each core.")
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster, which shares your folders.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Write JSON.")]

# The context's object when the process does nothing but run one command.
OWN_PROCESS = "own process"
