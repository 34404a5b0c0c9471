"""The default classifier: the rules, a model of titles and a model of pages, pooled."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from enelink.classify.evidence import has_precise_vote, rule_contributions, rule_distribution
from enelink.classify.linear import Floats, LinearModel
from enelink.classify.priors import CONFUSION, PRIOR
from enelink.classify.redirects import redirect_distribution
from enelink.classify.rules import all_rules
from enelink.classify.softmax import normalised, softmax
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES, IGNORED

# No expert may rule a class out: it counts as giving each at least this share of its prior.
_FLOOR = 0.01


class Weights(NamedTuple):
    """How far each expert's log-odds and their shared prior count, and how far `CONFUSION` is applied."""

    rules: float
    title: float
    page: float
    prior: float
    confusion: float


class Pool(NamedTuple):
    """The weights for each form of page: see `features.BARE`, `TEXT` and `STRUCTURED`."""

    bare: Weights
    text: Weights
    structured: Weights

    @property
    def has_rules(self) -> bool:
        return any(weights.rules for weights in self)


@dataclass(frozen=True)
class Classifier:
    title: LinearModel
    page: LinearModel
    pool: Pool

    def reason_names(self) -> list[str]:
        """The names of the columns of `contributions`."""
        rules = [f"{rule.source} rule: {rule.pattern} → {rule.types}" for rule in all_rules()]
        return [*rules, *self.title.vocabulary.names(), *self.page.vocabulary.names()]


class Prediction(NamedTuple):
    """`probabilities` is pages by classes; `contributions` is pages by reasons, for the likeliest class."""

    probabilities: Floats
    contributions: sparse.csr_array
    # Whether each page is a redirect that has its target's type.
    inherited: NDArray[np.bool_]


def _encoded(classifier: Classifier, described: pa.Table) -> list[sparse.csr_array]:
    return [
        model.vocabulary.encode(described, balanced=True) for model in (classifier.title, classifier.page)
    ]


def expert_log_odds(
    classifier: Classifier, described: pa.Table, encoded: list[sparse.csr_array] | None = None
) -> list[Floats]:
    """Each expert's log-odds against the prior, pages by classes, and then the log of the prior."""
    title, page = encoded or _encoded(classifier, described)
    experts = (
        rule_distribution(described),
        softmax(classifier.title.scores(title)),
        softmax(classifier.page.scores(page)),
    )
    floors = (_FLOOR**2, _FLOOR, _FLOOR)
    log_odds = [np.log(expert / PRIOR + floor) for expert, floor in zip(experts, floors, strict=True)]
    return [*log_odds, np.broadcast_to(np.log(PRIOR), log_odds[0].shape)]


def pooled(experts: list[Floats], weights: Floats) -> Floats:
    """Pages by classes, from `expert_log_odds` and a row of `Weights` for each page."""
    scores = np.zeros(experts[0].shape, np.float32)
    for weight, log_odds in zip(weights.T[:-1], experts, strict=True):
        scores += weight[:, None] * log_odds
    probabilities = softmax(scores)
    return np.asarray(
        probabilities + weights[:, -1:] * (probabilities @ CONFUSION - probabilities), np.float32
    )


def predict(classifier: Classifier, described: pa.Table) -> Prediction:
    """Type the pages of a table with all the feature groups. A redirect's target should be among them."""
    encoded = _encoded(classifier, described)
    weights = np.array(classifier.pool, np.float32)[described["form"].to_numpy()]
    probabilities = restricted(pooled(expert_log_odds(classifier, described, encoded), weights), described)
    targets = pc.index_in(described["target"], described["title"].combine_chunks()).fill_null(-1).to_numpy()
    # A redirect that has a telling category of its own is typed as an article is.
    redirects = np.flatnonzero((targets >= 0) & ~has_precise_vote(described, probabilities.argmax(axis=1)))
    relations = described["relation"].to_numpy()[redirects]
    probabilities[redirects] = redirect_distribution(
        probabilities[redirects], probabilities[targets[redirects]], relations
    )
    probabilities = restricted(probabilities, described)
    best = probabilities.argmax(axis=1)
    added = [
        rule_contributions(described, best),
        classifier.title.contributions(encoded[0], best),
        classifier.page.contributions(encoded[1], best),
    ]
    for weight, matrix in zip(weights.T, added, strict=False):
        matrix.data *= np.repeat(weight, np.diff(matrix.indptr))
    return Prediction(
        probabilities, sparse.hstack(added, format="csr"), (targets >= 0) & (best == best[targets])
    )


def allowed_mask(allowed: pa.ChunkedArray) -> NDArray[np.bool_]:
    """Pages by classes, from a column that lists the classes that each page's seed allows."""
    lists = allowed.combine_chunks()
    mask = np.zeros((len(lists), len(CLASSES)), bool)
    mask[pc.list_parent_indices(lists).to_numpy(), lists.flatten().to_numpy()] = True
    return mask


def restricted(probabilities: Floats, labelled: pa.Table) -> Floats:
    """Cut each distribution down, in place, to what its seed allows. Disambiguation pages are Ignored."""
    probabilities[labelled["disambiguation"].to_numpy()] = np.eye(len(CLASSES))[CLASS_INDEX[IGNORED]]
    seeded = np.flatnonzero(pc.list_value_length(labelled["allowed"]).to_numpy())
    masses = (probabilities[seeded] + 1e-12) * allowed_mask(labelled["allowed"].take(seeded))
    probabilities[seeded] = normalised(masses)
    return probabilities
