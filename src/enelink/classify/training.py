"""Training the default classifier on seeds, and on the pages that the rules are sure of."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from enelink.classify import calibration, gazetteer, softmax
from enelink.classify.default import Classifier, Pool, Weights, allowed_mask, expert_log_odds, restricted
from enelink.classify.evidence import rule_distribution
from enelink.classify.features import BARE, PAGE_GROUPS, TITLE_GROUPS, describe
from enelink.classify.linear import Floats, LinearModel
from enelink.classify.pages import Page
from enelink.classify.priors import PRIOR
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

# Measured on a sample of real pages. A dump with enough of the gazetteer's titles fits its own.
_SHIPPED_POOL = Pool(
    Weights(0.5, 0.72, 0.0, 1.0, 1.0), Weights(0.7, 0.33, 0.3, 1.0, 1.0), Weights(0.88, 0.12, 0.15, 1.0, 1.0)
)
_NO_RULES = Pool(Weights(0.0, 1.0, 0.0, 1.0, 0.0), *[Weights(0.0, 0.4, 0.8, 1.0, 0.0)] * 2)

_MAX_CALIBRATION = 5000
_FOLDS = 3


def shipped_titles(
    limit: int | None = None, without: Collection[str] = (), held_out: Collection[str] = ()
) -> pa.Table:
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
    titles = [(entry.title, entry.type) for entry in gazetteer.shipped() if entry.title not in held_out]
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


def default_pool(*, has_rules: bool) -> Pool:
    """The experts' weights before any are fitted."""
    return _SHIPPED_POOL if has_rules else _NO_RULES


def fit_to_gazetteer(
    classifier: Classifier, held_out: pa.Table, importance: Floats
) -> tuple[Pool, dict[str, Any]]:
    """Weigh the experts by the gazetteer's pages that they were not trained on, and report on those."""
    allowed = np.eye(len(CLASSES), dtype=np.float32)[held_out["gazetteer_class"].to_numpy()]
    log_odds = np.stack(expert_log_odds(classifier, held_out))
    pages = calibration.HeldOut(log_odds, allowed, held_out["form"].to_numpy(), importance)
    return calibration.fit_to_gazetteer(pages, classifier.pool)


def fit_to_seeds(examples: pa.Table, shipped: pa.Table | None, start: Pool) -> Pool:
    """Weigh the experts by cross-validation on the user's seeds, if there are enough."""
    seeds = np.random.default_rng(0).permutation(np.flatnonzero(examples["from_user"].to_numpy()))
    if len(seeds) < calibration.MIN_PAGES:
        return start
    # One fold of a large set of seeds is enough.
    firsts = range(1 if len(seeds) > _MAX_CALIBRATION else _FOLDS)
    folds = [seeds[first::_FOLDS][:_MAX_CALIBRATION] for first in firsts]
    held_out_scores = []
    for fold in folds:
        models = _train_models(examples.filter(~np.isin(np.arange(len(examples)), fold)), shipped, start)
        held_out_scores.append(np.stack(expert_log_odds(models, examples.take(fold))))
    held_out = examples.take(np.concatenate(folds))
    pages = calibration.HeldOut(
        np.concatenate(held_out_scores, axis=1),
        allowed_mask(held_out["allowed"]).astype(np.float32),
        held_out["form"].to_numpy(),
        np.ones(len(held_out), np.float32),
    )
    return calibration.fit_pool(pages, start, is_typical=True)


def train(examples: pa.Table, shipped: pa.Table | None, *, has_rules: bool = True) -> Classifier:
    """Training in one call, with no pages held out. A build trains the two models side by side."""
    return _train_models(
        examples, shipped, fit_to_seeds(examples, shipped, default_pool(has_rules=has_rules))
    )
