"""From the votes of rules to a distribution over the classes.

A rule names what an individual would be. Whether the page is about an individual at all, or about a
general noun, is weighed apart from that, by the cues.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse, special

from enelink import data
from enelink.classify import priors
from enelink.classify.definition import OVERVIEW
from enelink.classify.linear import Floats
from enelink.classify.rules import all_rules
from enelink.classify.softmax import normalised
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES, CONCEPT, at_level, leaves_under

# Alone, a vote gives its types the odds of its precision. Two that agree multiply theirs, and by this too.
_AGREEMENT = 3.0
# Each later choice in `A|B|C` is this much less likely than the one before.
_NEXT_CHOICE = 0.4
# Beyond these log-odds further votes count half, so that strong votes on both sides leave some doubt.
_DAMPED_FROM = 5.0
_PRECISE = 0.95
# A defining noun this precise weakens the votes for quite another kind of thing, since pages borrow infoboxes
# and sit in their topic's categories. It weakens them more if the title agrees with it, or in an overview.
_DEFINING = 0.85
_AGAINST_DEFINITION = 0.7
_AGAINST_BOTH = 0.4
# A work's page has the boxes and categories of its adaptations too, so each medium is a kind of its own.
_MEDIA = ("Book", "Broadcast_Program", "Movie")
# Where the first infobox and the definition disagree, every vote counts less: neither side is sure.
_DISPUTED = 0.7
# A named thing that is defined by an abstract noun seldom is a Concept.
_NAMED_CONCEPT = 0.2
# Infoboxes and categories of stations or people are seldom found on a general noun's page.
_INDIVIDUALITY = {"infobox": 0.7, "category": 0.4, "qualifier": 0.7, "section": 0.5}


class Cue(NamedTuple):
    name: str
    field: str
    pattern: str
    weight: float


CUES = [
    Cue(name, field, pattern, float(weight))
    for name, field, pattern, weight in data.rows("ja/classify/cues.tsv")
]


def find_cues(fields: Mapping[str, Sequence[str]]) -> NDArray[np.bool_]:
    """Pages by `CUES`, given each field's text for every page."""
    texts = {field: pa.array(values, pa.string()) for field, values in fields.items()}
    found = [pc.match_substring_regex(texts[cue.field], cue.pattern) for cue in CUES]
    return np.column_stack([column.to_numpy(zero_copy_only=False) for column in found])


class _Tables(NamedTuple):
    """By rule. `strength` is in log-odds, `individuality` speaks for a named thing.

    `outcome` is a row of `shares`, and `proposes` is false for a hint.
    """

    strength: Floats
    individuality: Floats
    precise: NDArray[np.bool_]
    proposes: NDArray[np.bool_]
    outcome: NDArray[np.int32]
    shares: Floats


def shares_of(types: str) -> Floats:
    """How a rule's vote is divided among the classes."""
    shares = np.zeros(len(CLASSES), np.float32)
    for place, node in enumerate(types.split("|")):
        leaves = [CLASS_INDEX[leaf] for leaf in leaves_under(node)]
        shares[leaves] += _NEXT_CHOICE**place * priors.PRIOR[leaves] / priors.PRIOR[leaves].sum()
    return shares / (shares.sum() or 1)


@cache
def _tables() -> _Tables:
    rules = all_rules()
    outcomes = {types: number for number, types in enumerate(dict.fromkeys(rule.types for rule in rules))}
    shares = np.array([shares_of(types) for types in outcomes])
    outcome = np.array([outcomes[rule.types] for rule in rules], np.int32)
    precision = np.array([rule.precision for rule in rules], np.float32).clip(max=0.999)
    strength = np.log1p(_AGREEMENT * precision / (1 - precision))
    individual = shares @ np.array([name in priors.INDIVIDUAL for name in CLASSES], np.float32)
    individuality = (
        np.array([_INDIVIDUALITY.get(rule.source, 0) for rule in rules], np.float32) * individual[outcome]
    )
    precise = np.array([rule.source in ("infobox", "category") for rule in rules]) & (precision >= _PRECISE)
    proposes = np.array([rule.source != "hint" for rule in rules])
    return _Tables(strength, individuality, precise, proposes, outcome, shares)


class _Conflicts(NamedTuple):
    """The first three are by rule. `apart` is outcomes by outcomes, with a last row of false for none."""

    defines: NDArray[np.bool_]
    titles: NDArray[np.bool_]
    overview: NDArray[np.bool_]
    apart: NDArray[np.bool_]


@cache
def _conflicts() -> _Conflicts:
    rules = all_rules()
    branches = np.array([name if name in _MEDIA else at_level(name, 3) for name in CLASSES])
    reached = ((_tables().shares > 0) @ (branches[:, None] == np.unique(branches))).astype(np.float32)
    return _Conflicts(
        np.array([r.source == "head" and r.precision >= _DEFINING and r.types != CONCEPT for r in rules]),
        np.array([rule.source in ("title", "qualifier") for rule in rules]),
        np.array([rule.pattern == f"^{OVERVIEW}" for rule in rules]),
        np.vstack([reached @ reached.T == 0, np.zeros(len(reached), bool)]),
    )


def _discounts(rules: NDArray[np.int32], weights: Floats, lengths: NDArray[np.int32]) -> Floats:
    """What is left of each vote beside its page's definition. `lengths` counts each page's votes."""
    conflicts, outcomes = _conflicts(), _tables().outcome[rules]
    pages = np.repeat(np.arange(len(lengths)), lengths)
    # Of the head rules' votes, only that of the main defining phrase has full weight.
    defining = conflicts.defines[rules] & (weights == 1)
    defined = np.full(len(lengths), -1)
    defined[pages[defining]] = outcomes[defining]
    against = conflicts.apart[defined[pages], outcomes] & _tables().proposes[rules]
    backed = np.zeros(len(lengths), bool)
    backed[pages[(conflicts.titles[rules] & ~against) | (conflicts.overview[rules] & defining)]] = True
    left = np.where(backed[pages], _AGAINST_BOTH, _AGAINST_DEFINITION)
    # Only a first infobox has more than full weight.
    disputed = np.isin(pages, pages[against & (weights > 1)])
    return (np.where(against, left, 1) * np.where(disputed, _DISPUTED, 1)).astype(np.float32)


def _strengths(described: pa.Table) -> sparse.csr_array:
    """Pages by rules."""
    votes = described["votes"].combine_chunks()
    rules = votes.flatten().to_numpy()
    weights, lengths = pc.list_flatten(described["vote_weights"]).to_numpy(), votes.value_lengths().to_numpy()
    values = weights * _discounts(rules, weights, lengths) * _tables().strength[rules]
    starts = np.append(0, np.cumsum(lengths))
    return sparse.csr_array((values, rules, starts), shape=(len(votes), len(all_rules())))


def rule_distribution(described: pa.Table) -> Floats:
    """Pages by classes, from the `votes`, `vote_weights` and `generality` columns."""
    tables, votes = _tables(), _strengths(described)
    odds = np.zeros((len(described), len(CLASSES)), np.float32)
    outcomes, proposes = tables.outcome[votes.indices], tables.proposes[votes.indices]
    _add_odds(votes.indptr.astype(np.int64), outcomes, votes.data, proposes, tables.shares, odds)
    general = special.expit(described["generality"].to_numpy() - votes @ tables.individuality)[:, None]
    as_general = normalised(priors.GENERAL + odds @ sparse.csr_array(priors.KINDS))
    odds[:, CLASS_INDEX[CONCEPT]] *= _NAMED_CONCEPT
    return np.asarray(general * as_general + (1 - general) * normalised(priors.NAMED + odds), np.float32)


def rule_contributions(described: pa.Table, classes: NDArray[np.integer]) -> sparse.csr_array:
    """Pages by rules: the strength of each vote that agrees with the page's class."""
    tables, votes = _tables(), _strengths(described)
    agrees = (tables.shares + tables.shares @ sparse.csr_array(priors.KINDS)) > 0
    votes.data *= agrees[tables.outcome[votes.indices], np.repeat(classes, np.diff(votes.indptr))]
    return votes


def has_precise_vote(described: pa.Table, classes: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Whether a precise infobox or category rule speaks for each page's class."""
    return np.asarray(rule_contributions(described, classes) @ _tables().precise > 0)


def has_proposal(described: pa.Table) -> NDArray[np.bool_]:
    """Whether any rule proposes a type for each page."""
    return np.asarray(_strengths(described) @ _tables().proposes > 0)


@numba.njit(cache=True)
def _add_odds(
    starts: NDArray[np.int64],
    outcomes: NDArray[np.int32],
    strengths: Floats,
    proposes: NDArray[np.bool_],
    shares: Floats,
    odds: Floats,
) -> None:
    """`starts` cuts the votes into pages. `outcomes` are rows of `shares`; a hint's `proposes` is false.

    Every vote for a class adds to its row of `total` (0 for hints, 1 for the rest), and the vote that is
    surest of the class sets its share.
    """
    total, share = np.zeros((2, shares.shape[1]), np.float32), np.zeros(shares.shape[1], np.float32)
    for row in range(len(odds)):
        total[:], share[:] = 0, 0
        for vote in range(starts[row], starts[row + 1]):
            strength, given, added = strengths[vote], shares[outcomes[vote]], total[int(proposes[vote])]
            certainty = np.float32(-np.expm1(-strength) * proposes[vote])
            for kind in range(len(share)):
                added[kind] += strength * (given[kind] > 0)
                share[kind] = max(share[kind], given[kind] * certainty)
        for kind in range(len(share)):
            if share[kind] > 0:
                tempered = min(total[1, kind], (total[1, kind] + _DAMPED_FROM) / 2)
                odds[row, kind] = share[kind] * np.exp(min(total[0, kind] + tempered, 30)) / _AGREEMENT
