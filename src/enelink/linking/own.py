"""A user's own entities, which take precedence over the knowledge base's."""

import re
from pathlib import Path
from typing import NamedTuple

from enelink.corpus.files import located
from enelink.corpus.tables import read_table
from enelink.ene.hierarchy import leaves_of
from enelink.errors import EnelinkError
from enelink.text.keys import name_key

_COLUMNS = {
    "name": ("name", "title", "名前", "名称"),
    "type": ("type", "ene", "種類", "タイプ"),
    "aliases": ("aliases", "alias", "別名"),
    "id": ("id",),
}
LONGEST_NAME = 80


class OwnEntity(NamedTuple):
    """A row of the user's file."""

    name: str
    type: str
    id: str | None
    aliases: tuple[str, ...]


def read_own_entities(path: Path, encoding: str = "utf-8") -> list[OwnEntity]:
    """The entities of a CSV or TSV file with the columns name, type, aliases (joined by `|`) and id."""
    entities, lines = [], dict[int, int]()
    for line, row in read_table(path, _COLUMNS, ("name", "type"), encoding=encoding):
        try:
            leaves = leaves_of(row["type"])
        except EnelinkError as error:
            raise located(path, line, str(error)) from error
        if len(leaves) > 1:
            raise located(
                path, line, f"{row['type']!r} is not a leaf; choose one such as {', '.join(leaves[:4])}"
            )
        aliases = tuple(filter(None, map(str.strip, re.split("[|｜]", row["aliases"]))))
        entity = OwnEntity(row["name"], leaves[0], row["id"] or None, aliases)
        for name in (entity.name, *aliases):
            if not name_key(name) or len(name) > LONGEST_NAME:
                raise located(
                    path, line, f"a name has from 1 to {LONGEST_NAME} characters, and {name[:90]!r} has not"
                )
            if lines.setdefault(name_key(name), line) != line:
                raise located(
                    path, line, f"{name!r} already names the entity of line {lines[name_key(name)]}"
                )
        entities.append(entity)
    if not entities:
        raise EnelinkError(f"{path}: the file has no entities")
    return entities
