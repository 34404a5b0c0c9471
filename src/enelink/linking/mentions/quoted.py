"""Works whose titles stand in quotes. Only there does an everyday phrase name one."""

import numpy as np

from enelink.kb.names import DERIVED, EVERYDAY, Lexicon
from enelink.linking.groups import WORKS
from enelink.linking.mentions.lexicon import position_of
from enelink.text.arrays import Codes, Ints
from enelink.text.codes import script, span_key
from enelink.text.kernels import kernel
from enelink.text.keys import MAX_NAME
from enelink.text.scripts import KANJI, KATAKANA

_QUOTED = tuple(map(ord, "をがはのもでに"))  # Particles that follow a title, where と would follow speech.


@kernel()
def _as_a_title(codes: Codes, start: int, end: int) -> bool:
    """Whether a span is quoted as the title of a work is."""
    if codes[start - 1] == ord("「") and codes[end] == ord("」"):
        introduced = script(codes[start - 2]) in (KANJI, KATAKANA) and codes[end + 1] != ord("と")
        return introduced or codes[end + 1] in _QUOTED
    return bool(codes[start - 1] == ord("『") and codes[end] == ord("』"))


@kernel()
def quoted_works(lexicon: Lexicon, folding: Ints, codes: Codes) -> tuple[Ints, Ints]:
    """The offsets and positions of the works that are named in quotes, even if by an everyday phrase."""
    offsets, positions = np.empty((len(codes) // 3, 2), np.int64), np.empty(len(codes) // 3, np.int64)
    count = start = 0
    for at in range(len(codes)):
        if codes[at] in (ord("「"), ord("『")):
            start = at + 1
        elif codes[at] in (ord("」"), ord("』")) and 0 < start < at <= start + MAX_NAME:
            name = position_of(lexicon, span_key(folding, codes, start, at))
            work = name >= 0 and lexicon.grades[name] >= EVERYDAY and WORKS[lexicon.types[name]]
            if work and lexicon.grades[name] != DERIVED and _as_a_title(codes, start, at):
                offsets[count, 0], offsets[count, 1], positions[count] = start, at, name
                count += 1
            start = 0
    return offsets[:count], positions[:count]
