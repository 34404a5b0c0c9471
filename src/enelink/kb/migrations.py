"""Reading knowledge bases of earlier formats. Each step works in memory, and no stored file is changed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
Manifest = dict[str, Any]

# Format 1 did not record the tables that it was built with, which were these.
_TABLES_1 = {
    "classes": 1760646354,
    "linking/groups.tsv": 653922706,
    "ja/linking/roles.tsv": 2169131710,
    "ja/linking/spellings.tsv": 446574712,
}
_CUES, _CUES_2, _CUES_3 = "ja/linking/cues.tsv", 2005133910, 2376566980
_RENAMED_IN_2 = {"context.homes": "context.country_row", "context.famous": "context.in_gazetteer"}


def _from_1(manifest: Manifest, arrays: Arrays) -> tuple[Manifest, Arrays]:
    # Its ranker's weights are for other features, so the shipped ranker takes its place.
    arrays = {
        _RENAMED_IN_2.get(name, name): a for name, a in arrays.items() if not name.startswith("ranker.")
    }
    # Its recogniser was a whole model. Japanese now has the network, so that model stays only if a user's
    # corpus taught it, and then has the larger say.
    if manifest["language"] == "ja" and not manifest["counts"]["corpus_documents"]:
        del arrays["recogniser.spans"], arrays["recogniser.leaves"]
    else:
        arrays["recogniser.calibration"] = np.array([0.7, 0, 0.7], np.float32)
        arrays["recogniser.network_share"] = np.array([0.4], np.float32)
    return manifest | {"tables": _TABLES_1}, arrays


def _from_2(manifest: Manifest, arrays: Arrays) -> tuple[Manifest, Arrays]:
    # The cues only gained a kind, to which a stored ranker gives no weight of its own.
    if manifest["tables"].get(_CUES) == _CUES_2:
        manifest = manifest | {"tables": manifest["tables"] | {_CUES: _CUES_3}}
    return manifest, arrays


# The step from each version to the next.
_STEPS: dict[int, Callable[[Manifest, Arrays], tuple[Manifest, Arrays]]] = {1: _from_1, 2: _from_2}


def migrate(manifest: Manifest, arrays: Arrays) -> tuple[Manifest, Arrays]:
    """A knowledge base as the current format has it. `format_version` stays the one on the disk."""
    version = manifest["format_version"]
    while version in _STEPS:
        manifest, arrays = _STEPS[version](manifest, arrays)
        version += 1
    return manifest, arrays
