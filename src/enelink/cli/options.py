"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from enelink.errors import EnelinkError, notify

KbOption = Annotated[
    Path | None,
    typer.Option("--kb", help="Knowledge base. Default: $ENELINK_KB, else the last built, else the starter."),
]
EncodingOption = Annotated[str, typer.Option(help="Encoding of your files. Japanese Excel saves cp932.")]
InputFormatOption = Annotated[str | None, typer.Option(help="The files' format. Default: by their names.")]
ColumnOption = Annotated[str | None, typer.Option(help="The column or key that holds the text.")]
EntitiesEncodingOption = Annotated[
    str | None, typer.Option(help="Encoding of the --entities file, where it differs from --encoding.")
]
OutOption = Annotated[
    Path | None, typer.Option("--out", help="Write here instead of to stdout (-). .gz compresses.")
]
EntitiesOption = Annotated[
    list[Path] | None, typer.Option(help="A table of your own entities and corrections. Repeat it for more.")
]
RecogniserOption = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="A Hugging Face token classifier that finds the names."),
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


class Skipped:
    """Bad records and files: each is reported as it is met, and the command fails once the rest are done."""

    count = 0

    def report(self, error: EnelinkError) -> None:
        self.count += 1
        notify(str(error))

    def fail(self) -> None:
        """Raise, if anything was skipped."""
        if self.count:
            raise EnelinkError(f"bad records or files were skipped: {self.count}")
