"""Context terms: pairs of kanji, and runs of katakana, letters or digits.

They need no analyser, so a build can take them from every article, and they do not depend on where an
analyser would cut a compound.
"""

import numpy as np

from enelink.text.arrays import Codes, Ints, Ints32
from enelink.text.codes import span_key, word_script
from enelink.text.kernels import kernel
from enelink.text.keys import scatter
from enelink.text.scripts import DIGIT, KANJI, KATAKANA, LOWER

TERM_MASK = (1 << 31) - 1
# Terms share this many slots in the table of their rarity.
RARITY_SLOTS = 1 << 20


@kernel()
def terms_at(folding: Ints, codes: Codes) -> Ints32:
    """For each character, the term that starts there, or 0."""
    terms = np.zeros(len(codes), np.int32)
    start = 0
    while start < len(codes):
        kind = word_script(codes[start])
        end = start + 1
        while end < len(codes) and word_script(codes[end]) == kind:
            end += 1
        if kind == KANJI:
            for at in range(start, max(end - 1, start + 1)):
                terms[at] = scatter(span_key(folding, codes, at, min(at + 2, end))) & TERM_MASK
        elif kind in (KATAKANA, LOWER, DIGIT) and end - start > 1:
            terms[start] = scatter(span_key(folding, codes, start, end)) & TERM_MASK
        start = end
    return terms
