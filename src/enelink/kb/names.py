"""The table from a name to the articles that it may mean."""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from enelink.text.arrays import Bytes, Floats, Ints, Ints32


class Source(IntEnum):
    """How a candidate came by a mention's name, as bits. Each is a feature of the ranker too.

    This is a flag type in all but name: numba compiles `IntEnum`, and not `IntFlag`.
    """

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return 1 << count

    # These are stored in 16 bits, so their order never changes.
    TITLE = auto()
    REDIRECT = auto()
    BARE = auto()  # The title or a redirect without its qualifier.
    ALIAS = auto()  # From the gazetteer.
    OPENING = auto()  # A name or abbreviation in the article's opening.
    LISTED = auto()  # The name's disambiguation page lists the article.
    READING = auto()
    LOOSE = auto()  # Another spelling.
    STEM = auto()  # Without a suffix such as 県.
    LAST = auto()  # The last part of a dotted name, or a family name.
    FIRST = auto()
    ENDS = auto()  # Without a middle name, a の or a school's 県立.
    TEAM = auto()  # The place that a team stands for.
    HEAD = auto()  # The title's first words.
    TAIL = auto()  # The title's last words.
    EDITION = auto()  # An event's name without its year or number.

    # These come from the mention or its document. Add a new one at the end.
    RESPELT = auto()  # Another spelling of the mention is a name of the article.
    SHORTENED = auto()  # So is the mention without a suffix or middle name.
    SAME_LAST = auto()  # The last part of the mention is that of the article's name.
    SAME_FIRST = auto()
    STARTS_WITH = auto()  # The mention begins with a name of the article.
    ENDS_WITH = auto()
    ANTECEDENT = auto()  # The mention is part of a longer one that means the article.
    NEAREST = auto()  # That longer one is the last such.
    ABBREVIATES = auto()  # The mention was given in brackets after one that means the article.
    DATED = auto()  # The edition of another candidate that a nearby year points to.
    OF_TOPIC = auto()  # The place that the passage is about and the mention make a name of the article.
    DEFINED = auto()  # The text defines the mention as short for one that means the article: （以下「甲」）.
    QUALIFIED = auto()  # The words just before the mention, or its first ones, are the title's qualifier.
    OF_PLACE = auto()  # The place just before the mention, and the mention, make a name of the article.
    OF_NEARBY_PLACE = auto()  # So does another place that is named nearby.
    AFTER_PLACE = auto()  # The mention is a place and then a name of the article, as an address is.
    AFTER_OWNER = auto()  # Or any known body or facility and then that name: 有楽町線銀座一丁目駅.


WHOLE = Source.TITLE | Source.REDIRECT | Source.BARE | Source.ALIAS | Source.OPENING

# The row of links that lead to no article. They are evidence for NIL.
NO_ARTICLE = -1

# How far a match of a name in running text can be trusted, from least to most.
NOT_MATCHED, EVERYDAY, DERIVED, DOUBTFUL, LIKELY, KNOWN = range(6)


class Names(NamedTuple):
    """Name `n` has the candidates from `starts[n]` to `starts[n + 1]`, the likeliest first."""

    buckets: Ints32
    keys: Ints
    starts: Ints32
    rows: Ints32
    counts: Ints32  # Links with the name as their text that lead to the row.
    sources: NDArray[np.uint16]
    priors: Floats  # The row's share of the name, with its sources counted as a few links.


class Lexicon(NamedTuple):
    """What is needed to find names in running text. `types` and `grades` go by the position of a key."""

    buckets: Ints32
    keys: Ints
    prefixes: Bytes  # A bit set of the keys of all the names' beginnings.
    types: Bytes
    grades: Bytes
