"""What the default classifier gathers from all the described pages, before it trains."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from enelink.classify.calibration import importance_weights
from enelink.classify.features import BARE
from enelink.classify.linear import Floats
from enelink.classify.rules import has_template_rule

# Given the names of some columns, each chunk's described pages.
Reader = Callable[[list[str]], Iterator[pa.Table]]

_COMPARED_ARTICLES = 50_000
_INFOBOXES_REPORTED = 10


def _articles(read: Reader, columns: list[str]) -> Iterator[pa.Table]:
    for pages in read([*columns, "target", "disambiguation"]):
        yield pages.filter(pc.and_not(pc.is_null(pages["target"]), pages["disambiguation"]))


def _traits(articles: pa.Table) -> NDArray[np.uint8]:
    """Pages by what tells a famous page from a typical one: its kind, its size and how plain a case it is."""
    sizes = [
        pc.list_value_length(articles[name]).to_numpy() for name in ("categories", "headings", "infobox")
    ]
    traits = [
        articles["rule_class"].to_numpy(),
        np.searchsorted([0.5, 0.8, 0.95, 0.99], articles["rule_confidence"].to_numpy()),
        articles["form"].to_numpy(),
        *(np.log2(1 + size) for size in sizes),
    ]
    return np.column_stack(traits).astype(np.uint8)


def held_out_importance(read: Reader, size: int) -> Floats:
    """By row: how much a held-out page counts if they are to stand for the articles outside the gazetteer."""
    columns = ["row", "held_out", "gazetteer_class", "rule_class", "rule_confidence", "form"]
    rows, held_out, others = [], [], []
    for articles in _articles(read, [*columns, "categories", "headings", "infobox"]):
        traits, is_held_out = _traits(articles), articles["held_out"].to_numpy()
        rows.append(articles["row"].to_numpy()[is_held_out])
        held_out.append(traits[is_held_out])
        others.append(
            traits[(articles["gazetteer_class"].to_numpy() < 0) & (articles["form"].to_numpy() != BARE)]
        )
    compared = np.random.default_rng(0).permutation(np.concatenate(others))[:_COMPARED_ARTICLES]
    importance = np.zeros(size, np.float32)
    importance[np.concatenate(rows)] = importance_weights(np.concatenate(held_out), compared)
    return importance


def rule_coverage(read: Reader) -> dict[str, Any]:
    """How many articles no rule proposes a type for, and the commonest first infoboxes that have no rule."""
    articles = uncovered = 0
    infoboxes: Counter[str] = Counter()
    for pages in _articles(read, ["has_rule", "infobox"]):
        articles += len(pages)
        uncovered += int(np.count_nonzero(~pages["has_rule"].to_numpy()))
        infoboxes.update(pc.list_flatten(pc.list_slice(pages["infobox"], 0, 1)).to_pylist())
    unknown = [[name, count] for name, count in infoboxes.most_common() if not has_template_rule(name)]
    return {"articles": articles, "without_a_rule": uncovered, "infoboxes": unknown[:_INFOBOXES_REPORTED]}
