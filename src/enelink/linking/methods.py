"""Each linking method, from passages to their mentions."""

from collections.abc import Sequence

import numpy as np

from enelink.corpus.documents import Mention
from enelink.ene.hierarchy import CLASS_INDEX, IGNORED
from enelink.kb.catalogue import Catalogue
from enelink.linking import baselines, dictionary
from enelink.linking.answers import TYPE, Answer, AnswerWriter, Passage, by_passage, settled
from enelink.linking.cleaned import as_read, as_written
from enelink.linking.confidence import as_a_whole
from enelink.linking.groups import UNLINKED
from enelink.linking.linker import Linker
from enelink.linking.mentions import analysis
from enelink.linking.mentions.analysis import Batch
from enelink.linking.mentions.given import Hints, hints_of, no_hints, trimmed
from enelink.linking.mentions.overlaps import keep_longest, without_swallowers
from enelink.linking.mentions.quantities import find_quantities
from enelink.linking.mentions.quantity_tables import Quantity
from enelink.linking.mentions.recogniser import Recognised
from enelink.linking.options import Options
from enelink.linking.own.index import OwnIndex
from enelink.linking.own.matching import OwnMatcher
from enelink.linking.values.passages import values_of
from enelink.text.arrays import Ints, Mask


def _without_overlaps(batch: Batch, fixed: list[Answer], offsets: Ints) -> tuple[list[Answer], Mask | slice]:
    """The settled answers that stay, and which of the spans `offsets` do."""
    if not fixed:
        return fixed, slice(None)
    kept = keep_longest(np.concatenate([[answer[:2] for answer in fixed], offsets]), len(batch.text))
    return [answer for answer, stays in zip(fixed, kept.tolist(), strict=False) if stays], kept[len(fixed) :]


def _valued(
    batch: Batch, passages: Sequence[Passage], quantities: list[Quantity], options: Options
) -> list[Answer]:
    """The answers for times and amounts."""
    values = values_of(batch.text, quantities, batch.starts, [passage.written for passage in passages])
    return [
        settled(*quantity[:3], options, value=value)
        for quantity, value in zip(quantities, values, strict=True)
    ]


class Methods:
    """Links passages with one knowledge base and a user's own entities."""

    def __init__(self, linker: Linker, catalogue: Catalogue, own: OwnIndex) -> None:
        self._linker, self._catalogue = linker, catalogue
        self._writer = AnswerWriter(catalogue)
        self._own = OwnMatcher(own, linker, catalogue) if own else None

    def link(self, passages: Sequence[Passage], options: Options) -> list[list[Mention]]:
        """The mentions of each passage, in text order, with offsets into its document."""
        read = [as_read(passage) for passage in passages]
        linked = self._link_cleaned([passage for passage, _ in read], options)
        return [
            as_written(passage, cleaned, mentions) if cleaned else mentions
            for passage, (_, cleaned), mentions in zip(passages, read, linked, strict=True)
        ]

    def _link_cleaned(self, passages: Sequence[Passage], options: Options) -> list[list[Mention]]:
        batch = analysis.join([passage.text for passage in passages])
        if options.given:
            answers = self._link_given(batch, passages, options)
        elif options.method == "dictionary":
            answers = self._link_by_dictionary(batch, options)
        else:
            answers = self._link_raw(batch, passages, options)
        return by_passage(batch, passages, answers)

    def _link_by_dictionary(self, batch: Batch, options: Options) -> list[Answer]:
        offsets, positions = dictionary.find_names(self._linker, batch)
        own = self._own.find(batch, None, (), options) if self._own else []
        fixed, kept = _without_overlaps(batch, own, offsets)
        decisions = dictionary.decide(self._linker, offsets[kept], positions[kept], options)
        return self._merged(batch, self._writer.answers(decisions, options), fixed)

    def _merged(self, batch: Batch, linked: list[Answer], fixed: list[Answer]) -> list[Answer]:
        """The linker's answers and the settled ones, in text order. `Ignored` ones only kept others out."""
        if self._own:
            linked = self._own.with_ids(batch, linked)
            fixed = [answer for answer in fixed if answer[TYPE] != IGNORED]
        return sorted(linked + fixed) if fixed else linked

    def _link_raw(self, batch: Batch, passages: Sequence[Passage], options: Options) -> list[Answer]:
        found = self._linker.find(batch)
        quantities = find_quantities(batch.text) if self._linker.language.has_data else []
        found = without_swallowers(found, quantities, batch.text, self._linker.lexicon)
        fixed = self._own.find(batch, found, quantities, options) if self._own else []
        fixed += _valued(batch, passages, quantities, options)
        fixed, kept = _without_overlaps(batch, fixed, found.offsets)
        found = found.only(kept)
        answers = self._link_spans(batch, found, no_hints(len(found.offsets)), options)
        return self._merged(batch, answers, fixed)

    def _link_given(self, batch: Batch, passages: Sequence[Passage], options: Options) -> list[Answer]:
        spans = [
            (mention.start + start - passage.offset, mention.end + start - passage.offset)
            for passage, start in zip(passages, batch.starts, strict=False)
            for mention in passage.given
        ]
        if not spans:
            return []
        text, hints = (
            batch.text,
            hints_of([mention.type for passage in passages for mention in passage.given]),
        )
        names = [trimmed(self._catalogue, text, *s) for s in spans] if options.method == "default" else spans
        found = self._linker.recogniser.classify(batch, np.array(names, np.int64))
        answers = self._link_spans(batch, found, hints, options)
        if names != spans:
            answers = [span + answer[2:] for span, answer in zip(spans, answers, strict=True)]
        answers = self._own.with_ids(batch, answers) if self._own else answers
        # Where every span is said to be a name, as in a column of companies, none can be a time or a number.
        numbers = find_quantities(text) if (hints.masks[np.unique(hints.rows)] & UNLINKED).any() else []
        quantities = {answer[:2]: answer for answer in _valued(batch, passages, numbers, options)}
        for at, span in enumerate(spans):
            if self._own or span in quantities:
                allowed, quantity = hints.masks[hints.rows[at]], quantities.get(span)
                if own := self._own and self._own.given(batch, *names[at], allowed, options):
                    answers[at] = (*span, *own[2:])
                elif quantity and allowed[CLASS_INDEX[quantity[2]]] and answers[at][3] != text[slice(*span)]:
                    answers[at] = quantity
        return answers

    def _link_spans(self, batch: Batch, found: Recognised, hints: Hints, options: Options) -> list[Answer]:
        if not len(found.offsets):
            return []
        if options.method == "default":
            decisions = self._linker.decide(batch, found, hints, options)
        else:
            decisions = baselines.decide(self._linker, batch, found, hints, options.method)
        return self._writer.answers(decisions if hints.given else as_a_whole(decisions, found), options)
