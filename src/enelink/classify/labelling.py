"""Which pages teach the default classifier: seeds, and those that the rules are sure of."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from enelink.classify import gazetteer
from enelink.classify.context import UNLABELLED
from enelink.classify.default import restricted
from enelink.classify.evidence import has_precise_vote, rule_distribution
from enelink.classify.linear import Floats
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES, PARENT

# The rules label a page when they give one class this much.
MIN_RULE_CONFIDENCE = 0.6
MAX_EXAMPLES = 80_000
# A gazetteer entry is about another thing of the same name when the rules give its type less than this.
_CONTRADICTED = 0.002


@cache
def _gazetteer() -> dict[str, int]:
    return {entry.title: CLASS_INDEX[entry.type] for entry in gazetteer.shipped()}


@cache
def _siblings() -> NDArray[np.bool_]:
    """Classes by classes. Children of the top nodes, such as Person and God, are too far apart to count."""
    parents = np.array(
        [
            parent if (parent := PARENT.get(name)) and PARENT[parent] and parent != "Product" else name
            for name in CLASSES
        ]
    )
    return np.asarray(parents[:, None] == parents)


def _contradicted(described: pa.Table, rules: Floats, listed: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Where an infobox or category shows that a page is not the thing that the gazetteer means."""
    best = rules.argmax(axis=1)
    doubted = (rules[np.arange(len(rules)), listed] < _CONTRADICTED) & ~_siblings()[best, listed]
    ambiguous = described["disambiguation"].to_numpy() | described["to_disambiguation"].to_numpy()
    return np.asarray((doubted & has_precise_vote(described, best)) | ambiguous)


def label(described: pa.Table, seeds: Sequence[Sequence[str]], *, use_gazetteer: bool) -> pa.Table:
    """Add what is known of each page's type. `seeds` has the types that the user allows it, or none.

    The new columns are `allowed` (the classes that its seed allows, if any), `from_user`, `from_gazetteer`,
    `overruled` (it has a gazetteer title but is something else) and `label` (a class, or `UNLABELLED`).
    """
    rules = rule_distribution(described)
    entries = _gazetteer() if use_gazetteer else {}
    listed = np.array([entries.get(title, -1) for title in described["title"].to_pylist()], np.int64)
    from_user = np.array([bool(types) for types in seeds], bool)
    overruled = (listed >= 0) & _contradicted(described, rules, listed)
    from_gazetteer = (listed >= 0) & ~overruled & ~from_user
    classes = [
        [entry] if shipped else [CLASS_INDEX[name] for name in types]
        for types, entry, shipped in zip(seeds, listed.tolist(), from_gazetteer.tolist(), strict=True)
    ]
    columns = {
        "allowed": pa.array(classes, pa.list_(pa.uint8())),
        "from_user": from_user,
        "from_gazetteer": from_gazetteer,
        "overruled": overruled,
    }
    labelled = pa.table({**dict(zip(described.column_names, described.columns, strict=True)), **columns})
    known = restricted(rules, labelled)
    labels = np.where(
        (known.max(axis=1) >= MIN_RULE_CONFIDENCE) | from_user, known.argmax(axis=1), UNLABELLED
    )
    return labelled.append_column("label", pa.array(labels, pa.uint8()))


def sample(
    labels: NDArray[np.uint8], first: NDArray[np.bool_], others: NDArray[np.bool_]
) -> NDArray[np.int64]:
    """At most `MAX_EXAMPLES` places, from `first` before `others`, with common classes thinned the most."""
    candidates = np.flatnonzero(first | others)
    counts = np.bincount(labels[candidates])[labels[candidates]]
    keys = np.random.default_rng(0).random(len(candidates)) * np.sqrt(counts)
    return np.sort(candidates[np.lexsort((keys, ~first[candidates]))[:MAX_EXAMPLES]])
