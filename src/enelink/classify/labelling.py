"""Which pages teach the default classifier: seeds, and those that the rules are sure of."""

import zlib
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from enelink.classify import gazetteer
from enelink.classify.context import UNLABELLED
from enelink.classify.default import restricted
from enelink.classify.evidence import has_precise_vote, has_proposal, rule_distribution
from enelink.classify.features import BARE
from enelink.classify.linear import Floats
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES, PARENT

# The rules label a page when they give one class this much.
MIN_RULE_CONFIDENCE = 0.6
MAX_EXAMPLES = 80_000
# A gazetteer entry is about another thing of the same name when the rules give its type less than this.
_CONTRADICTED = 0.002
# One in so many of the gazetteer's articles is kept out of training, to weigh the experts and to score them.
_HELD_OUT_EVERY = 5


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


def _may_be_held_out(described: pa.Table) -> NDArray[np.bool_]:
    """Articles with some text, picked by title. Those that the rules contradict are among them."""
    titles = described["title"].cast(pa.binary()).to_pylist()
    picked = np.array([zlib.crc32(title) % _HELD_OUT_EVERY == 0 for title in titles], bool)
    is_article = described["target"].is_null().to_numpy() & ~described["disambiguation"].to_numpy()
    return np.asarray(picked & is_article & (described["form"].to_numpy() != BARE))


def label(described: pa.Table, seeds: Sequence[Sequence[str]], *, use_gazetteer: bool) -> pa.Table:
    """Add what is known of each page's type. `seeds` has the types that the user allows it, or none.

    The new columns are `allowed` (the classes that its seed allows, if any), `from_user`, `from_gazetteer`,
    `overruled` (it has a gazetteer title but is something else) and `label` (a class, or `UNLABELLED`).
    For measuring, there are `gazetteer_class` (or -1), `held_out` (its label is only the rules'), `has_rule`,
    `rule_class` and `rule_confidence`.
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
    held_out = (listed >= 0) & ~from_user & _may_be_held_out(described)
    rule_class, rule_confidence = rules.argmax(axis=1).astype(np.uint8), rules.max(axis=1)
    columns = {
        "allowed": pa.array(classes, pa.list_(pa.uint8())),
        "from_user": from_user,
        "from_gazetteer": from_gazetteer,
        "overruled": overruled,
        "gazetteer_class": listed.astype(np.int16),
        "held_out": held_out,
        "has_rule": has_proposal(described),
        "rule_class": rule_class,
        "rule_confidence": rule_confidence,
    }
    labelled = pa.table({**dict(zip(described.column_names, described.columns, strict=True)), **columns})
    known = restricted(rules, labelled)
    confident = np.where(held_out, rule_confidence, known.max(axis=1)) >= MIN_RULE_CONFIDENCE
    labels = np.where(confident | from_user, np.where(held_out, rule_class, known.argmax(axis=1)), UNLABELLED)
    return labelled.append_column("label", pa.array(labels, pa.uint8()))


def sample(
    labels: NDArray[np.uint8], first: NDArray[np.bool_], others: NDArray[np.bool_]
) -> NDArray[np.int64]:
    """At most `MAX_EXAMPLES` places, from `first` before `others`, with common classes thinned the most."""
    candidates = np.flatnonzero(first | others)
    counts = np.bincount(labels[candidates])[labels[candidates]]
    keys = np.random.default_rng(0).random(len(candidates)) * np.sqrt(counts)
    return np.sort(candidates[np.lexsort((keys, ~first[candidates]))[:MAX_EXAMPLES]])
