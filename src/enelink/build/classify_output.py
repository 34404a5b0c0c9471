"""What classification leaves for the later stages, chunk by chunk and then as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from enelink.build.workspace import atomic
from enelink.classify import explain
from enelink.classify.linear import Floats, strongest
from enelink.ene.hierarchy import CLASS_INDEX, IGNORED

# Reasons that are no feature of a model. They are numbered from 1, and come before the models' own.
ORIGINS = ("seed: your labels", "seed: the gazetteer", "disambiguation page", "redirect: its target's type")
MODEL, USER, GAZETTEER, DISAMBIGUATION, REDIRECT = range(len(ORIGINS) + 1)
# The gazetteer is model-labelled, so its types, and redirects that inherit them, are not quite certain.
_GAZETTEER_CONFIDENCE = 0.99
_ORIGIN_WEIGHT = 10.0


@dataclass(frozen=True)
class Typed:
    """By row: the two likeliest places in `CLASSES`, their confidences, and whether a seed gave them.

    `extra` goes into the knowledge base for `classify.explain`, `report` into its manifest, and `notices` to
    the user.
    """

    types: NDArray[np.uint8]
    confidence: Floats
    seed: NDArray[np.bool_]
    extra: dict[str, NDArray[Any]]
    report: dict[str, Any] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def write_answers(
    path: Path,
    rows: NDArray[np.integer],
    probabilities: Floats,
    contributions: sparse.csr_array,
    origins: NDArray[np.integer],
) -> None:
    """Keep the two likeliest classes and the strongest reasons. `probabilities` is overwritten."""
    types, confidence = np.empty((len(rows), 2), np.uint8), np.empty((len(rows), 2), np.float32)
    for rank in range(2):
        types[:, rank] = probabilities.argmax(axis=1)
        confidence[:, rank] = probabilities[np.arange(len(rows)), types[:, rank]]
        probabilities[np.arange(len(rows)), types[:, rank]] = -1
    unsure = np.isin(origins, (GAZETTEER, REDIRECT))
    confidence[unsure] = confidence[unsure].clip(max=_GAZETTEER_CONFIDENCE)
    special = (origins[:, None] == np.arange(1, len(ORIGINS) + 1)) * np.float32(_ORIGIN_WEIGHT)
    reasons, weights = strongest(
        sparse.hstack([sparse.csr_array(special), contributions], format="csr"), explain.REASONS
    )
    with atomic(path) as temporary:
        np.savez(
            temporary,
            rows=rows,
            types=types,
            confidence=confidence.clip(0, 1),
            seed=np.isin(origins, (USER, GAZETTEER)),
            reasons=reasons,
            weights=explain.quantised(weights),
        )


def gather_answers(paths: Sequence[Path], size: int, reason_names: Sequence[str]) -> Typed:
    """Join the chunks. A row that is in none, such as a broken redirect, is `Ignored` with confidence 0."""
    whole: dict[str, NDArray[Any]] = {
        "types": np.full((size, 2), CLASS_INDEX[IGNORED], np.uint8),
        "confidence": np.zeros((size, 2), np.float32),
        "seed": np.zeros(size, bool),
        "reasons": np.full((size, explain.REASONS), -1, np.int32),
        "weights": np.zeros((size, explain.REASONS), np.uint8),
    }
    for path in paths:
        with np.load(path) as chunk:
            rows = chunk["rows"]
            for name, array in whole.items():
                array[rows] = chunk[name]
    extra = explain.stored(whole["reasons"], whole["weights"], [*ORIGINS, *reason_names])
    return Typed(whole["types"], whole["confidence"], whole["seed"], extra)
