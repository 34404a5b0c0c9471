"""Examples as the arrays that the student trains on, read by the package's own features."""

from typing import NamedTuple

import numpy as np
from examples import NO_LEAF, Example, Span

from enelink.ene.hierarchy import CLASS_INDEX, CONCEPT
from enelink.kb import names as grades
from enelink.kb.names import Lexicon
from enelink.linking.groups import GROUP_OF, GROUPS, mask_under
from enelink.linking.mentions import analysis
from enelink.linking.mentions.network_features import lexicon_matches, token_features
from enelink.linking.mentions.proposals import BEGINS, ENDS, TAGGER_OUTPUTS
from enelink.text.codes import folding_table
from enelink.text.language import language
from enelink.text.word_vectors import word_vectors

_AFTER_A_SENTENCE = ("", "", "\n", "\n\n", "\n\n", "\n\n")
_WORKS = np.flatnonzero(mask_under("Art", "Product_Other", "Show_Organization", "Magazine"))
_NAME_LEAVES = np.flatnonzero(GROUP_OF < GROUPS)


class Prepared(NamedTuple):
    """`targets` has the tagger's columns. `names` goes by first token and the one after the last."""

    codes: np.ndarray
    bounds: np.ndarray
    breaks: np.ndarray
    matches: np.ndarray
    features: np.ndarray
    targets: np.ndarray
    either: np.ndarray  # Whether a token's groups are those allowed, not probabilities.
    known: np.ndarray  # Whether anything is known of a token.
    names: dict[tuple[int, int], Span]


def _crowded(matches: np.ndarray, names: dict, roles: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Matches as the whole of Wikipedia would give: most names, most nouns, and works named by any phrase."""
    rows = {(begin, end): (leaf, grade) for begin, end, leaf, grade in matches.tolist()}
    for tokens, span in names.items():
        if span.groups.max() > 0.5 and random.random() < 0.6:
            alike = _NAME_LEAVES[GROUP_OF[_NAME_LEAVES] == span.groups.argmax()]
            leaf = random.choice(alike) if span.leaf == NO_LEAF else span.leaf
            leaf = leaf if random.random() < 0.8 else random.choice(_NAME_LEAVES)
            rows.setdefault(tokens, (leaf, random.choice([grades.DOUBTFUL, grades.LIKELY, grades.KNOWN])))
    for begin in np.flatnonzero(random.random(len(roles) - 4) < 0.25).tolist():
        end, grade = begin + int(random.choice([1, 1, 1, 2, 2, 3, 4])), random.integers(1, grades.KNOWN + 1)
        nouns = (roles[begin:end] & analysis.FIRST).all()
        if nouns and end - begin < 3 and random.random() < 0.6:
            rows.setdefault((begin, end), (CLASS_INDEX[CONCEPT], grade))
        elif not (roles[begin:end] & analysis.BREAK).any() and random.random() < 0.3:
            rows.setdefault((begin, end), (random.choice(_WORKS), grade))
    return np.array([(*tokens, *entry) for tokens, entry in sorted(rows.items())], np.int64).reshape(-1, 4)


def prepare(
    examples: list[Example], lexicon: Lexicon, crowded: bool, random: np.random.Generator
) -> Prepared:
    """Some of the lexicon's names are hidden, so that the student does not depend on them."""
    text, spans = "", []
    for example in examples:
        spans += [(len(analysis.WALL) + len(text), span) for span in example.spans]
        ended = example.text.endswith("。")
        text += example.text + (_AFTER_A_SENTENCE[random.integers(6)] if ended else analysis.WALL)
    batch, folding = analysis.join([text]), folding_table()
    tokens = analysis.tokenize(batch, language("ja"), folding, analysis.NO_CUTS)
    count = len(tokens.words)
    breaks = tokens.roles & analysis.BREAK > 0
    targets, either = np.zeros((count, TAGGER_OUTPUTS), np.float32), np.zeros(count, bool)
    known, names, bounds = ~breaks, {}, tokens.bounds.tolist()
    edges = np.array([(shift + span.start, shift + span.end) for shift, span in spans]).reshape(-1, 2)
    firsts, afters = (
        tokens.bounds.searchsorted(edges[:, 0], "right") - 1,
        tokens.bounds.searchsorted(edges[:, 1]),
    )
    for (shift, span), first, after in zip(spans, firsts.tolist(), afters.tolist(), strict=True):
        chance = min(span.groups.sum(), 1)
        if chance and (bounds[first], bounds[after]) == (shift + span.start, shift + span.end):
            names[first, after] = span
            targets[first:after, :GROUPS] += span.groups
            targets[first, BEGINS] += chance
            targets[after - 1, ENDS] += chance
            either[first:after] = span.either
        elif not 0 < chance < 0.3:
            known[first:after] = False
    inside = np.where(either, 1, targets[:, :GROUPS].sum(axis=1))
    targets[:, BEGINS:] /= np.maximum(inside, 1e-6)[:, None]
    targets[:, :GROUPS] /= np.maximum(inside, 1)[:, None]
    targets[:, GROUPS] = np.maximum(1 - inside, 0)
    matches = lexicon_matches(lexicon, folding, batch.codes, tokens)
    matches = matches[random.random(len(matches)) > random.choice([0.05, 0.2, 0.5])]
    if crowded:
        matches = _crowded(matches, names, tokens.roles, random)
    features = token_features(word_vectors(), folding, batch.codes, tokens, matches)
    return Prepared(batch.codes, tokens.bounds, breaks, matches, features, targets, either, known, names)
