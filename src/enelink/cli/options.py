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
