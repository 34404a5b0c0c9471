"""The scan's first pass: take out comments, tags and switches, which bind tighter than brackets."""

import numpy as np
from numba import njit

from enelink.wiki.lexicon import (
    ASIDE_TAG,
    LITERAL_TAG,
    OPAQUE_TAG,
    SPACE_TAG,
    Bytes,
    Lexicon,
    as_int64,
    key_of,
    slot_of,
)

# Control characters cannot occur in XML, so they are free to stand for the tags that matter later.
PAGE_END, LITERAL_START, LITERAL_END, ASIDE_START, ASIDE_END = range(5)
LESS, GREATER, SLASH, BANG, HYPHEN, UNDERSCORE, SPACE, NEWLINE = b"<>/!-_ \n"


@njit(cache=True)
def strip_tags(text: Bytes, tags: Lexicon) -> int:
    """Rewrite UTF-8 pages, each ended by PAGE_END, in place, and give their new length."""
    # For each tag, how far its closing tag is known to be missing, so that no stretch is searched twice.
    unclosed = np.zeros(len(tags), np.int64)
    at = size = as_int64(0)
    while at < len(text):
        # An unsigned index spares the check for a negative one, which would double this loop's time.
        byte = text[np.uint64(at)]
        if byte == UNDERSCORE and text[at + 1] == UNDERSCORE and _switch_end(text, at):
            at = _switch_end(text, at)
        elif byte != LESS:
            text[np.uint64(size)] = byte
            at, size = at + 1, size + 1
        elif text[at + 1] == BANG and text[at + 2] == HYPHEN and text[at + 3] == HYPHEN:
            at = _comment_end(text, at + 4)
            # A comment on a line of its own takes the line with it.
            at += text[size - 1] == NEWLINE and text[at] == NEWLINE
        else:
            at, size = _tag(text, at, size, tags, unclosed)
    return size


@njit(cache=True)
def _tag(text: Bytes, at: int, size: int, tags: Lexicon, unclosed: Lexicon) -> tuple[int, int]:
    closing = text[at + 1] == SLASH
    name_end = _name_end(text, at + 1 + closing)
    slot = slot_of(tags, key_of(text, at + 1 + closing, name_end, True))
    end = name_end
    while text[end] != GREATER and text[end] != LESS and text[end] != PAGE_END:
        end += 1
    if tags[slot, 0] == 0 or text[end] != GREATER:
        text[size] = LESS
        return at + 1, size + 1
    role, empty = tags[slot, 1], text[end - 1] == SLASH
    if role == SPACE_TAG or (role == ASIDE_TAG and not empty):
        text[size] = SPACE if role == SPACE_TAG else ASIDE_END if closing else ASIDE_START
        size += 1
    elif role == LITERAL_TAG and empty:
        text[size] = LITERAL_END
        size += 1
    elif role in (OPAQUE_TAG, LITERAL_TAG) and not (closing or empty) and unclosed[slot] < end:
        close = _closing_tag(text, end, tags[slot, 0])
        if text[close] == PAGE_END:
            unclosed[slot] = close
            return end + 1, size
        if role == LITERAL_TAG:
            for inside in range(end, close + 1):
                text[size] = (
                    LITERAL_START if inside == end else LITERAL_END if inside == close else text[inside]
                )
                size += 1
        return close, size
    return end + 1, size


@njit(cache=True)
def _name_end(text: Bytes, at: int) -> int:
    while 97 <= text[at] | 32 <= 122 or 48 <= text[at] <= 57:
        at += 1
    return at


@njit(cache=True)
def _closing_tag(text: Bytes, at: int, key: int) -> int:
    while text[at] != PAGE_END:
        if text[at] == LESS and text[at + 1] == SLASH:  # noqa: SIM102
            if key_of(text, at + 2, _name_end(text, at + 2), True) == key:
                break
        at += 1
    return at


@njit(cache=True)
def _comment_end(text: Bytes, at: int) -> int:
    while text[at] != PAGE_END:
        if text[at] == HYPHEN and text[at + 1] == HYPHEN and text[at + 2] == GREATER:
            return at + 3
        at += 1
    return at


@njit(cache=True)
def _switch_end(text: Bytes, at: int) -> int:
    """Where a switch such as __NOTOC__ ends, or 0 if there is none here."""
    end = at + 2
    while 65 <= text[end] <= 90:
        end += 1
    return end + 2 if end > at + 4 and text[end] == UNDERSCORE and text[end + 1] == UNDERSCORE else 0
