"""What the linker knows of each article, in the shape that kernels take."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from enelink.text.arrays import Bytes, Codes, Floats, Ints, Ints32, Mask
from enelink.text.kernels import as_int64, kernel

CONFIDENT = 0.75  # From this confidence on, an article's type is taken as a fact.


class Articles(NamedTuple):
    """Arrays by row. Article `r` has the terms from `term_starts[r]` on, and likewise links and title."""

    types: Bytes
    type_confidence: Floats
    inlinks: Ints32
    country_row: Ints32  # The row of the first country that it links to, or -1.
    years: NDArray[np.int16]  # The year that its title is about, or 0.
    in_gazetteer: Mask  # Whether the gazetteer has it.
    term_starts: Ints
    terms: Ints32  # Those of the title come first.
    title_terms: Bytes  # How many those are.
    rarity: Bytes  # By a term's slot, from 0 to 255.
    link_starts: Ints
    links: Ints32
    title_starts: Ints
    titles: Bytes


@kernel()
def read_title(codes: Codes, articles: Articles, row: int) -> tuple[int, int]:
    """Fill `codes` with as much of a title as fits. Returns its length without its qualifier, and with it."""
    utf8, at, end = articles.titles, articles.title_starts[row], articles.title_starts[row + 1]
    length = bare = 0
    while at < end and length < len(codes):
        size = 1 + (utf8[at] >= 0xC0) + (utf8[at] >= 0xE0) + (utf8[at] >= 0xF0)
        code = as_int64(utf8[at]) & (0xFF >> (size + (size > 1)))
        for following in range(at + 1, at + size):
            code = code << 6 | utf8[following] & 0x3F
        if code == ord("(") and length > 1 and codes[length - 1] == ord(" ") and not bare:
            bare = length - 1
        codes[length] = code
        at, length = at + size, length + 1
    return bare or length, length
