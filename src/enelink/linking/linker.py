"""The default method, on batches of passages: from recognised spans to their articles and types."""

from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from enelink.kb.names import Lexicon, Names
from enelink.kb.store import Arrays, group
from enelink.linking.answers import Decisions, Scored
from enelink.linking.candidates import antecedents, sources, topics
from enelink.linking.candidates.sources import ROW, Mentions
from enelink.linking.candidates.variants import MAX_VARIANTS, mention_variants
from enelink.linking.mentions.analysis import Batch
from enelink.linking.mentions.given import Hints
from enelink.linking.mentions.linear import LinearRecogniser, LinearWeights
from enelink.linking.mentions.network import shipped_network
from enelink.linking.mentions.neural import NeuralRecogniser
from enelink.linking.mentions.quantities import years_in
from enelink.linking.mentions.recogniser import Recognised, Recogniser
from enelink.linking.options import Options
from enelink.linking.ranking import context, features, model
from enelink.linking.ranking.context import Articles
from enelink.linking.ranking.cues import Cues, count_cues, load_cues, sentence_bounds
from enelink.linking.ranking.mention_types import choose_types
from enelink.linking.ranking.model import RankerWeights
from enelink.text.arrays import Floats, Ints
from enelink.text.language import Language, language


class Ranking(NamedTuple):
    """Mention `m` has a row of `features` for each of `candidates[m]`, from `candidate_starts[m]` on."""

    mentions: Mentions
    candidates: Ints
    candidate_starts: Ints
    features: Floats
    cue_counts: Floats


class Withholding(Protocol):
    """What training keeps from the ranker. Both take and return the mentions' candidates."""

    def discount(self, candidates: Ints) -> Ints:
        """Take out the links of the mention's own page."""

    def withhold(self, candidates: Ints) -> Ints:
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
            type_confidence=arrays["pages.confidence"],
            inlinks=arrays["pages.inlinks"],
            title_starts=arrays["titles.starts"],
            titles=arrays["titles.utf8"],
            **group(arrays, "context"),
        )

    @cached_property
    def language(self) -> Language:
        """The analyser. Only the `dictionary` method on raw text does without it."""
        return language(self.language_code)

    @cached_property
    def recogniser(self) -> Recogniser:
        """The knowledge base's own recogniser. Assign another to use that instead."""
        if stored := group(self.arrays, "recogniser"):
            return self.with_layer(LinearWeights(**stored))
        return self._neural()

    def _neural(self) -> NeuralRecogniser:
        return NeuralRecogniser(self.language, self.lexicon, self.folding, shipped_network())

    def with_layer(self, weights: LinearWeights) -> LinearRecogniser:
        """The recogniser with these linear weights, over the network if the language has one."""
        base = self._neural() if self.language.has_data else None
        return LinearRecogniser(self.language, self.lexicon, self.folding, weights, base)

    @cached_property
    def cues(self) -> Cues:
        """The cue words."""
        return load_cues(self.folding)

    @cached_property
    def ranker(self) -> RankerWeights:
        """The ranker's weights, which are stored last."""
        return model.from_arrays(group(self.arrays, "ranker"))

    def rank(
        self, batch: Batch, found: Recognised, hints: Hints, withholding: Withholding | None = None
    ) -> Ranking:
        """The candidates of each mention, with their features."""
        text, codes, folding, bounds = batch.text, batch.codes, self.folding, found.token_bounds
        offsets, starts = found.offsets, np.array(batch.starts)
        years = np.array(years_in(text), np.int64).reshape(-1, 2)
        passages = offsets[:, 0].searchsorted(starts)
        mentions = Mentions(
            offsets, passages, found.group_probabilities, hints.rows, hints.masks, years, hints.given
        )
        keys = [mention_variants(text[start:end]) for start, end in offsets.tolist()]
        variants = np.array(keys, np.int64).reshape(-1, 2 * MAX_VARIANTS)
        candidates = sources.gather(self.names, folding, codes, offsets, variants)
        if len(text) >= topics.SHORTEST:
            topics.add_of_topic(candidates, self.names, self.lexicon, folding, codes, starts, mentions)
        if withholding:
            candidates = withholding.withhold(withholding.discount(candidates))
        sources.add_partial_matches(candidates, self.names, folding, codes, bounds, offsets, variants)
        if withholding:
            candidates = withholding.withhold(candidates)
        guesses = antecedents.follow_antecedents(candidates, mentions, codes, bounds, self.articles.inlinks)
        if len(years):
            sources.add_editions(candidates, mentions, starts, self.names, self.arrays["pages.series_key"])
        sentences = sentence_bounds(codes)
        candidate_starts, fits = context.fits(
            self.articles, folding, codes, starts, sentences, mentions, candidates, guesses
        )
        cues = count_cues(self.cues, folding, codes, sentences, offsets)
        described = features.describe(
            self.articles,
            folding,
            codes,
            mentions,
            candidates,
            candidate_starts,
            fits,
            cues,
            self.cues.weights,
        )
        return Ranking(mentions, candidates, candidate_starts, described, cues)

    def decide(self, batch: Batch, found: Recognised, hints: Hints, options: Options) -> Decisions:
        """The article and type of each span. The confidence is the probability of that article, or of NIL."""
        ranking = self.rank(batch, found, hints)
        probabilities = model.probabilities(ranking.features, ranking.candidate_starts, self.ranker)
        rows, confidence = model.likeliest(ranking.candidates, ranking.candidate_starts, probabilities)
        scored: list[Scored] = []
        if options.candidates:
            parts = np.split(probabilities, ranking.candidate_starts[1:-1])
            scored = [
                list(zip(own, part.tolist(), strict=False))
                for own, part in zip(ranking.candidates[:, :, ROW].tolist(), parts, strict=True)
            ]
        return Decisions(found.offsets, self.types_of(ranking, found, rows), rows, confidence, scored)

    def types_of(self, ranking: Ranking, found: Recognised, rows: Ints) -> Ints:
        """Each mention's leaf, given its article. A type that is never linked takes that out of `rows`."""
        return choose_types(
            self.articles, ranking.mentions, rows, found.leaf_scores, ranking.cue_counts, self.cues.weights
        )
