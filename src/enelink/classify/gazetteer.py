"""The starter gazetteer: well-known titles with their types. It is model-labelled."""

from functools import cache
from typing import NamedTuple

from enelink import data
from enelink.wiki.titles import normalize_title


class GazetteerEntry(NamedTuple):
    """A title as a dump has it, its other names, and words that tell it from things of the same name."""

    title: str
    type: str
    aliases: tuple[str, ...]
    context: tuple[str, ...]
    lowercase: bool = False  # Its page shows the title with a small first letter, as the files do: iPhone.


def _entry(shown: str, type_: str, aliases: str, context: str) -> GazetteerEntry:
    title = normalize_title(shown) or shown
    names = tuple(filter(None, aliases.split("|")))
    return GazetteerEntry(title, type_, names, tuple(context.split()), title != shown)


@cache
def shipped() -> list[GazetteerEntry]:
    """Every entry. Within a type, the best known come first."""
    return [
        _entry(*row)
        for file in sorted((data.FOLDER / "ja/gazetteer").glob("*.tsv"))
        for row in data.rows(f"ja/gazetteer/{file.name}")
    ]
