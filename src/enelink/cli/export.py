"""`enelink export`."""

from typing import Annotated

import typer

from enelink.classify.threshold import DEFAULT_THRESHOLD
from enelink.cli.options import KbOption, OutOption

_FORMAT_HELP = (
    "tsv, csv, jsonl, parquet, shinra, shinra2022, sudachi, mecab, spacy, synonyms, brat or skos. "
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
    from enelink import exports
    from enelink.api import load

    base = load(kb)
    count = exports.export(
        base, out or "-", format=format, threshold=threshold, all_classes=all_classes, types=types
    )
    typer.echo(f"Entries written: {count:,}. {exports.attribution(base)}", err=True)
