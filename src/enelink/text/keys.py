"""The 63-bit keys under which names are stored.

A key is a polynomial hash of code points, so a kernel can extend it one character at a time and get
the same number as these functions, which need neither numba nor numpy.
"""

import unicodedata

MASK = (1 << 63) - 1
BASE = 0x5851F42D4C957F2D
MAX_NAME = 80  # Characters. Longer names are neither collected nor looked for.

# Writers put these in a name or leave them out as they please.
_SEPARATORS = dict.fromkeys(map(ord, " \t・·•=゠_\u200b\ufeff"))
VARIATION_SELECTORS = range(0xE0100, 0xE01F0)
_DROPPED = _SEPARATORS | dict.fromkeys([*range(0xFE00, 0xFE10), *VARIATION_SELECTORS])


def fold(name: str) -> str:
    """A name without its width, case, spacing and middle dots. Each character folds on its own."""
    return unicodedata.normalize("NFKD", name).casefold().translate(_DROPPED)


def multiply_add(key: int, factor: int, term: int) -> int:
    """One step of the hash, in 63 bits."""
    if getattr(key, "ndim", 0):  # An array of keys, which wraps around by itself.
        return (key * factor + term) & MASK
    return (int(key) * int(factor) + int(term)) & MASK


def exact_key(text: str) -> int:
    """The key of a string exactly as it is written. The empty string's is 0."""
    key = 0
    for character in text:
        key = (key * BASE + ord(character) + 1) & MASK
    return key


def name_key(name: str) -> int:
    """The key that all the ways of writing a name share, as far as `fold` goes."""
    return exact_key(fold(name))


def scatter(key: int) -> int:
    """Spread a key's information over all its bits, so that any of them can pick a bucket."""
    key = multiply_add(key ^ (key >> 31), BASE, 0)
    return key ^ (key >> 29)
