"""Who and what is in a linked corpus: the commonest entities of each type, and the commonest pairs."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

from enelink import data
from enelink.corpus.annotated import is_linked
from enelink.corpus.documents import Document, Mention
from enelink.ene.hierarchy import NEVER_LINKED, at_level, known_leaves, leaves_under
from enelink.errors import EnelinkError
from enelink.text.keys import MAX_NAME, fold

_PAIRED = 1000  # Pairs are counted among so many entities: those in the most documents.
_SHORTEST = 2  # Characters of a short form.
_TITLES = frozenset(leaves_under("Title"))  # 社長 stands beside everyone.

DocumentId = str | int


@dataclass(frozen=True, slots=True)
class EntityCount:
    """An article or one of your own entities, with its row's `id`; or a NIL name, whose `title` is None."""

    name: str
    type: str
    title: str | None
    id: str | None
    mentions: int
    documents: list[DocumentId]


@dataclass(frozen=True, slots=True)
class Pair:
    """Two entities by name, and how many documents have both."""

    first: str
    second: str
    documents: int


class Commonest(NamedTuple):
    """`entities` go type by type, from the type and the entity that are in the most documents."""

    entities: list[EntityCount]
    pairs: list[Pair]


@dataclass(slots=True)
class _Tally:
    title: str | None
    id: str | None
    ids: tuple[str, ...] = ()  # The first two that an article's mentions have.
    names: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)
    documents: "array[int]" = field(default_factory=lambda: array("i"))

    @property
    def name(self) -> str:
        return self.title or self.names.most_common(1)[0][0]

    @property
    def type(self) -> str:
        return self.types.most_common(1)[0][0]


@cache
def _legal_forms() -> re.Pattern[str]:
    """株式会社, (株) and the like: the words that the table of spellings drops."""
    words = [fold(spelling) for spelling, instead in data.rows("ja/linking/spellings.tsv") if not instead]
    return re.compile(
        "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True) if len(word) > 2)
    )


@lru_cache(maxsize=1 << 14)
def _core(name: str) -> str:
    return _legal_forms().sub("", fold(name)) or name


@lru_cache(maxsize=1024)
def _broad_type(label: str | None) -> str:
    leaves = known_leaves(label or "")
    return at_level(leaves[0], 2) if leaves else label or ""


def _inside_a_word(short: str, long: str) -> bool:
    """Whether a name in Latin letters is only a piece of a word of a longer one, as OS is of ROS."""
    return short.isascii() and not re.search(rf"(?<![a-z]){re.escape(short)}(?![a-z])", long, re.IGNORECASE)


def _long_forms(text: str, nils: list[Mention]) -> dict[tuple[str, str], Mention]:
    """For each NIL name of a document, by its broad type and core, the mention of its longest form.

    A short form is the start or end of just one longer name, or follows one in brackets. Except for a
    person, the longer must come first: ホゲ販売 after ホゲ is another company.
    """
    first: dict[tuple[str, str], Mention] = {}
    for mention in sorted(nils, key=lambda mention: mention.start):
        first.setdefault((_broad_type(mention.type), _core(mention.text)), mention)
    longer: defaultdict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
    ending_at = {mention.end: key for key, mention in first.items()}
    for key, mention in first.items():
        broad, core = key
        for length in range(_SHORTEST, min(len(core), MAX_NAME)):
            for short in ((broad, core[:length]), (broad, core[-length:])):
                in_order = short in first and (broad == "Person" or first[short].start > mention.start)
                if in_order and not _inside_a_word(first[short].text, mention.text):
                    longer[short].add(key)
        before = ending_at.get(mention.start - 1)
        bracketed = text[mention.start - 1 : mention.start] + text[mention.end : mention.end + 1] in (
            "()",
            "（）",
        )
        is_initials = (
            core.isascii() and before and before[0] == broad and len(mention.text) < len(first[before].text)
        )
        if bracketed and before and is_initials and len(core) < len(before[1]):
            longer[key] = {before}
    longest: dict[tuple[str, str], tuple[str, str]] = {}
    for key in sorted(first, key=lambda key: -len(key[1])):
        ends = {longest[other] for other in longer.get(key, ())}
        longest[key] = ends.pop() if len(ends) == 1 else key
    return {key: first[end] for key, end in longest.items()}


class EntityCounter:
    """Takes documents one at a time. It keeps their ids, and no text."""

    def __init__(self) -> None:
        self._ids: list[DocumentId] = []
        self._tallies: dict[tuple[object, ...], _Tally] = {}
        self._spans_have_ids = False

    def add(self, id_: DocumentId | None, text: str, mentions: Sequence[Mention]) -> None:
        """Count a document's names. One with no id goes by its position, from 1."""
        position = len(self._ids)
        self._ids.append(position + 1 if id_ is None else id_)
        # Only the linker's answer for an own entity has an id that stands for the entity, not for the span.
        if any(m.id and not (m.title and m.confidence) for m in mentions):
            self._spans_have_ids = True
        names = [mention for mention in mentions if mention.type not in NEVER_LINKED]
        long_forms = _long_forms(text, [mention for mention in names if not is_linked(mention)])
        for mention in names:
            own_id = mention.id if mention.title and mention.confidence and not mention.url else None
            key: tuple[object, ...] = (mention.title or mention.page_id or mention.qid, own_id)
            if not is_linked(mention):
                broad = _broad_type(mention.type)
                mention = long_forms[broad, _core(mention.text)]
                key = (None, broad, _core(mention.text))
            if (tally := self._tallies.get(key)) is None:
                tally = self._tallies[key] = _Tally(mention.title, own_id)
            if mention.id and len(tally.ids) < 2 and mention.id not in tally.ids:
                tally.ids += (mention.id,)
            tally.names[mention.text] += 1
            tally.types[mention.type or "(none)"] += 1
            if not tally.documents or tally.documents[-1] != position:
                tally.documents.append(position)

    def _own_id(self, tally: _Tally) -> str | None:
        """An article has an id if just one of the user's rows stands for it."""
        return tally.id or (tally.ids[0] if len(tally.ids) == 1 and not self._spans_have_ids else None)

    def _pairs(self, ranked: list[_Tally], top: int) -> list[Pair]:
        paired = [tally for tally in ranked if tally.type not in _TITLES][:_PAIRED]
        if len(paired) < 2:
            return []
        import numpy as np
        from scipy import sparse

        columns = np.concatenate([tally.documents for tally in paired])
        starts = np.cumsum([0, *(len(tally.documents) for tally in paired)])
        occurs = sparse.csr_array((np.ones(len(columns), np.int32), columns, starts))
        both = sparse.triu(occurs @ occurs.T, 1, format="coo")
        best = np.lexsort((both.col, both.row, -both.data))[:top]
        return [Pair(paired[both.row[at]].name, paired[both.col[at]].name, int(both.data[at])) for at in best]

    def commonest(self, top: int) -> Commonest:
        """The `top` entities of each type, and the `top` pairs."""
        if top < 0:
            raise EnelinkError("top cannot be negative")
        ranked = sorted(self._tallies.values(), key=lambda t: (-len(t.documents), -t.types.total(), t.name))
        by_type: defaultdict[str, list[EntityCount]] = defaultdict(list)
        for tally in ranked:
            if len(listed := by_type[tally.type]) < top:
                ids = [self._ids[position] for position in tally.documents]
                listed.append(
                    EntityCount(
                        tally.name, tally.type, tally.title, self._own_id(tally), tally.types.total(), ids
                    )
                )
        return Commonest(
            [entity for listed in by_type.values() for entity in listed], self._pairs(ranked, top)
        )


def count_entities(documents: Iterable[Document], top: int = 10) -> Commonest:
    """The commonest entities of each type in a stream of linked documents, and the commonest pairs."""
    counter = EntityCounter()
    for document in documents:
        counter.add(document.id, document.text, document.mentions)
    return counter.commonest(top)
