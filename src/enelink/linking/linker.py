"""The default method, on batches of passages: from recognised spans to their articles and types."""

from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from enelink.kb.index import find
from enelink.kb.names import NO_ARTICLE, Lexicon, Names
from enelink.kb.store import Arrays, group
from enelink.linking import taught
from enelink.linking.answers import Decisions, Scored
from enelink.linking.articles import Articles
from enelink.linking.candidates import antecedents, definitions, exclusions, places, sources, topics
from enelink.linking.candidates.connectives import CONNECTIVES
from enelink.linking.candidates.sources import ROW, Mentions
from enelink.linking.candidates.variants import MAX_VARIANTS, mention_variants
from enelink.linking.groups import GROUPS
from enelink.linking.mentions.analysis import Batch
from enelink.linking.mentions.given import Hints
from enelink.linking.mentions.linear import LinearRecogniser, LinearWeights
from enelink.linking.mentions.network import shipped_network
from enelink.linking.mentions.neural import NeuralRecogniser
from enelink.linking.mentions.quantities import years_in
from enelink.linking.mentions.recogniser import Recognised, Recogniser
from enelink.linking.options import Options
from enelink.linking.ranking import features, model
from enelink.linking.ranking.cues import load_cues, sentence_bounds
from enelink.linking.ranking.features import Candidates, Knowledge
from enelink.linking.ranking.meaning_features import load_meanings
from enelink.linking.ranking.mention_types import choose_types
from enelink.linking.ranking.model import RankerWeights
from enelink.linking.taught import Taught
from enelink.text.arrays import Floats, Ints
from enelink.text.keys import name_key
from enelink.text.language import Language, language


class Ranking(NamedTuple):
    """A batch's candidates, and a row of features for each."""

    candidates: Candidates
    features: Floats


class Withholding(Protocol):
    """How training changes what the knowledge base says. Each method works in place."""

    def recount(self, candidates: Ints) -> None:
        """Change the counts of links, which must not include those being learned from."""

    def withhold(self, candidates: Ints) -> None:
        """Take out some articles, and the candidates left without evidence."""

    def recount_inlinks(self, candidates: Ints, starts: Ints, inlinks: Ints) -> None:
        """Change the candidates' popularity to match."""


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
        self.has_links = len(arrays["anchors.keys"]) > 0
        self._taught = Taught(**group(arrays, "taught")) if "taught.links" in arrays else None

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
    def knowledge(self) -> Knowledge:
        """What the ranker's features draw on."""
        names, folding = self.names, self.folding
        name = find(names.buckets, names.keys, name_key(CONNECTIVES["home"][0]))
        home = names.rows.item(names.starts[name]) if name >= 0 else NO_ARTICLE
        return Knowledge(
            self.articles,
            names,
            self.lexicon,
            folding,
            load_cues(folding),
            load_meanings(),
            home,
            self.has_links,
            self.language.has_data,
        )

    @cached_property
    def ranker(self) -> RankerWeights:
        """The weights that the build adapted, if it kept any, or else the shipped ones."""
        adapted = group(self.arrays, "ranker")
        return model.from_arrays(adapted) if adapted else model.shipped()

    def find(self, batch: Batch) -> Recognised:
        """The recogniser's mentions, and those that the text defines or a corpus taught."""
        found = definitions.with_defined_mentions(batch, self.recogniser.find(batch))
        if self._taught:
            found = taught.with_taught_mentions(batch, found, self._taught.in_batch(batch), self.recogniser)
        return found

    def _candidates(self, batch: Batch, mentions: Mentions, withholding: Withholding | None) -> Candidates:
        text, offsets, names, folding = batch.text, mentions.offsets, self.names, self.folding
        keys = [mention_variants(text[start:end]) for start, end in offsets.tolist()]
        variants = np.array(keys, np.int64).reshape(-1, 2 * MAX_VARIANTS)
        tables = sources.gather(names, folding, batch.codes, offsets, variants)
        if len(text) >= topics.SHORTEST:
            topics.add_of_topic(tables, names, self.lexicon, folding, mentions)
        if withholding:
            withholding.recount(tables)
            withholding.withhold(tables)
        sources.add_partial_matches(tables, names, self.lexicon, folding, mentions, variants)
        addresses, areas = places.add_by_places(tables, self.articles, names, folding, mentions)
        if withholding:
            withholding.withhold(tables)
        exclusions.exclude(tables, self.articles, mentions)
        defined_by = definitions.defined_by(batch, offsets)
        guesses, earlier = antecedents.follow_antecedents(tables, mentions, defined_by, self.articles.inlinks)
        if len(mentions.years):
            sources.add_editions(tables, mentions, names, self.arrays["pages.series_key"])
        starts, inlinks = sources.number(tables, self.articles.inlinks)
        if withholding:
            withholding.recount_inlinks(tables, starts, inlinks)
        return Candidates(tables, starts, inlinks, guesses, earlier, addresses, areas)

    def rank(
        self, batch: Batch, found: Recognised, hints: Hints, withholding: Withholding | None = None
    ) -> Ranking:
        """The candidates of each mention, with their features."""
        starts = np.array(batch.starts)
        mentions = Mentions(
            codes=batch.codes,
            passage_starts=starts,
            token_bounds=found.token_bounds,
            sentences=sentence_bounds(batch.codes),
            offsets=found.offsets,
            passages=found.offsets[:, 0].searchsorted(starts),
            group_probabilities=found.group_probabilities,
            leaf_scores=found.leaf_scores,
            hints=hints.rows,
            hint_masks=hints.masks,
            years=np.array(years_in(batch.text), np.int64).reshape(-1, 2),
            given=hints.given,
        )
        candidates = self._candidates(batch, mentions, withholding)
        return Ranking(candidates, features.describe(self.knowledge, mentions, candidates))

    def decide(self, batch: Batch, found: Recognised, hints: Hints, options: Options) -> Decisions:
        """The article and type of each span. The confidence is the probability of that article, or of NIL."""
        candidates, described = self.rank(batch, found, hints)
        tables, starts, common = (
            candidates.tables,
            candidates.starts,
            found.group_probabilities[:, GROUPS] > 0.9,
        )
        for_names = model.LEAST_TO_LINK if self.has_links else model.LEAST_WITH_STARTER
        least = np.where(common, model.LEAST_FOR_COMMON_NOUN, for_names) * (not hints.given)
        probabilities = model.probabilities(described, starts, self.ranker)
        rows, confidence = model.choose(
            tables, starts, probabilities, described, self.ranker.no_article, least
        )
        antecedents.agree_with_antecedents(
            tables, candidates.guesses, candidates.antecedents, rows, confidence
        )
        if self._taught:
            taught.overrule(self._taught.in_batch(batch), found.offsets, rows, confidence)
        scored: list[Scored] = []
        if options.candidates:
            parts = zip(tables[:, :, ROW].tolist(), np.split(probabilities, starts[1:-1]), strict=True)
            scored = [list(zip(own, part.tolist(), strict=False)) for own, part in parts]
        return Decisions(found.offsets, self.types_of(found, hints, rows), rows, confidence, scored)

    def types_of(self, found: Recognised, hints: Hints, rows: Ints) -> Ints:
        """Each mention's leaf, given its article. A type that is never linked takes that out of `rows`."""
        return choose_types(self.articles, rows, found.group_probabilities, found.leaf_scores, hints)
