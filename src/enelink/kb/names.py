"""The table from a name to the articles that it may mean."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

# How an article came by a name, as bits. They are stored, so their values never change.
TITLE = 1 << 0
REDIRECT = 1 << 1
BARE = 1 << 2  # The title or a redirect without its qualifier.
ALIAS = 1 << 3  # From the gazetteer.
OPENING = 1 << 4  # A name or abbreviation in the article's opening.
LISTED = 1 << 5  # The name's disambiguation page lists the article.
READING = 1 << 6
LOOSE = 1 << 7  # Another spelling.
STEM = 1 << 8  # Without a suffix such as 県.
LAST = 1 << 9  # The last part of a dotted name, or a family name.
FIRST = 1 << 10
ENDS = 1 << 11  # Without a middle name, a の or a school's 県立.
TEAM = 1 << 12  # The place that a team stands for.
HEAD = 1 << 13  # The title's first words.
TAIL = 1 << 14  # The title's last words.
EDITION = 1 << 15  # An event's name without its year or number.
WHOLE = TITLE | REDIRECT | BARE | ALIAS | OPENING

# The row of links that lead to no article. They are evidence for NIL.
NO_ARTICLE = -1

# How far a match of a name in running text can be trusted.
NOT_MATCHED, EVERYDAY, DERIVED, DOUBTFUL, LIKELY, KNOWN = range(6)


class Names(NamedTuple):
    """Name `n` has the candidates from `starts[n]` to `starts[n + 1]`, the likeliest first."""

    buckets: NDArray[Any]
    keys: NDArray[Any]
    starts: NDArray[Any]
    rows: NDArray[Any]
    counts: NDArray[Any]  # Links with the name as their text that lead to the row.
    sources: NDArray[Any]
    priors: NDArray[Any]  # The row's share of the name, with its sources counted as a few links.


class Lexicon(NamedTuple):
    """What is needed to find names in running text. `types` and `grades` go by the position of a key."""

    buckets: NDArray[Any]
    keys: NDArray[Any]
    prefixes: NDArray[Any]  # A bit set of the keys of all the names' beginnings.
    types: NDArray[Any]
    grades: NDArray[Any]
