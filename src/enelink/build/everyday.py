"""Marking the names that are also ordinary words or phrases: the film お葬式, the company レア."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from enelink.classify.gazetteer import GazetteerEntry
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES
from enelink.kb.catalogue import Strings
from enelink.kb.index import find
from enelink.kb.names import Lexicon
from enelink.kb.store import Arrays, group
from enelink.linking.candidates.variants import bare
from enelink.linking.everyday import EverydayWords
from enelink.linking.groups import COMMON, GROUP_OF, WORKS
from enelink.text.arrays import Mask
from enelink.text.keys import name_key

_LONGEST = 20  # Characters. Nobody writes a longer title by chance.
_BEST_KNOWN = 0.15
_AFTER_ANY_SURNAME = ("氏", "家")  # 武田氏 is a clan, and far more often Mr or Ms Takeda.
# Wikipedia qualifies a title whose bare form means something else. The analyser alone would not do, since
# it takes ガスト and ミスド for common nouns.
_MAY_BE_A_WORD = re.compile(r".{1,8} \(.+\)|[ぁ-ゖー]{1,4}")


def _best_known(entries: Sequence[GazetteerEntry]) -> set[str]:
    """The titles in the first part of each type's entries, which are in order of fame."""
    by_type = defaultdict(list)
    for entry in entries:
        by_type[entry.type].append(entry.title)
    return {title for titles in by_type.values() for title in titles[: int(_BEST_KNOWN * len(titles))]}


def everyday_titles(arrays: Arrays, lexicon: Lexicon, entries: Sequence[GazetteerEntry]) -> Mask:
    """Which of a Japanese lexicon's names of works, clans and little-known things read as ordinary words."""
    everyday, words = np.zeros(len(lexicon.keys), np.bool_), EverydayWords()
    titles, targets = Strings(**group(arrays, "titles")), arrays["pages.target"]
    leaves, well_known = arrays["pages.types"][targets, 0], _best_known(entries)
    for row in np.flatnonzero(WORKS[leaves] & (targets >= 0)).tolist():
        title = bare(titles[row])
        if len(title) <= _LONGEST and words.hides_title(
            title, CLASSES[leaves[row]], titles[row] in well_known
        ):
            name = find(lexicon.buckets, lexicon.keys, name_key(title))
            if name >= 0 and WORKS[lexicon.types[name]]:
                everyday[name] = True
    for row in np.flatnonzero((leaves == CLASS_INDEX["Family"]) & (targets >= 0)).tolist():
        name = find(lexicon.buckets, lexicon.keys, name_key(title := bare(titles[row])))
        if name >= 0 and title.endswith(_AFTER_ANY_SURNAME):
            everyday[name] = True
    for entry in entries:
        title, leaf = bare(entry.title), CLASS_INDEX[entry.type]
        doubtful = GROUP_OF[leaf] < COMMON and entry.title not in well_known
        if doubtful and _MAY_BE_A_WORD.fullmatch(entry.title) and words.is_one_word(title):
            name = find(lexicon.buckets, lexicon.keys, name_key(title))
            if name >= 0 and lexicon.types[name] == leaf:
                everyday[name] = True
    return everyday
