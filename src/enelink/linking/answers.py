"""From what the methods decide, as arrays, to the mentions that users get."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

from enelink.corpus.documents import Candidate, Mention
from enelink.ene.hierarchy import CLASSES
from enelink.kb.catalogue import Catalogue
from enelink.kb.names import NO_ARTICLE
from enelink.linking.mentions.analysis import Batch
from enelink.linking.options import Options
from enelink.linking.values.amounts import NO_VALUE, Value
from enelink.text.arrays import Doubles, Ints

_NIL: Any = (None, None, None, None)

# A mention before it has its text: start, end, type, then the rest of `Mention`'s fields up to `extra`.
Answer = tuple[Any, ...]
TYPE, TITLE, ID = (Mention._fields.index(name) - 1 for name in ("type", "title", "id"))
Scored = Sequence[tuple[int, float]]  # A mention's candidate rows with their probabilities.


class Passage(NamedTuple):
    """A piece of a document that starts at `offset`. `given` are its spans in text order, if it has them."""

    text: str
    offset: int
    given: Sequence[Mention] = ()
    written: date | None = None


class Decisions(NamedTuple):
    """What a method makes of some spans. `scored` is empty unless candidates were asked for."""

    offsets: Ints
    leaves: Ints
    rows: Ints
    confidence: Doubles
    scored: Sequence[Scored]


def settled(
    start: int,
    end: int,
    type_: str,
    options: Options,
    *,
    link: tuple[Any, ...] = _NIL,
    id_: str | None = None,
    value: Value = NO_VALUE,
) -> Answer:
    """The answer for a span that a rule or the user has decided. `link` is a title, its ids and its URL."""
    return (start, end, type_, *link, 1.0, () if options.candidates else None, id_, *value)


class AnswerWriter:
    """Gives decisions their titles and ids."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._types = catalogue.pages["types"]
        self._identify = lru_cache(maxsize=1 << 16)(
            lambda row: _NIL if row == NO_ARTICLE else catalogue.identify(row)
        )

    def _likeliest(self, scored: Scored, limit: int) -> tuple[Candidate, ...]:
        best = sorted((pair for pair in scored if pair[0] != NO_ARTICLE), key=lambda pair: -pair[1])
        identify = self._identify
        return tuple(
            Candidate(identify(row)[0], CLASSES[self._types[row, 0]], identify(row)[1], round(probability, 3))
            for row, probability in best[:limit]
        )

    def answers(self, decisions: Decisions, options: Options) -> list[Answer]:
        """An answer for each decision."""
        offsets, leaves, rows, confidence, scored = decisions
        limit, identify = options.candidates, self._identify
        others = [self._likeliest(own, limit) for own in scored] if limit else [None] * len(rows)
        columns = offsets.tolist(), leaves.tolist(), rows.tolist(), confidence.round(3).tolist(), others
        return [
            (start, end, CLASSES[leaf], *identify(row), probability, candidates, None, *NO_VALUE)
            for (start, end), leaf, row, probability, candidates in zip(*columns, strict=True)
        ]


def by_passage(batch: Batch, passages: Sequence[Passage], answers: list[Answer]) -> list[list[Mention]]:
    """A batch's answers, which are in text order, as each passage's mentions with its document's offsets."""
    linked: list[list[Mention]] = []
    at, text, new = 0, batch.text, tuple.__new__
    answers = [*answers, (len(text),)]
    for passage, start, following in zip(passages, batch.starts, batch.starts[1:], strict=False):
        mentions, shift = [], passage.offset - start
        while (answer := answers[at])[0] < following:
            low, high = answer[:2]
            mentions.append(new(Mention, (low + shift, high + shift, text[low:high], *answer[2:], None)))
            at += 1
        linked.append(mentions)
    return linked
