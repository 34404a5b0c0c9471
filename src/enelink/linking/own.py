"""A user's own entities, which take precedence over the knowledge base's."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from enelink.corpus.files import located
from enelink.corpus.tables import read_table, split_list
from enelink.ene.hierarchy import leaves_of
from enelink.errors import EnelinkError
from enelink.text.keys import MAX_NAME, fold, name_key

_COLUMNS = {
    "name": ("name", "title", "名前", "名称"),
    "type": ("type", "ene", "種類", "タイプ"),
    "aliases": ("aliases", "alias", "別名"),
    "id": ("id",),
}


class OwnEntity(NamedTuple):
    """A row of the user's file."""

    name: str
    type: str
    id: str | None
    aliases: tuple[str, ...]


class OwnIndex:
    """Own entities by their names and aliases, however those are written."""

    def __init__(self, entities: Iterable[OwnEntity]) -> None:
        pairs = [(name, entity) for entity in entities for name in (entity.name, *entity.aliases)]
        self.names = [name for name, _ in pairs]
        self._by_key = {name_key(name): entity for name, entity in pairs}

    def named(self, name: str) -> OwnEntity | None:
        """The entity that has a name."""
        return self._by_key.get(name_key(name)) if self._by_key else None

    def search(self, query: str, limit: int) -> list[OwnEntity]:
        """The entities with a name or alias that starts with `query`, in the order of those names."""
        start = fold(query)
        first = bisect_left(self._folded, (start,))
        found = takewhile(lambda pair: pair[0].startswith(start), self._folded[first : first + 10 * limit])
        return list(dict.fromkeys(self._by_key[key] for _, key in found))[:limit] if start else []

    @cached_property
    def _folded(self) -> list[tuple[str, int]]:
        return sorted((fold(name), name_key(name)) for name in self.names)


def read_own_entities(path: Path, encoding: str = "utf-8") -> list[OwnEntity]:
    """The entities of a table with the columns name, type, aliases and id."""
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
        aliases = tuple(split_list(row["aliases"]))
        entity = OwnEntity(row["name"], leaves[0], row["id"] or None, aliases)
        for name in (entity.name, *aliases):
            if not name_key(name) or len(name) > MAX_NAME:
                raise located(
                    path, line, f"a name has from 1 to {MAX_NAME} characters, and {name[:90]!r} has not"
                )
            if lines.setdefault(name_key(name), line) != line:
                raise located(
                    path, line, f"{name!r} already names the entity of line {lines[name_key(name)]}"
                )
        entities.append(entity)
    if not entities:
        raise EnelinkError(f"{path}: the file has no entities")
    return entities
