"""Text as arrays of code points, and the keys and scripts of those, for kernels."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from enelink.text.kernels import kernel
from enelink.text.keys import BASE, MASK, VARIATION_SELECTORS, exact_key, fold, multiply_add, scatter

Array = NDArray[Any]

OTHER, HIRAGANA, KATAKANA, KANJI, LOWER, UPPER, DIGIT, SPACE, DOT = range(9)
_FOLDED = 0x30000  # No character from here on has another form.
_SELECTORS = (VARIATION_SELECTORS.start, VARIATION_SELECTORS.stop)


def encode(text: str) -> Array:
    """The code points of a text."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def starts_of(lengths: Sequence[int] | Array) -> Array:
    """Where each of several runs starts once they are joined, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def frozen(array: Array) -> Array:
    """A read-only view. Kernels are compiled for these, as the mapped arrays of a knowledge base are."""
    view = array.view()
    view.flags.writeable = False
    return view


@cache
def folding_table() -> Array:
    """For each code point, the factor and the term by which it extends a name's key."""
    table = np.stack([np.full(_FOLDED, BASE), np.arange(1, _FOLDED + 1)], axis=1)
    for code in range(_FOLDED):
        if (folded := fold(chr(code))) != chr(code):
            table[code] = pow(BASE, len(folded), MASK + 1), exact_key(folded)
    return frozen(table)


@kernel(forceinline=True)
def extend(folding: Array, key: int, code: int) -> int:
    """The key of a name with one more character."""
    if code < _FOLDED:
        return multiply_add(key, folding[code, 0], folding[code, 1])
    return key if _SELECTORS[0] <= code < _SELECTORS[1] else multiply_add(key, BASE, code + 1)


@kernel()
def span_key(folding: Array, codes: Array, start: int, end: int) -> int:
    """`name_key` of a span."""
    key = 0
    for at in range(start, end):
        key = extend(folding, key, codes[at])
    return key


@kernel()
def exact_span_key(codes: Array, start: int, end: int) -> int:
    """`exact_key` of a span."""
    key = 0
    for at in range(start, end):
        key = multiply_add(key, BASE, codes[at] + 1)
    return key


@kernel()
def pair(first: int, second: int) -> int:
    """One key for two."""
    return scatter(multiply_add(first, BASE, second + 1))


@kernel()
def script(code: int) -> int:
    """The script of a character, whatever its width. A sound mark counts as katakana."""
    if 0xFF01 <= code <= 0xFF5E:
        code -= 0xFEE0
    if 0x3041 <= code <= 0x3096 or 0x309D <= code <= 0x309F:
        return HIRAGANA
    if 0x3400 <= code <= 0x9FFF or code == 0x3005 or 0xF900 <= code <= 0xFAFF or code >= 0x20000:
        return KANJI
    if code in (0x30FB, 0xFF65, 0x3D, 0x30A0, 0xB7):
        return DOT
    if 0x3099 <= code <= 0x30FF or 0xFF66 <= code <= 0xFF9F:
        return KATAKANA
    if 0x30 <= code <= 0x39:
        return DIGIT
    if 0x41 <= code <= 0x5A:
        return UPPER
    if 0x61 <= code <= 0x7A or 0xC0 <= code < 0x2000 or 0xAC00 <= code <= 0xD7A3:
        return LOWER
    return SPACE if code in (0x20, 0x3000, 0xA0) else OTHER


@kernel()
def word_script(code: int) -> int:
    """`script` with letters of either case as one."""
    kind = script(code)
    return LOWER if kind == UPPER else kind
