"""`enelink export`."""

import sys
from typing import Annotated

import typer

from enelink.classify.threshold import DEFAULT_THRESHOLD
from enelink.cli.options import KbOption, OutOption

_FORMAT_HELP = (
    "tsv, csv, jsonl, parquet, shinra, shinra2022, sudachi, mecab, spacy, brat or skos. "
    "Default: by the suffix of --out, else tsv."
)
_TYPES_HELP = "Only these types, separated by commas. A parent takes in its children."


def export(
    format: Annotated[str | None, typer.Option("--format", help=_FORMAT_HELP)] = None,
    threshold: Annotated[float, typer.Option(help="The least confidence, from 0 to 1.")] = DEFAULT_THRESHOLD,
    all_classes: Annotated[bool, typer.Option("--all-classes", help="Keep Concept and Ignored too.")] = False,
    types: Annotated[list[str] | None, typer.Option(help=_TYPES_HELP)] = None,
    out: OutOption = None,
    kb: KbOption = None,
) -> None:
    """Write the dictionary of typed titles."""
    from enelink import exports, load

    base = load(kb)
    labels = [label.strip() for option in types or () for label in option.split(",") if label.strip()]
    count = exports.export(
        base,
        out or sys.stdout.buffer,
        format=format,
        threshold=threshold,
        all_classes=all_classes,
        types=labels or None,
    )
    sys.stdout.flush()
    typer.echo(f"Entries written: {count:,}. {exports.attribution(base)}", err=True)
