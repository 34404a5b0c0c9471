"""Own entities by their names and by their articles."""

import pickle
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

from enelink.ene.hierarchy import IGNORED
from enelink.linking.own.names import ANY_FORM, form_of, keys_of, old_kanji

_REMEMBERED = 1 << 14


class OwnEntity(NamedTuple):
    """A row of the user's file. `context` is its cell as written."""

    name: str
    type: str
    id: str | None = None
    aliases: tuple[str, ...] = ()
    article: str | None = None
    context: str = ""


class Named(NamedTuple):
    """The rows that a name may mean. `shortened` says that each has it only with a legal form."""

    entities: tuple[OwnEntity, ...]
    key: str
    has_form: bool
    shortened: bool


class OwnIndex:
    """The rows of the user's files."""

    def __init__(self, entities: Sequence[OwnEntity] = ()) -> None:
        self._entities = entities
        self.look_up = lru_cache(_REMEMBERED)(self._look_up)

    def __len__(self) -> int:
        return len(self._entities)

    def __reduce__(self) -> tuple[Callable[[bytes], "OwnIndex"], tuple[bytes]]:
        # It goes to a worker with every batch, so it is packed once here and unpacked once there.
        return _unpacked, (self._packed,)

    @cached_property
    def _packed(self) -> bytes:
        return pickle.dumps(list(map(tuple, self._entities)))

    @cached_property
    def _names(self) -> tuple[list[str], list[OwnEntity]]:
        """Every name and alias, and the row of each."""
        with_aliases = [entity for entity in self._entities if entity.aliases]
        names = [e.name for e in self._entities] + [alias for e in with_aliases for alias in e.aliases]
        return names, [*self._entities, *(e for e in with_aliases for _ in e.aliases)]

    @cached_property
    def _places(self) -> tuple[dict[str, int], list[int]]:
        """Where in `_names` the last name with each key is, and for each name the previous one, or -1."""
        last: dict[str, int] = {}
        previous = []
        for place, key in enumerate(keys_of(self._names[0]) if self else ()):
            previous.append(last.get(key, -1))
            last[key] = place
        last.pop("", None)
        return last, previous

    def keys(self) -> list[str]:
        """The keys of all the names."""
        return list(self._places[0])

    def _with_key(self, key: str) -> list[tuple[OwnEntity, str]]:
        """The rows that have a name with a key, each with that name."""
        (names, entities), (last, previous) = self._names, self._places
        place, found = last.get(key, -1), []
        while place >= 0:
            found.append((entities[place], names[place]))
            place = previous[place]
        return found[::-1]

    @cached_property
    def by_article(self) -> dict[str, list[OwnEntity]]:
        """The rows that give an article an id."""
        rows: dict[str, list[OwnEntity]] = {}
        for entity in self._entities:
            if entity.article and entity.id and entity.type != IGNORED:
                rows.setdefault(entity.article, []).append(entity)
        return rows

    def _look_up(self, name: str) -> Named:
        """The rows with a name. Where it is written with a legal form, those with another are left out."""
        [key], form = keys_of([name]), form_of(name)
        rows, old = self._with_key(key), old_kanji().keys()
        rows = [row for row in rows if old & row[1] == old & name] or rows  # 渡邊 before 渡辺.
        listed = [(entity, form_of(written)) for entity, written in rows]
        # A string that is never a mention says nothing of the same with or without a legal form.
        listed = [(entity, own) for entity, own in listed if entity.type != IGNORED or own.kind == form.kind]
        if form.kind not in ("", ANY_FORM):
            listed = (
                [pair for pair in listed if pair[1] == form]
                or [pair for pair in listed if pair[1].kind == form.kind]
                or [pair for pair in listed if pair[1].kind in ("", ANY_FORM)]
            )
        shortened = not form.kind and all(own.kind for _, own in listed)
        return Named(tuple(dict.fromkeys(entity for entity, _ in listed)), key, bool(form.kind), shortened)

    def named(self, name: str) -> list[OwnEntity]:
        """The entities that have a name."""
        return [entity for entity in self.look_up(name).entities if entity.type != IGNORED] if self else []

    def search(self, query: str, limit: int) -> list[OwnEntity]:
        """The entities with a name or alias that starts with `query`, in the order of those names."""
        if not (self and (start := keys_of([query])[0])):
            return []
        first = bisect_left(self._sorted_keys, start)
        keys = takewhile(lambda key: key.startswith(start), self._sorted_keys[first : first + 10 * limit])
        found = dict.fromkeys(entity for key in keys for entity, _ in self._with_key(key))
        return [entity for entity in found if entity.type != IGNORED][:limit]

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self.keys())


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> OwnIndex:
    return OwnIndex(list(map(OwnEntity._make, pickle.loads(packed))))
