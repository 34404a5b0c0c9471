"""The default recogniser of Japanese: the shipped network, with the knowledge base's names as evidence."""

from typing import NamedTuple

import numpy as np

from enelink.kb.names import Lexicon
from enelink.linking.mentions.analysis import BREAK, NO_CUTS, Batch, Tokens, tokenize
from enelink.linking.mentions.common_nouns import add_common_nouns
from enelink.linking.mentions.network import Encoded, Network
from enelink.linking.mentions.network_features import lexicon_matches, span_features, token_features
from enelink.linking.mentions.proposals import BEGINS, LEAST_PROPOSED, propose
from enelink.linking.mentions.recogniser import Recognised
from enelink.linking.mentions.selection import choose, names_at
from enelink.text.arrays import Codes, Floats, Ints, Mask
from enelink.text.keys import MAX_NAME
from enelink.text.language import Language
from enelink.text.word_vectors import word_vectors


class Reading(NamedTuple):
    """What the network has made of a batch's tokens."""

    codes: Codes
    tokens: Tokens
    breaks: Mask
    matches: Ints
    encoded: Encoded


class NeuralRecogniser(NamedTuple):
    """A `Recogniser`, and the steps of it that an adapting layer builds on."""

    language: Language
    lexicon: Lexicon
    folding: Ints
    network: Network

    def read(self, codes: Codes, tokens: Tokens) -> Reading:
        """Run the tagger."""
        breaks = tokens.roles & BREAK > 0
        matches = lexicon_matches(self.lexicon, self.folding, codes, tokens)
        features = token_features(word_vectors(), self.folding, codes, tokens, matches)
        encoded = self.network.encode(features, breaks)
        encoded.tags[tokens.words == 0, BEGINS:] = 0  # No name begins or ends with a space or a middle dot.
        return Reading(codes, tokens, breaks, matches, encoded)

    def _judge(self, reading: Reading, spans: Ints, proposed: Floats) -> tuple[Floats, Floats]:
        codes, tokens, breaks, matches, encoded = reading
        features = span_features(word_vectors(), self.folding, codes, tokens.bounds, matches, spans)
        return self.network.judge(encoded, breaks, spans, features, proposed)

    def propose(self, reading: Reading) -> tuple[Ints, Floats, Floats]:
        """The spans that may be names, with their group probabilities and leaf scores."""
        spans, proposed = propose(reading.encoded.tags, reading.breaks, LEAST_PROPOSED)
        short = reading.tokens.bounds[spans[:, 1]] - reading.tokens.bounds[spans[:, 0]] <= MAX_NAME
        return spans[short], *self._judge(reading, spans[short], proposed[short])

    def describe(self, reading: Reading, spans: Ints) -> tuple[Floats, Floats]:
        """The group probabilities and leaf scores of any spans, which the tagger is not asked about."""
        return self._judge(reading, np.ascontiguousarray(spans[:, :2]), np.full(len(spans), 0.5, np.float32))

    def find(self, batch: Batch) -> Recognised:
        tokens = tokenize(batch, self.language, self.folding, NO_CUTS)
        reading = self.read(batch.codes, tokens)
        spans, groups, leaves = self.propose(reading)
        chosen = choose(spans, groups, len(tokens.words))
        names = names_at(tokens.bounds, spans[chosen], groups[chosen], leaves[chosen])
        return add_common_nouns(names, self.language, self.folding, batch.codes, tokens, reading.matches)

    def classify(self, batch: Batch, offsets: Ints) -> Recognised:
        tokens = tokenize(batch, self.language, self.folding, np.unique(offsets))
        spans = tokens.bounds.searchsorted(offsets)
        return names_at(tokens.bounds, spans, *self.describe(self.read(batch.codes, tokens), spans))
