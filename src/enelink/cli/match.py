"""`enelink match`."""

import sys
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

import enelink
from enelink.cli.options import (
    OWN_PROCESS,
    EncodingOption,
    EntitiesEncodingOption,
    EntitiesOption,
    InputFormatOption,
    KbOption,
    OutOption,
    Skipped,
    WorkersOption,
)
from enelink.errors import EnelinkError

_FEW_ROWS = 20  # So many are matched before numba would have loaded.
_SUFFIXES = {".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".xlsx": "xlsx"}


def match(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="TABLE", help="CSV, TSV, xlsx or JSON; - is stdin.")],
    column: Annotated[str, typer.Option(help="The column that holds one name in each cell.")],
    types: Annotated[
        list[str] | None, typer.Option(help="What the names are, such as Company or Person,Location.")
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(metavar="C", help="Leave a row's new cells empty below this.")
    ] = 0.0,
    format: Annotated[
        str | None,
        typer.Option(help="csv, tsv, jsonl or xlsx. Default: by --out, else csv, or tsv for a TSV."),
    ] = None,
    out: OutOption = None,
    kb: KbOption = None,
    entities: EntitiesOption = None,
    input_format: InputFormatOption = None,
    encoding: EncodingOption = "utf-8",
    entities_encoding: EntitiesEncodingOption = None,
    workers: WorkersOption = None,
) -> None:
    """Add the article, type and ids of each name in a table's column."""
    from enelink import matching
    from enelink.corpus import destination, rows, tables
    from enelink.linking.options import branches
    from enelink.resources import all_cores
    from enelink.text import kernels

    if format is not None and format not in _SUFFIXES.values():
        raise EnelinkError(f"unknown format {format!r}; choose one of {', '.join(_SUFFIXES.values())}")
    leaves, skipped = branches(types), Skipped()
    table = tables.open_table(
        path, {"name": [column]}, ["name"], format=input_format, encoding=encoding, on_error=skipped.report
    )
    if table is None:
        raise EnelinkError(f"{path}: the table is empty")
    format = destination.choose_format(
        out, format, _SUFFIXES, "tsv" if table.separator == "\t" and table.width > 1 else "csv"
    )
    if format == "xlsx" and not out and sys.stdout.isatty():
        raise EnelinkError("xlsx is binary, so it is not written to a terminal; add --out FILE")
    base = enelink.load(kb, entities=entities, encoding=entities_encoding or encoding)
    destination.protect_inputs(out, [path, *(entities or ()), base.stored.folder])
    cells = tables.all_rows(path, table, skipped.report)
    first = list(islice(cells, _FEW_ROWS + 1))
    is_short = len(first) <= _FEW_ROWS and sum(map(len, chain(*first))) <= kernels.WORTH_COMPILING
    if context.obj == OWN_PROCESS and is_short:
        kernels.interpret()
    matched = matching.match_table(
        base, table, chain(first, cells), leaves, min_confidence, workers or all_cores()
    )
    with destination.whole_file(out) as stream:
        rows.write_table(stream, format, matching.header_of(table, format), matched)
    skipped.fail()
