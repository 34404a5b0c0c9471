"""Text as arrays of code points, and the keys and scripts of those, for kernels."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from enelink.text import scripts
from enelink.text.arrays import Codes, Ints
from enelink.text.kernels import kernel
from enelink.text.keys import BASE, MASK, VARIATION_SELECTORS, exact_key, fold, multiply_add, scatter
from enelink.text.scripts import LOWER, UPPER

Array = NDArray[Any]  # Where the element type varies. Otherwise, see `arrays`.
_Element = TypeVar("_Element", bound=np.generic)

_FOLDED = 0x30000  # No character from here on has another form.
_SELECTORS = (VARIATION_SELECTORS.start, VARIATION_SELECTORS.stop)


def encode(text: str) -> Codes:
    """The code points of a text."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def starts_of(lengths: Sequence[int] | Array) -> Ints:
    """Where each of several runs starts once they are joined, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def frozen(array: NDArray[_Element]) -> NDArray[_Element]:
    """A read-only view. Kernels are compiled for these, as the mapped arrays of a knowledge base are."""
    view = array.view()
    view.flags.writeable = False
    return view


@cache
def folding_table() -> Ints:
    """For each code point, the factor and the term by which it extends a name's key."""
    table = np.stack([np.full(_FOLDED, BASE), np.arange(1, _FOLDED + 1)], axis=1)
    for code in range(_FOLDED):
        if (folded := fold(chr(code))) != chr(code):
            table[code] = pow(BASE, len(folded), MASK + 1), exact_key(folded)
    return frozen(table)


@kernel(forceinline=True)
def extend(folding: Ints, key: int, code: int) -> int:
    """The key of a name with one more character."""
    if code < _FOLDED:
        return multiply_add(key, folding[code, 0], folding[code, 1])
    return key if _SELECTORS[0] <= code < _SELECTORS[1] else multiply_add(key, BASE, code + 1)


@kernel()
def span_key(folding: Ints, codes: Codes, start: int, end: int) -> int:
    """`name_key` of a span."""
    key = 0
    for at in range(start, end):
        key = extend(folding, key, codes[at])
    return key


@kernel()
def exact_span_key(codes: Codes, start: int, end: int) -> int:
    """`exact_key` of a span."""
    key = 0
    for at in range(start, end):
        key = multiply_add(key, BASE, codes[at] + 1)
    return key


@kernel()
def pair(first: int, second: int) -> int:
    """One key for two."""
    return scatter(multiply_add(first, BASE, second + 1))


script = kernel()(scripts.script)


@kernel()
def word_script(code: int) -> int:
    """`script` with letters of either case as one."""
    kind = script(code)
    return LOWER if kind == UPPER else kind
