"""Kernels that write plain text as UTF-8: entities decoded, and runs of spaces made one."""

import numpy as np
from numba import njit

from enelink.wiki.lexicon import Bytes, Lexicon, key_of, slot_of
from enelink.wiki.tags import NEWLINE, SPACE

AMPERSAND, HASH, SEMICOLON, TAB = b"&#;\t"
_NO_BREAK_SPACE = 0xA0
_LONGEST_ENTITY = 10


@njit(cache=True)
def write_text(text: Bytes, start: int, end: int, out: Bytes, size: int, entities: Lexicon) -> int:
    """Append text[start:end] to out[:size], and give the new size."""
    while start < end:
        byte = text[np.uint64(start)]
        start += 1
        if byte > SPACE and byte != AMPERSAND:
            out[np.uint64(size)] = byte
            size += 1
        elif byte == AMPERSAND:
            point, start = _entity(text, start, end, entities)
            size = write_character(point, out, size)
        elif byte in (SPACE, TAB, NEWLINE) and out[size - 1] > SPACE:
            out[size] = SPACE
            size += 1
    return size


@njit(cache=True)
def write_character(point: int, out: Bytes, size: int) -> int:
    """Append a code point, or nothing for 0, and give the new size."""
    if point <= SPACE or point == _NO_BREAK_SPACE:
        out[size] = SPACE
        return size + (point > 0 and out[size - 1] > SPACE)
    following = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
    out[size] = point >> 6 * following | (0xFF80 >> following & 0xFF if following else 0)
    for place in range(following):
        out[size + following - place] = 0x80 | point >> 6 * place & 0x3F
    return size + following + 1


@njit(cache=True)
def _entity(text: Bytes, start: int, end: int, entities: Lexicon) -> tuple[int, int]:
    """The code point that an ampersand before `start` stands for, and where the text goes on."""
    stop = start
    while stop < min(end, start + _LONGEST_ENTITY) and text[stop] > SPACE and text[stop] != SEMICOLON:
        stop += 1
    if stop == end or text[stop] != SEMICOLON:
        return AMPERSAND, start
    point = 0
    if text[start] == HASH:
        base = 16 if text[start + 1] | 32 == ord("x") else 10
        for at in range(start + 1 + (base == 16), stop):
            digit = text[at] - 48 if text[at] <= ord("9") else (text[at] | 32) - 87
            if not 0 <= digit < base:
                return AMPERSAND, start
            point = point * base + digit
    else:
        point = entities[slot_of(entities, key_of(text, start, stop, False)), 1]
    if point == 0 or point > 0x10FFFF or 0xD800 <= point <= 0xDFFF:
        return AMPERSAND, start
    return point, stop + 1
