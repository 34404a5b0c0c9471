"""The starter gazetteer: well-known titles with their types. It is model-labelled."""

from functools import cache
from typing import NamedTuple

from enelink import data


class GazetteerEntry(NamedTuple):
    """A title, its other names, and words that tell it from things of the same name."""

    title: str
    type: str
    aliases: tuple[str, ...]
    context: tuple[str, ...]


@cache
def shipped() -> list[GazetteerEntry]:
    """Every entry. Within a type, the best known come first."""
    return [
        GazetteerEntry(title, type_, tuple(filter(None, aliases.split("|"))), tuple(context.split()))
        for file in sorted((data.FOLDER / "ja/gazetteer").glob("*.tsv"))
        for title, type_, aliases, context in data.rows(f"ja/gazetteer/{file.name}")
    ]
