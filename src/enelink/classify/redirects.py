"""Typing a redirect, which may be another name for its target or a different thing that the target covers."""

from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from enelink import data
from enelink.classify.linear import Floats
from enelink.classify.pages import Page, split_title
from enelink.classify.priors import PRIOR
from enelink.classify.softmax import normalised
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES, IGNORED, leaves_under
from enelink.text.keys import fold


class Relation(IntEnum):
    """How a page stands to the article that it redirects to."""

    NONE = 0
    ALIAS = 1
    UNKNOWN = 2
    SECTION = 3


# By relation: the chance that a redirect is about something else, and how far its own title is believed.
_DIFFERENT = np.array([0, 0.002, 0.15, 0.95], np.float32)
_TRUST = np.array([0, 0.3, 0.8, 1.0], np.float32)
# Of the different things, this share may be of any class.
_ANYTHING = 0.15
_IGNORED, _PERSON, _CHARACTER = (CLASS_INDEX[name] for name in (IGNORED, "Person", "Character"))


def relation(page: Page) -> Relation:
    """A redirect is an alias if its target's opening gives that name, or if it abbreviates the title."""
    if page.target is None:
        return Relation.NONE
    if page.target.disambiguation:
        return Relation.ALIAS
    if page.section:
        return Relation.SECTION
    (name, qualifier), (target, target_qualifier) = split_title(page.title), split_title(page.target.title)
    if qualifier and qualifier != target_qualifier:
        return Relation.UNKNOWN
    name, remaining = fold(name), iter(fold(target))
    abbreviates = all(character in remaining for character in name)
    named = abbreviates or name in map(fold, [*page.target.names, *page.target.readings])
    return Relation.ALIAS if named else Relation.UNKNOWN


@cache
def _others() -> Floats:
    """For each class of target, the classes of the different things that redirect to it."""
    others = np.zeros((len(CLASSES), len(CLASSES)), np.float32)
    for node, shares in data.rows("classify/redirects.tsv"):
        rows = [CLASS_INDEX[leaf] for leaf in leaves_under(node)]
        others[rows] = 0
        for name, share in (item.split(":") for item in shares.split()):
            others[rows, CLASS_INDEX[name]] = float(share)
    others += np.diag(1 - others.sum(axis=1))
    return np.asarray((1 - _ANYTHING) * others + _ANYTHING * PRIOR, np.float32)


def redirect_distribution(own: Floats, target: Floats, relations: NDArray[np.integer]) -> Floats:
    """Combine what each redirect's own title and categories say with what its target is."""
    # A list is about many things, so a plain redirect to one is as a redirect to a section.
    to_list = (target[:, _IGNORED] > 0.5) & (relations == Relation.UNKNOWN)
    relations = np.where(to_list, Relation.SECTION, relations)
    different = _DIFFERENT[relations, None]
    expected = (1 - different) * target + different * (target @ _others())
    likelihood = own / PRIOR
    # Nothing in a name tells a character from a person.
    likelihood[:, _CHARACTER] = np.maximum(likelihood[:, _CHARACTER], likelihood[:, _PERSON].clip(max=3))
    return normalised(expected * likelihood ** _TRUST[relations, None])
