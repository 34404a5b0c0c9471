"""The two linkers of Jargalsaikhan and others (2016), which look at a mention's text and type alone."""

from enelink.ene.hierarchy import CLASSES
from enelink.kb.index import find
from enelink.kb.names import NO_ARTICLE
from enelink.kb.store import Arrays
from enelink.text.codes import Array
from enelink.text.keys import exact_key, name_key

Scored = list[tuple[int, float]]  # Rows with their probabilities, the highest first.


def candidates(arrays: Arrays, table: str, position: int) -> Scored:
    """The stored candidates and priors of one of the `names` or `anchors`."""
    if position < 0:
        return []
    own = slice(*arrays[f"{table}.starts"][position : position + 2])
    scored = zip(arrays[f"{table}.rows"][own].tolist(), arrays[f"{table}.priors"][own].tolist(), strict=True)
    return [(row, prior) for row, prior in scored if row != NO_ARTICLE]


def _look_up(arrays: Arrays, table: str, key: int) -> Scored:
    return candidates(arrays, table, find(arrays[f"{table}.buckets"], arrays[f"{table}.keys"], key))


def _type_probability(arrays: Arrays, row: int, leaves: Array) -> float:
    """p(c|e). The classifier's two best classes are stored, and the others share what is left."""
    best, confidence = leaves[arrays["pages.types"][row]], arrays["pages.confidence"][row]
    rest = max(1 - confidence.sum(), 1e-4) * (leaves.sum() - best.sum()) / (len(CLASSES) - 2)
    return float(confidence @ best + rest)


def score(arrays: Arrays, method: str, text: str, leaves: Array) -> Scored:
    """A mention's candidates under a method that looks only at its text and at the leaves it may have.

    The anchor prior is p(e|m), over the links with exactly this text. The typed prior is
    p(e|m) · p(c|e) · p(e), where p(e) is the article's share of all links.
    """
    if method == "dictionary":
        return _look_up(arrays, "names", name_key(text))
    priors = _look_up(arrays, "anchors", exact_key(text))
    if method == "anchor-prior":
        return priors
    inlinks = arrays["pages.inlinks"]
    scores = [
        (row, prior * _type_probability(arrays, row, leaves) * inlinks.item(row)) for row, prior in priors
    ]
    total = sum(score for _, score in scores) or 1.0
    return sorted(((row, score / total) for row, score in scores), key=lambda pair: -pair[1])
