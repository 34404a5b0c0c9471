"""The two linkers of Jargalsaikhan and others (2016), which look at a mention's text and type alone."""

import numpy as np

from enelink.ene.hierarchy import CLASSES
from enelink.kb.index import find
from enelink.kb.names import NO_ARTICLE
from enelink.kb.store import Arrays
from enelink.linking.answers import Decisions
from enelink.linking.linker import Linker
from enelink.linking.mentions.analysis import Batch
from enelink.linking.mentions.given import Hints
from enelink.linking.mentions.recogniser import Recognised
from enelink.text.arrays import Floats
from enelink.text.keys import exact_key, name_key

Ranked = list[tuple[int, float]]  # Rows with their probabilities, the highest first.


def candidates(arrays: Arrays, table: str, position: int) -> Ranked:
    """The stored candidates and priors of one of the `names` or `anchors`."""
    if position < 0:
        return []
    own = slice(*arrays[f"{table}.starts"][position : position + 2])
    scored = zip(arrays[f"{table}.rows"][own].tolist(), arrays[f"{table}.priors"][own].tolist(), strict=True)
    return [(row, prior) for row, prior in scored if row != NO_ARTICLE]


def _look_up(arrays: Arrays, table: str, key: int) -> Ranked:
    return candidates(arrays, table, find(arrays[f"{table}.buckets"], arrays[f"{table}.keys"], key))


def _type_probability(arrays: Arrays, row: int, leaves: Floats) -> float:
    """p(c|e). The classifier's two best classes are stored, and the others share what is left."""
    best, confidence = leaves[arrays["pages.types"][row]], arrays["pages.confidence"][row]
    rest = max(1 - confidence.sum(), 1e-4) * (leaves.sum() - best.sum()) / (len(CLASSES) - 2)
    return float(confidence @ best + rest)


def _score(arrays: Arrays, method: str, text: str, leaves: Floats) -> Ranked:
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


def decide(linker: Linker, batch: Batch, found: Recognised, hints: Hints, method: str) -> Decisions:
    """Link spans by a baseline, and type them as the default method would with those articles."""
    scored = [
        _score(linker.arrays, method, batch.text[start:end], hints.masks[hint])
        for (start, end), hint in zip(found.offsets.tolist(), hints.rows.tolist(), strict=True)
    ]
    rows = np.array([own[0][0] if own else NO_ARTICLE for own in scored], np.int64)
    confidence = np.array([own[0][1] if own else 1.0 for own in scored])
    leaves = linker.types_of(found, hints, rows)
    return Decisions(found.offsets, leaves, rows, confidence, scored)
