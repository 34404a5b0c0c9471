"""Candidates from the place that a passage is about: in one on India, 大統領 may be インドの大統領."""

import numpy as np

from enelink.kb.names import KNOWN, Lexicon, Names, Source
from enelink.linking.candidates.sources import Mentions, add_named
from enelink.linking.groups import GROUP_OF, LOCATION
from enelink.linking.mentions.lexicon import longest_matches
from enelink.text.arrays import Codes, Ints
from enelink.text.codes import extend, span_key
from enelink.text.kernels import as_int64, kernel

_LONGEST = 12  # A longer mention is specific enough by itself.
SHORTEST, _OPENING = 100, 5000  # A shorter passage has no topic, and a longer one shows it early.
_OF = ord("の")


@kernel()
def _topic(lexicon: Lexicon, folding: Ints, codes: Codes) -> int:
    """The key of the place that a passage names most often, or 0. Of several, the first to get there."""
    matches = longest_matches(lexicon, folding, codes, as_int64(KNOWN), np.zeros(0, np.bool_))
    counts, topic, most = np.zeros(1024, np.int32), 0, 0
    for at in range(len(matches)):
        name = matches[at, 2]
        if GROUP_OF[lexicon.types[name]] == LOCATION:
            counts[name % len(counts)] += 1
            if counts[name % len(counts)] > most:
                topic, most = span_key(folding, codes, matches[at, 0], matches[at, 1]), most + 1
    return topic


@kernel()
def add_of_topic(candidates: Ints, names: Names, lexicon: Lexicon, folding: Ints, mentions: Mentions) -> None:
    """Add the articles named by the passage's topic and a mention, with or without の between them."""
    codes, starts = mentions.codes, mentions.passage_starts
    for passage in range(len(starts) - 1):
        low, high = starts[passage], starts[passage + 1]
        topic = (
            _topic(lexicon, folding, codes[low : min(high, low + _OPENING)]) if high - low >= SHORTEST else 0
        )
        for mention in range(mentions.passages[passage], mentions.passages[passage + 1] if topic else 0):
            start, end = mentions.offsets[mention, 0], mentions.offsets[mention, 1]
            for key in (topic, extend(folding, topic, _OF)):
                for at in range(start, min(end, start + _LONGEST)):
                    key = extend(folding, key, codes[at])
                if end - start <= _LONGEST:
                    add_named(
                        candidates[mention],
                        names,
                        key,
                        (as_int64(Source.OF_TOPIC), Source.TITLE | Source.REDIRECT, 0, 1),
                    )
