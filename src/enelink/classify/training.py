"""Training the default classifier on seeds, and on the pages that the rules are sure of."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from enelink.classify import gazetteer, softmax
from enelink.classify.default import Classifier, Pool, allowed_mask, expert_log_odds, restricted
from enelink.classify.evidence import rule_distribution
from enelink.classify.features import BARE, PAGE_GROUPS, STRUCTURED, TITLE_GROUPS, describe
from enelink.classify.linear import Floats, LinearModel
from enelink.classify.pages import Page
from enelink.classify.priors import CONFUSION, PRIOR
from enelink.classify.rules import all_rules
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES


class _Part(NamedTuple):
    """A model's feature groups, and how often training hides each part of a page from it."""

    groups: dict[str, str]
    dropout: float


_TITLE, _PAGE = _Part(TITLE_GROUPS, 0.15), _Part(PAGE_GROUPS, 0.35)
_USERS_IMPORTANCE = 2.0
# With more examples than this, a feature that only one of them has is left out.
_FEW_EXAMPLES = 5000
# The prior counts as this many examples when the classes' shares are estimated.
_PRIOR_EXAMPLES = 4000
_BATCH = 10_000

_SMALL_DUMP = Pool((0.5, 0.72, 0.0, 1.0), (0.7, 0.33, 0.3, 1.0), (0.88, 0.12, 0.15, 1.0))
_LARGE_DUMP = Pool((0.3, 0.8, 0.0, 1.0), (0.4, 0.35, 0.45, 1.0), (0.5, 0.12, 0.5, 1.0))
_NO_RULES = Pool((0.0, 1.0, 0.0, 1.0), (0.0, 0.4, 0.8, 1.0), (0.0, 0.4, 0.8, 1.0))
# With this many examples, the pool is half way from that for a small dump to that for a large one.
_GROWN_EXAMPLES = 10_000

# Fewer of the user's seeds than this say too little about the experts to change the pool.
MIN_CALIBRATION = 30
_MAX_CALIBRATION = 5000
_FOLDS = 3
# What it costs, in log-likelihood, to move a weight by 1 from its default.
_POOL_PRIOR = 10.0
_MAX_WEIGHT = 4.0


def shipped_titles(limit: int | None = None, without: Collection[str] = ()) -> pa.Table:
    """Examples for the title model: the gazetteer, best known first, and the patterns of the title rules."""
    ranks: Counter[str] = Counter()
    examples = []
    patterns = [
        (
            f"〇 ({rule.pattern.lstrip('^')})" if rule.source == "qualifier" else f"〇{rule.pattern}",
            rule.types,
        )
        for rule in all_rules()
        if rule.source in ("title", "qualifier") and rule.types in CLASS_INDEX and rule.precision >= 0.85
        if not rule.pattern.startswith("re:")
    ]
    titles = [(entry.title, entry.type) for entry in gazetteer.shipped()]
    for title, name in [*titles, *patterns]:
        ranks[name] += 1
        examples.append((ranks[name] / PRIOR[CLASS_INDEX[name]] ** 0.5, title, CLASS_INDEX[name]))
    examples = sorted(examples)[:limit]
    table = describe([Page(title) for _, title, _ in examples], "ja", without).select(list(TITLE_GROUPS))
    return table.append_column("label", pa.array([label for _, _, label in examples], pa.uint8()))


def _targets(examples: pa.Table, labels: Sequence[int] = ()) -> Floats:
    """The rules' distribution for each example, sharpened; then a row for each of some plain `labels`."""
    targets = np.zeros((len(examples) + len(labels), len(CLASSES)), np.float32)
    for start in range(0, len(examples), _BATCH):
        batch = examples.slice(start, _BATCH)
        targets[start : start + len(batch)] = restricted(
            softmax.normalised(rule_distribution(batch) ** 2), batch
        )
    targets[np.arange(len(examples), len(targets)), list(labels)] = 1
    return targets


def _importance(examples: pa.Table) -> Floats:
    return np.where(examples["from_user"].to_numpy(), _USERS_IMPORTANCE, 1).astype(np.float32)


def _fit(
    features: pa.Table, targets: Floats, importance: Floats, part: _Part, *, has_rules: bool
) -> LinearModel:
    """Neither gazetteer nor sample has the classes in their true shares, so the prior replaces their bias.

    Without rules the user's seeds are all that is known of the wiki, and their shares stay.
    """
    counts = importance @ targets + (_PRIOR_EXAMPLES if has_rules else 1) * PRIOR
    model = softmax.fit(
        features.select(list(part.groups)),
        targets,
        importance,
        bias=np.log(counts / counts.sum()),
        sources=part.groups,
        dropout=part.dropout,
        min_count=1 if np.count_nonzero(importance) < _FEW_EXAMPLES else 2,
    )
    if has_rules:
        model.weights[-1] = np.log(PRIOR)
    return model


def train_title_model(examples: pa.Table, shipped: pa.Table | None, *, has_rules: bool) -> LinearModel:
    """`examples` are pages from `labelling.label`, and `shipped` is `shipped_titles` or None."""
    if shipped is None:
        return _fit(examples, _targets(examples), _importance(examples), _TITLE, has_rules=has_rules)
    examples = examples.filter(pa.array(~examples["from_gazetteer"].to_numpy()))
    features = examples.select(list(TITLE_GROUPS))
    features = pa.concat_tables([features, shipped.drop_columns("label").cast(features.schema)])
    targets = _targets(examples, shipped["label"].to_pylist())
    importance = np.append(_importance(examples), np.ones(len(shipped), np.float32))
    return _fit(features, targets, importance, _TITLE, has_rules=has_rules)


def train_page_model(examples: pa.Table, *, has_rules: bool) -> LinearModel:
    importance = _importance(examples) * (examples["form"].to_numpy() != BARE)
    return _fit(examples, _targets(examples), importance, _PAGE, has_rules=has_rules)


def _train_models(examples: pa.Table, shipped: pa.Table | None, pool: Pool) -> Classifier:
    title = train_title_model(examples, shipped, has_rules=pool.has_rules)
    return Classifier(title, train_page_model(examples, has_rules=pool.has_rules), pool)


def default_pool(examples: pa.Table, *, has_rules: bool) -> Pool:
    """The more whole articles the page model has seen, the more it takes over from the rules."""
    if not has_rules:
        return _NO_RULES
    articles = np.count_nonzero(examples["form"].to_numpy() == STRUCTURED)
    grown = articles / (articles + _GROWN_EXAMPLES)
    weights = (1 - grown) * np.array(_SMALL_DUMP) + grown * np.array(_LARGE_DUMP)
    return Pool(*map(tuple, weights.round(3).tolist()))


def calibrate(examples: pa.Table, shipped: pa.Table | None, default: Pool) -> Pool:
    """Weigh the experts by how well they foretell the user's seeds that they were not trained on.

    The gazetteer is no use for this: its titles are the easy ones.
    """
    seeds = np.random.default_rng(0).permutation(np.flatnonzero(examples["from_user"].to_numpy()))
    if len(seeds) < MIN_CALIBRATION:
        return default
    # One fold of a large set of seeds is enough.
    starts = range(1 if len(seeds) > _MAX_CALIBRATION else _FOLDS)
    folds = [seeds[start::_FOLDS][:_MAX_CALIBRATION] for start in starts]
    held_out_scores = []
    for fold in folds:
        rest = examples.filter(~np.isin(np.arange(len(examples)), fold))
        held_out_scores.append(
            np.stack(expert_log_odds(_train_models(rest, shipped, default), examples.take(fold)))
        )
    held, log_odds = examples.take(np.concatenate(folds)), np.concatenate(held_out_scores, axis=1)
    likelihoods = allowed_mask(held["allowed"]).astype(np.float32)
    likelihoods = likelihoods @ CONFUSION.T if default.has_rules else likelihoods
    forms = held["form"].to_numpy()
    parts = [
        (log_odds[:, forms == form], likelihoods[forms == form], start) for form, start in enumerate(default)
    ]
    return Pool(*(_best_weights(*part) for part in parts))


def _best_weights(log_odds: Floats, likelihoods: Floats, default: tuple[float, ...]) -> tuple[float, ...]:
    """The weights under which the seeds are likeliest. An expert whose default weight is 0 stays silent.

    `log_odds` is experts by pages by classes; `likelihoods` is the chance of each seed given each class.
    """
    from scipy import optimize  # A build without the user's seeds does without this import.

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        probabilities = softmax.softmax(np.einsum("e,epc->pc", weights, log_odds)).astype(np.float64)
        right = (probabilities * likelihoods).sum(axis=1, keepdims=True)
        gradient = np.einsum("pc,epc->e", probabilities * (1 - likelihoods / right), log_odds)
        away = weights - default
        return -np.log(right).sum() + _POOL_PRIOR * away @ away, gradient + 2 * _POOL_PRIOR * away

    bounds = [(0, _MAX_WEIGHT if weight else 0) for weight in default]
    return tuple(optimize.minimize(loss, default, jac=True, bounds=bounds).x.round(3).tolist())


def train(examples: pa.Table, shipped: pa.Table | None, *, has_rules: bool = True) -> Classifier:
    """All of training in one call. A build runs its three parts side by side."""
    pool = calibrate(examples, shipped, default_pool(examples, has_rules=has_rules))
    return _train_models(examples, shipped, pool)
