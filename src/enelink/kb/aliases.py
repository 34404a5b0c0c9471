"""Articles' names that are not titles. The table of names holds only keys, so their spellings lie apart."""

from collections.abc import Iterable, Iterator

from enelink.kb.catalogue import Catalogue, Strings
from enelink.kb.index import find
from enelink.kb.names import WHOLE, Names
from enelink.kb.store import Stored
from enelink.text.keys import name_key

# An alias is listed only for an article that has this share of its uses.
LEAST_SHARE = 0.8


def _mostly_means(names: Names, name: str, row: int) -> bool:
    found = find(names.buckets, names.keys, name_key(name))
    places = range(names.starts[found], names.starts[found + 1]) if found >= 0 else ()
    shares = {
        names.rows[at]: names.priors[at] for at in places if names.counts[at] or names.sources[at] & WHOLE
    }
    return row in shares and bool(shares[row] >= LEAST_SHARE * sum(shares.values()))


def aliases(
    stored: Stored, catalogue: Catalogue, gazetteer: Iterable[tuple[str, str]]
) -> Iterator[tuple[str, str]]:
    """Each alias with its article's title: those that the build stored, and a `gazetteer`'s that fit."""
    names, seen = Names(**stored.group("names")), set()
    for name, title in gazetteer:
        row = catalogue.row_of(title)
        if row is not None and _mostly_means(names, name, row := catalogue.pages["target"].item(row)):
            if name not in seen:
                yield name, catalogue.titles[row]
            seen.add(name)
    if arrays := stored.group("aliases"):
        spellings = Strings(arrays["starts"], arrays["utf8"])
        for at, row in enumerate(arrays["rows"].data):
            if (name := spellings[at]) not in seen:
                yield name, catalogue.titles[row]
