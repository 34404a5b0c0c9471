"""Training the default classifier on seeds, and on the pages that the rules are sure of."""

from collections import Counter
from collections.abc import Callable, Collection

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from enelink.classify import gazetteer, softmax
from enelink.classify.default import Classifier, Pool, allowed_mask, opinions, restricted
from enelink.classify.evidence import rule_distribution
from enelink.classify.features import BARE, PAGE_GROUPS, STRUCTURED, TITLE_GROUPS, describe
from enelink.classify.linear import Floats, LinearModel
from enelink.classify.pages import Page
from enelink.classify.priors import PRIOR
from enelink.classify.rules import all_rules
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES, IGNORED

_USERS_IMPORTANCE = 2.0
_HIDING_TITLE, _HIDING_PAGE = 0.15, 0.35
# Fewer of the user's seeds than this say too little about the experts to change the pool.
_MIN_CALIBRATION = 30
_MAX_CALIBRATION = 5000
_FOLDS = 3
# The default pool counts as much as about this many seeds.
_POOL_PRIOR = 10.0
_SMALL_DUMP = Pool((0.3, 0.8, 0.0, 1.0), (0.6, 0.35, 0.3, 1.0), (0.8, 0.15, 0.18, 1.0))
_LARGE_DUMP = Pool((0.2, 0.9, 0.0, 1.0), (0.4, 0.35, 0.45, 1.0), (0.45, 0.15, 0.5, 1.0))
_NO_RULES = Pool((0.0, 1.0, 0.0, 1.0), (0.0, 0.7, 1.0, 1.0), (0.0, 0.7, 1.0, 1.0))
# With this many examples, the pool is half way from that for a small dump to that for a large one.
_GROWN_EXAMPLES = 10_000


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
    for title, name in [*((entry.title, entry.type) for entry in gazetteer.shipped()), *patterns]:
        ranks[name] += 1
        examples.append((ranks[name] / PRIOR[CLASS_INDEX[name]] ** 0.5, title, CLASS_INDEX[name]))
    examples = sorted(examples)[:limit]
    table = describe([Page(title) for _, title, _ in examples], "ja", without).select(list(TITLE_GROUPS))
    return table.append_column("label", pa.array([label for _, _, label in examples], pa.uint8()))


def _targets(examples: pa.Table) -> Floats:
    """The rules' distribution, sharpened, within what the page's seed allows."""
    targets = softmax.normalised(rule_distribution(examples) ** 2)
    targets[examples["disambiguation"].to_numpy()] = np.eye(len(CLASSES))[CLASS_INDEX[IGNORED]]
    return restricted(targets, examples["allowed"])


def _importance(examples: pa.Table) -> Floats:
    return np.where(examples["from_user"].to_numpy(), _USERS_IMPORTANCE, 1).astype(np.float32)


def _fit(
    features: pa.Table, targets: Floats, importance: Floats, groups: dict[str, str], hiding: float
) -> LinearModel:
    """Fit as if the classes were as common as the prior says, which neither gazetteer nor sample makes them."""
    counts = importance @ targets + 20 * len(CLASSES) * PRIOR
    model = softmax.fit(
        features.select(list(groups)),
        targets,
        importance,
        bias=np.log(counts / counts.sum()),
        sources=groups,
        hiding=hiding,
        min_count=1 if len(targets) < 1000 else 2,
    )
    model.weights[-1] = np.log(PRIOR)
    return model


def train_title_model(examples: pa.Table, shipped: pa.Table | None) -> LinearModel:
    """`examples` are described pages with two more columns: `allowed` (class numbers) and `from_user`."""
    features, targets, importance = (
        examples.select(list(TITLE_GROUPS)),
        _targets(examples),
        _importance(examples),
    )
    if shipped is not None:
        labels = shipped["label"].to_numpy()
        features = pa.concat_tables([features, shipped.drop_columns("label").cast(features.schema)])
        targets = np.concatenate([targets, np.eye(len(CLASSES), dtype=np.float32)[labels]])
        importance = np.append(importance, np.ones(len(labels), np.float32))
    return _fit(features, targets, importance, TITLE_GROUPS, _HIDING_TITLE)


def train_page_model(examples: pa.Table) -> LinearModel:
    examples = examples.filter(pa.array(examples["form"].to_numpy() != BARE))
    return _fit(examples, _targets(examples), _importance(examples), PAGE_GROUPS, _HIDING_PAGE)


def calibrate(examples: pa.Table, shipped: Callable[[], pa.Table | None], *, has_rules: bool) -> Pool:
    """Weigh the experts by how well they foretell the user's seeds that they were not trained on.

    The gazetteer is no use for this: its titles are the easy ones. `shipped` is called only if needed.
    """
    default = (
        _default_pool(int((examples["form"].to_numpy() == STRUCTURED).sum())) if has_rules else _NO_RULES
    )
    seeds = np.flatnonzero(examples["from_user"].to_numpy())
    if len(seeds) < _MIN_CALIBRATION:
        return default
    seeds = np.random.default_rng(0).permutation(seeds)
    # One fold of a large set of seeds is enough.
    folds = [
        seeds[start::_FOLDS][:_MAX_CALIBRATION]
        for start in range(1 if len(examples) > _MAX_CALIBRATION else _FOLDS)
    ]
    heard, titles = [], shipped()
    for fold in folds:
        rest = examples.filter(~np.isin(np.arange(len(examples)), fold))
        classifier = Classifier(train_title_model(rest, titles), train_page_model(rest), default)
        heard.append(np.stack(opinions(classifier, examples.take(fold))))
    held, lifts = examples.take(np.concatenate(folds)), np.concatenate(heard, axis=1)
    allowed, forms = allowed_mask(held["allowed"]), held["form"].to_numpy()
    parts = [(lifts[:, forms == form], allowed[forms == form], start) for form, start in enumerate(default)]
    return Pool(*(_best_weights(*part) for part in parts))


def _default_pool(examples: int) -> Pool:
    """The more whole articles the page model has seen, the more it takes over from the rules."""
    grown = examples / (examples + _GROWN_EXAMPLES)
    weights = (1 - grown) * np.array(_SMALL_DUMP) + grown * np.array(_LARGE_DUMP)
    return Pool(*map(tuple, weights.round(3).tolist()))


def _best_weights(lifts: Floats, allowed: NDArray[np.bool_], default: tuple[float, ...]) -> tuple[float, ...]:
    """The weights under which the allowed classes are likeliest. `lifts` is experts by pages by classes."""
    from scipy import optimize  # A build without the user's seeds does without this import.

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        probabilities = softmax.softmax(np.einsum("e,epc->pc", weights, lifts)).astype(np.float64)
        right = (probabilities * allowed).sum(axis=1, keepdims=True)
        gradient = np.einsum("pc,epc->e", probabilities * (1 - allowed / right), lifts)
        away = weights - default
        return -np.log(right).sum() + _POOL_PRIOR * away @ away, gradient + 2 * _POOL_PRIOR * away

    best = optimize.minimize(loss, default, jac=True, method="L-BFGS-B", bounds=[(0, 4)] * len(default))
    return tuple(best.x.round(3).tolist())


def train(examples: pa.Table, shipped: pa.Table | None, *, has_rules: bool = True) -> Classifier:
    """All of training in one call. A build runs the three parts side by side."""
    pool = calibrate(examples, lambda: shipped, has_rules=has_rules)
    return Classifier(train_title_model(examples, shipped), train_page_model(examples), pool)
