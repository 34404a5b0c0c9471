"""The default method, on batches of passages: from text or given spans to ranked candidates."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from enelink.kb.names import Lexicon, Names
from enelink.kb.store import Arrays, group
from enelink.linking.candidates import antecedents, topics
from enelink.linking.candidates import sources as candidates
from enelink.linking.candidates.sources import Mentions
from enelink.linking.candidates.variants import MAX_VARIANTS, mention_variants
from enelink.linking.mentions import analysis, recogniser, spans
from enelink.linking.mentions.analysis import Batch
from enelink.linking.mentions.quantities import years_in
from enelink.linking.ranking import context, features
from enelink.linking.ranking.context import Articles
from enelink.linking.ranking.cues import Cues, count_cues, load_cues, sentence_bounds
from enelink.linking.ranking.ranker import RankerWeights
from enelink.text.codes import Array, frozen
from enelink.text.language import Language, language

_NO_CUTS = np.zeros(0, np.int64)


class Found(NamedTuple):
    """Mentions in text order, as `recogniser.recognise` describes them, and the bounds of the tokens."""

    offsets: Array
    uses: Array
    leaf_features: Array
    bounds: Array
    given: bool = False

    def only(self, kept: Array | slice) -> "Found":
        """Some of the mentions."""
        return Found(self.offsets[kept], self.uses[kept], self.leaf_features[kept], self.bounds)


class Ranking(NamedTuple):
    """Mention `m` has the rows of `features` from `firsts[m]` on, one for each row of `tables[m]`."""

    mentions: Mentions
    tables: Array
    firsts: Array
    features: Array
    cue_counts: Array


class Withholding(Protocol):
    """What training keeps from the ranker. Both take and return tables of candidates."""

    def discount(self, tables: Array) -> Array:
        """Take out the links of the mention's own page."""

    def hide(self, tables: Array) -> Array:
        """Take out that page, some other articles, and the candidates left without evidence."""


def lexicon_of(arrays: Arrays) -> Lexicon:
    """The names that a knowledge base finds in text."""
    return Lexicon(arrays["names.buckets"], arrays["names.keys"], **group(arrays, "lexicon"))


class Linker:
    """A knowledge base's arrays, in the shapes that the kernels take."""

    def __init__(self, arrays: Arrays, language_code: str) -> None:
        self.arrays = arrays
        self.language_code = language_code
        self.folding = arrays["text.folding"]
        self.names = Names(**group(arrays, "names"))
        self.lexicon = lexicon_of(arrays)
        self.articles = Articles(
            types=arrays["pages.types"],
            confidence=arrays["pages.confidence"],
            inlinks=arrays["pages.inlinks"],
            title_starts=arrays["titles.starts"],
            titles=arrays["titles.utf8"],
            **group(arrays, "context"),
        )

    @cached_property
    def language(self) -> Language:
        """The analyser, which the baselines never need to load."""
        return language(self.language_code)

    @cached_property
    def cues(self) -> Cues:
        """The cue words."""
        return load_cues(self.folding)

    @cached_property
    def ranker(self) -> RankerWeights:
        """The ranker's weights, which are stored last."""
        return RankerWeights(**group(self.arrays, "ranker"))

    def recognise(self, batch: Batch) -> Found:
        """The names in raw text."""
        tokens = analysis.tokenize(batch, self.language, self.folding, _NO_CUTS)
        weights = self.arrays["recogniser.spans"]
        return Found(
            *recogniser.recognise(weights, self.lexicon, self.folding, batch.codes, tokens), tokens.bounds
        )

    def read(self, batch: Batch, offsets: Array) -> Found:
        """What the recogniser makes of spans that are given, as rows of start and end in text order."""
        tokens = analysis.tokenize(batch, self.language, self.folding, np.unique(offsets))
        given = spans.given_spans(self.lexicon, self.folding, batch.codes, tokens.bounds, offsets)
        described = spans.describe(self.lexicon, batch.codes, tokens, given)
        offsets, uses, leaf_features = recogniser.read_given(
            self.arrays["recogniser.spans"], given, described, tokens.bounds
        )
        uses[:, -1] = 1  # A given span may as well be a common noun.
        return Found(offsets, uses, leaf_features, tokens.bounds, given=True)

    def rank(
        self,
        batch: Batch,
        found: Found,
        hints: Sequence[int] | Array,
        hint_masks: Array,
        withholding: Withholding | None = None,
    ) -> Ranking:
        """The candidates of each mention, with their features."""
        text, codes, folding = batch.text, batch.codes, self.folding
        starts = np.array(batch.starts)
        years = np.array(years_in(text), np.int64).reshape(-1, 2)
        passages = found.offsets[:, 0].searchsorted(starts)
        places, masks = np.asarray(hints, np.int64), frozen(hint_masks)
        mentions = Mentions(found.offsets, passages, found.uses, places, masks, years, found.given)
        keys = [mention_variants(text[start:end]) for start, end in found.offsets.tolist()]
        variants = np.array(keys, np.int64).reshape(-1, 2 * MAX_VARIANTS)
        tables = candidates.gather(self.names, folding, codes, found.offsets, variants)
        if len(text) >= topics.SHORTEST:
            topics.add_of_topic(tables, self.names, self.lexicon, folding, codes, starts, mentions)
        if withholding:
            tables = withholding.hide(withholding.discount(tables))
        candidates.widen(tables, self.names, folding, codes, found.bounds, found.offsets, variants)
        if withholding:
            tables = withholding.hide(tables)
        guesses = antecedents.follow_antecedents(tables, mentions, codes, found.bounds, self.articles.inlinks)
        if len(years):
            candidates.add_editions(tables, mentions, starts, self.names, self.arrays["pages.series_key"])
        sentences = sentence_bounds(codes)
        firsts, fits = context.fits(
            self.articles, folding, codes, starts, sentences, mentions, tables, guesses
        )
        cues = count_cues(self.cues, folding, codes, sentences, found.offsets)
        described = features.describe(
            self.articles, folding, codes, mentions, tables, firsts, fits, cues, self.cues.weights
        )
        return Ranking(mentions, tables, firsts, described, cues)
