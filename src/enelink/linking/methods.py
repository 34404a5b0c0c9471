"""Each linking method, from passages to their mentions."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from enelink.corpus.documents import Candidate, Mention
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES, known_leaves
from enelink.kb.catalogue import Catalogue
from enelink.kb.names import NO_ARTICLE, WHOLE
from enelink.linking import baselines, dictionary
from enelink.linking.candidates.sources import ROW
from enelink.linking.groups import leaf_mask
from enelink.linking.linker import Found, Linker
from enelink.linking.mentions import analysis
from enelink.linking.mentions.analysis import Batch
from enelink.linking.mentions.lexicon import longest_matches, small_lexicon
from enelink.linking.mentions.quantities import find_quantities
from enelink.linking.options import Options
from enelink.linking.own import OwnEntity
from enelink.linking.ranking import ranker
from enelink.text.codes import Array
from enelink.text.kernels import kernel
from enelink.text.keys import name_key

_ANYTHING = np.ones((1, len(CLASSES)), np.bool_)
_BY_SCRIPT = np.zeros(0, np.bool_)
_PADDING = ' \u3000\r\n「」『』“”"の'
_NIL: Any = (None, None, None, None)

# A mention before it has its text: start, end, type, then the rest of `Mention`'s fields.
Answer = tuple[Any, ...]


class Passage(NamedTuple):
    """A piece of a document that starts at `offset`. `given` are its spans in text order, if it has them."""

    text: str
    offset: int
    given: Sequence[Mention] = ()


@lru_cache(maxsize=1024)
def _hint(label: str | None) -> Array | None:
    """The leaves that a given mention's type allows. A label that is no type says nothing."""
    return leaf_mask(leaves) if label and (leaves := known_leaves(label)) else None


@kernel()
def _keep_longest(offsets: Array, characters: int) -> Array:
    """Which spans stay when the longer of two that overlap wins, and on a tie the earlier in the list."""
    taken, kept = np.zeros(characters, np.bool_), np.zeros(len(offsets), np.bool_)
    for span in np.argsort(offsets[:, 0] - offsets[:, 1], kind="mergesort"):
        if not taken[offsets[span, 0] : offsets[span, 1]].any():
            taken[offsets[span, 0] : offsets[span, 1]] = kept[span] = True
    return kept


class Methods:
    """Links passages with one knowledge base and a user's own entities."""

    def __init__(self, linker: Linker, catalogue: Catalogue, own: Sequence[OwnEntity]) -> None:
        self._linker, self._catalogue = linker, catalogue
        self._identify = lru_cache(maxsize=1 << 16)(
            lambda row: _NIL if row == NO_ARTICLE else catalogue.identify(row)
        )
        self._own = {name_key(name): entity for entity in own for name in (entity.name, *entity.aliases)}
        names = [name for entity in own for name in (entity.name, *entity.aliases)]
        self._own_lexicon = small_lexicon(names, linker.folding)[0] if own else None

    def link(self, passages: Sequence[Passage], options: Options) -> list[list[Mention]]:
        """The mentions of each passage, in text order, with offsets into its document."""
        batch = analysis.join([passage.text for passage in passages])
        answers = (
            self._link_given(batch, passages, options) if options.given else self._link_raw(batch, options)
        )
        linked: list[list[Mention]] = []
        at, text, new = 0, batch.text, tuple.__new__
        answers.append((len(text),))
        for passage, start, following in zip(passages, batch.starts, batch.starts[1:], strict=False):
            mentions, shift = [], passage.offset - start
            while (answer := answers[at])[0] < following:
                low, high = answer[:2]
                mentions.append(new(Mention, (low + shift, high + shift, text[low:high], *answer[2:])))
                at += 1
            linked.append(mentions)
        return linked

    def _fixed(
        self, start: int, end: int, type_: str, options: Options, own: OwnEntity | None = None
    ) -> Answer:
        """The answer for a span that a rule or the user has settled."""
        title, id_ = (own.name, own.id) if own else (None, None)
        return (start, end, type_, title, None, None, None, 1.0, () if options.candidates else None, id_)

    def _link_raw(self, batch: Batch, options: Options) -> list[Answer]:
        linker, text, settled = self._linker, batch.text, []
        if options.method == "dictionary":
            offsets, positions = dictionary.find_names(linker, batch)
            bounds = _BY_SCRIPT
        else:
            found = linker.recognise(batch)
            offsets, bounds = found.offsets, found.bounds
            quantities = find_quantities(text) if linker.language.has_data else []
            settled = [self._fixed(start, end, type_, options) for start, end, type_ in quantities]
        if self._own_lexicon:
            cuts = np.isin(np.arange(len(text) + 1), bounds) if len(bounds) else _BY_SCRIPT
            matches = longest_matches(self._own_lexicon, linker.folding, batch.codes, 0, cuts)[:, :2].tolist()
            owned = [(start, end, self._own[name_key(text[start:end])]) for start, end in matches]
            settled[:0] = [self._fixed(start, end, own.type, options, own) for start, end, own in owned]
        kept: Array | slice = slice(None)
        if settled:
            all_kept = _keep_longest(np.concatenate([[answer[:2] for answer in settled], offsets]), len(text))
            settled, kept = (
                [a for a, stays in zip(settled, all_kept.tolist(), strict=False) if stays],
                all_kept[len(settled) :],
            )
        if options.method == "dictionary":
            answers = self._by_prior(offsets[kept], positions[kept], options)
        else:
            answers = self._by_model(batch, found.only(kept), [0] * len(offsets[kept]), _ANYTHING, options)
        return sorted(answers + settled) if settled else answers

    def _link_given(self, batch: Batch, passages: Sequence[Passage], options: Options) -> list[Answer]:
        given = [
            (start - p.offset, mention)
            for p, start in zip(passages, batch.starts, strict=False)
            for mention in p.given
        ]
        spans = [(mention.start + shift, mention.end + shift) for shift, mention in given]
        if not spans:
            return []
        labels = [mention.type if _hint(mention.type) is not None else None for _, mention in given]
        places = {label: place for place, label in enumerate(dict.fromkeys([None, *labels]))}
        masks = np.concatenate([_ANYTHING, *(_hint(label)[None] for label in places if label)])  # type: ignore[index]
        hints = [places[label] for label in labels]
        names = [self._name_in(batch.text, *span) for span in spans] if options.method == "default" else spans
        found = self._linker.read(batch, np.array(names, np.int64))
        answers = self._by_model(batch, found, hints, masks, options)
        answers = [span + answer[2:] for span, answer in zip(spans, answers, strict=True)]
        quantities = {(start, end): type_ for start, end, type_ in find_quantities(batch.text)}
        for at, (span, mask) in enumerate(zip(spans, masks[hints], strict=True)):
            quantity = quantities.get(span)
            if own := self._own and self._own.get(name_key(batch.text[span[0] : span[1]])):
                answers[at] = self._fixed(*span, own.type, options, own)
            elif quantity and mask[CLASS_INDEX[quantity]] and answers[at][3] != batch.text[slice(*span)]:
                answers[at] = self._fixed(*span, quantity, options)
        return answers

    def _name_in(self, text: str, start: int, end: int) -> tuple[int, int]:
        """A given span without the quotes or particle that came with it, unless they belong to a name."""
        span = text[start:end]
        name = span.strip(_PADDING)
        if name == span or not name or self._catalogue.rows_named(span, WHOLE):
            return start, end
        return start + span.index(name), start + span.index(name) + len(name)

    def _runners_up(self, scored: Sequence[tuple[int, float]], options: Options) -> tuple[Candidate, ...]:
        types = self._linker.articles.types
        best = sorted((pair for pair in scored if pair[0] != NO_ARTICLE), key=lambda pair: -pair[1])
        return tuple(
            Candidate(
                self._identify(row)[0], CLASSES[types[row, 0]], self._identify(row)[1], round(chance, 3)
            )
            for row, chance in best[: options.candidates]
        )

    def _answers(
        self,
        offsets: Array,
        leaves: Array,
        rows: Array,
        confidence: Array,
        scored: Sequence[Sequence[tuple[int, float]]],
        options: Options,
    ) -> list[Answer]:
        others = (
            [self._runners_up(own, options) for own in scored] if options.candidates else [None] * len(rows)
        )
        identify = self._identify
        columns = offsets.tolist(), leaves.tolist(), rows.tolist(), confidence.round(3).tolist(), others
        return [
            (start, end, CLASSES[leaf], *identify(row), chance, candidates, None)
            for (start, end), leaf, row, chance, candidates in zip(*columns, strict=True)
        ]

    def _by_prior(self, offsets: Array, positions: Array, options: Options) -> list[Answer]:
        leaves, rows, priors = dictionary.likeliest(
            self._linker.names, self._linker.lexicon, self._linker.articles.types, positions
        )
        scored = (
            [baselines.candidates(self._linker.arrays, "names", at) for at in positions.tolist()]
            if options.candidates
            else []
        )
        return self._answers(offsets, leaves, rows, priors, scored, options)

    def _by_model(
        self, batch: Batch, found: Found, hints: list[int], masks: Array, options: Options
    ) -> list[Answer]:
        if not hints:
            return []
        linker = self._linker
        ranking = linker.rank(batch, found, hints, masks)
        scored: list[Sequence[tuple[int, float]]] = []
        if options.method == "default":
            chances = ranker.probabilities(ranking.features, ranking.firsts, linker.ranker)
            rows, confidence = ranker.likeliest(ranking.tables, ranking.firsts, chances)
            if options.candidates:
                parts = zip(
                    ranking.tables[:, :, ROW].tolist(), np.split(chances, ranking.firsts[1:-1]), strict=True
                )
                scored = [list(zip(own, part.tolist(), strict=False)) for own, part in parts]
        else:
            for (start, end), hint in zip(found.offsets.tolist(), hints, strict=True):
                scored.append(
                    baselines.score(linker.arrays, options.method, batch.text[start:end], masks[hint])
                )
            rows = np.array([own[0][0] if own else NO_ARTICLE for own in scored], np.int64)
            confidence = np.array([own[0][1] if own else 1.0 for own in scored])
        leaves = ranker.settle_types(
            linker.articles,
            ranking.mentions,
            rows,
            found.leaf_features,
            linker.arrays["recogniser.leaves"],
            ranking.cue_counts,
            linker.cues.weights,
        )
        return self._answers(found.offsets, leaves, rows, confidence, scored, options)
