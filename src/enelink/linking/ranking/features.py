"""The features by which the ranker compares a mention's candidates, NIL among them.

Each `*_features` module names its columns and fills them, and knows nothing of where they lie. Each member of
`Source`, and each kind of cue, is a feature by itself.
"""

import re
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from enelink.kb.names import Lexicon, Names, Source
from enelink.linking.articles import Articles
from enelink.linking.candidates.sources import SOURCES, Mentions
from enelink.linking.ranking import (
    context_features,
    cues,
    meaning_features,
    mention_features,
    name_features,
    place_features,
    type_features,
)
from enelink.linking.ranking.cues import Cues
from enelink.linking.ranking.meaning_features import Meanings
from enelink.text.arrays import Floats, Ints
from enelink.text.kernels import kernel

_FAMILIES = {
    "source": [source.name.lower() for source in Source],
    "adjacent_cue": cues.KINDS,
    "sentence_cue": cues.KINDS,
    "mention": list(mention_features.F.__members__),
    "name": list(name_features.F.__members__),
    "type": list(type_features.F.__members__),
    "context": list(context_features.F.__members__),
    "place": list(place_features.F.__members__),
    "meaning": list(meaning_features.F.__members__),
    "language": ["other"],
}
FEATURE_NAMES = [f"{family}.{name}" for family, names in _FAMILIES.items() for name in names]
_BOUNDS = pairwise(accumulate(map(len, _FAMILIES.values()), initial=0))
_COLUMNS = {family: slice(*bounds) for family, bounds in zip(_FAMILIES, _BOUNDS, strict=True)}
# These mean nothing in another language, or something else.
_JAPANESE_ONLY = [
    column
    for column, name in enumerate(FEATURE_NAMES)
    if re.search(
        r"cue|^meaning|gazetteer|kanji|katakana|hiragana|capitals|letters|dotted|length$|foreign|at_home",
        name,
    )
]


class Knowledge(NamedTuple):
    """What features are worked out from, besides the text."""

    articles: Articles
    names: Names
    lexicon: Lexicon
    folding: Ints
    cues: Cues
    meanings: Meanings
    home_country: int
    links_counted: bool
    japanese: bool


class Candidates(NamedTuple):
    """A batch's candidates. Those of `tables[m]` are numbered from `starts[m]` on, NIL first."""

    tables: Ints
    starts: Ints
    inlinks: Ints  # By that number.
    guesses: Ints  # This and the next are from `follow_antecedents`, and the last two from `add_by_places`.
    antecedents: Ints
    addresses: Ints
    areas: Ints


@kernel()
def _flags(
    sources: Floats, adjacent: Floats, in_sentence: Floats, tables: Ints, starts: Ints, counts: Floats
) -> None:
    for mention in range(len(tables)):
        for at in range(starts[mention] + 1, starts[mention + 1]):
            for bit in range(sources.shape[1]):
                sources[at, bit] = tables[mention, at - starts[mention], SOURCES] >> bit & 1
            for kind in range(counts.shape[2]):
                adjacent[at, kind] = counts[mention, cues.ADJACENT, kind]
                in_sentence[at, kind] = counts[mention, cues.IN_SENTENCE, kind]


def describe(knowledge: Knowledge, mentions: Mentions, candidates: Candidates) -> Floats:
    """A row of `FEATURE_NAMES` for each candidate."""
    articles, names, lexicon, folding, cue_words, meanings, home_country, links_counted, japanese = knowledge
    tables, starts, inlinks, guesses, _, addresses, areas = candidates
    # With a single row, the slices would count as contiguous, and numba would compile each kernel again.
    features = np.zeros((starts[-1] + 1, len(FEATURE_NAMES)), np.float32)
    out = {family: features[:, columns] for family, columns in _COLUMNS.items()}
    counts, batch = cues.count_cues(cue_words, folding, mentions), (mentions, tables, starts)
    _flags(out["source"], out["adjacent_cue"], out["sentence_cue"], tables, starts, counts)
    mention_features.describe(out["mention"], lexicon, folding, *batch, links_counted)
    if starts[-1] > len(tables):
        name_features.describe(out["name"], articles, folding, *batch, inlinks)
        type_features.describe(out["type"], articles, *batch, counts, cue_words.leaves)
        context_features.describe(out["context"], articles, folding, *batch, guesses)
        place_features.describe(
            out["place"], articles, names, folding, *batch, (addresses, areas, home_country)
        )
        meaning_features.describe(out["meaning"], articles, folding, *batch, meanings, cue_words.leaves)
    if not japanese:
        features[:, _JAPANESE_ONLY], out["language"][:] = 0, 1
    return features[:-1]
