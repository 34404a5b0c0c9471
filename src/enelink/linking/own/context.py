"""Which of the rows that share a name a mention means, by the words near it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from enelink.corpus.tables import split_list
from enelink.ene.hierarchy import IGNORED
from enelink.linking.own.index import OwnEntity
from enelink.text.arrays import Mask
from enelink.text.cleaning import clean

# Width and letter case, one character for one, so that offsets hold.
_NARROW_LOWER = {code + shift: chr(code).lower() for code in range(0x21, 0x7F) for shift in (0, 0xFEE0)}
_BETWEEN_WORDS = re.compile(r"(?<![A-Za-z])\s+|\s+(?![A-Za-z])")
_SENTENCE_END = re.compile("[。！？\n]")


class Surroundings(NamedTuple):
    """A mention at `start:end`, with its context `low:high`. `cuts`, unless empty, marks words' bounds."""

    text: str
    cuts: Mask
    low: int
    start: int
    end: int
    high: int


@lru_cache(maxsize=1 << 14)
def _words(cell: str) -> list[str]:
    items = split_list(unicodedata.normalize("NFKC", cell))
    words = (
        clean(word).text.translate(_NARROW_LOWER) for item in items for word in _BETWEEN_WORDS.split(item)
    )
    return [word for word in words if word]


def _distance(entity: OwnEntity, near: str, place: Surroundings) -> tuple[bool, float] | None:
    """Whether a row's nearest word is in another sentence, and how far it is. A word before wins a tie."""
    text, cuts, low, start, end, _ = place
    distances = []
    for word in _words(entity.context):
        at = -1
        while (at := near.find(word, at + 1)) >= 0:
            first, last = low + at, low + at + len(word)
            whole = not len(cuts) or (
                cuts[first] and (cuts[last] or not word.isascii())
            )  # 京都 is not in 東京都.
            if whole and (last <= start or first >= end):
                gap = (last, start) if last <= start else (end, first)
                distances.append(
                    (bool(_SENTENCE_END.search(text, *gap)), gap[1] - gap[0] + (first >= end) / 2)
                )
    return min(distances, default=None)


def in_context(entities: Sequence[OwnEntity], place: Surroundings) -> Sequence[OwnEntity]:
    """The rows that have a word of theirs near, or else those that ask for none."""
    asking = [entity for entity in entities if entity.context]
    if not asking:
        return entities
    text, _, low, start, end, high = place
    near = text[low:high].translate(_NARROW_LOWER)
    met = {entity: distance for entity in asking if (distance := _distance(entity, near, place))}
    if not met:
        return [entity for entity in entities if not entity.context]
    nearest = min(met.values())
    # In 大阪の青葉商事と福岡の青葉商事 each has its own word. With one mention, both words are its.
    if text.count(text[start:end], low, high) > 1 and nearest[1] < 2:
        return [entity for entity in met if met[entity] == nearest]
    return [entity for entity in met if met[entity][0] == nearest[0]]


def as_one(entities: Sequence[OwnEntity]) -> OwnEntity | None:
    """The entity that some rows describe together, or None if they are different ones. `Ignored` wins."""
    if len(entities) == 1:
        return entities[0]
    if ignored := [entity for entity in entities if entity.type == IGNORED]:
        return ignored[0]
    ids, articles = {e.id for e in entities}, {e.article for e in entities}
    if not entities or len(ids - {None}) > 1 or len(articles - {None}) > 1:
        return None
    same = None not in ids or None not in articles or len({entity[:2] for entity in entities}) == 1
    # Or else a correction gives the article of a row that has only an id.
    if not (same or all(entity.id or entity.article for entity in entities)):
        return None
    first = max(entities, key=lambda entity: bool(entity.id))
    return first._replace(article=next(iter(articles - {None}), None))
