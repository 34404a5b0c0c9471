"""The scan's second pass: find the markup, and pair its brackets with a stack."""

import numpy as np
from numba import njit

from enelink.wiki.lexicon import Bytes, Rows, as_int64
from enelink.wiki.tags import ASIDE_END, ASIDE_START, LITERAL_END, LITERAL_START, NEWLINE, PAGE_END, SPACE

# A token's columns. START and END are bytes. NEXT leads from an opening bracket through its pipes to
# its closing one. SHOWS says whether the text after the token is displayed, and FIRST and SECOND are
# characters that the token itself displays. DETAIL depends on the kind.
KIND, START, END, NEXT, DETAIL, SHOWS, FIRST, SECOND = range(8)
# The kinds. An opening bracket and its pipes count as TEXT until they are closed.
TEXT, LINK, TEMPLATE, EXTERNAL, ASIDE, PIPE, CLOSE, QUOTES, LINE, PAGE = range(10)
# The DETAIL of a LINE: what the line that starts there is.
PROSE, BLANK, ITEM, TOP_HEADING, SUBHEADING, TABLE_START, TABLE_END, TABLE_ROW = range(8)
# The DETAIL of a LINK with a link inside it, which only a file's caption may have.
NESTING = 1

OPEN_SQUARE, CLOSE_SQUARE, OPEN_CURLY, CLOSE_CURLY, BAR, QUOTE, EQUALS = b"[]{}|'="
STAR, HASH, COLON, SEMICOLON, SLASH, BANG, HYPHEN, TAB = b"*#:;/!-\t"
_IS_MARKUP = np.isin(np.arange(256), [*b"[]{}|'\n", PAGE_END, LITERAL_START, ASIDE_START, ASIDE_END])


@njit(cache=True)
def tokenize(text: Bytes) -> Rows:
    """The tokens of pages that have been through `strip_tags`, a row each."""
    tokens = np.empty((len(text), 8), np.int32)
    # For each open bracket: its kind, its token, and its latest pipe. Row 0 is the page itself.
    stack = np.empty((len(text) + 1, 3), np.int32)
    stack[0, 0] = PAGE
    at = count = depth = asides = as_int64(0)
    last_link = -1
    while at < len(text):
        while not _IS_MARKUP[text[np.uint64(at)]]:
            at += 1
        byte = text[at]
        kind, end, detail, opens, closes = TEXT, at + 1, 0, TEXT, False
        top = stack[depth, 0]
        doubled = byte != PAGE_END and text[at + 1] == byte
        if byte == PAGE_END:
            kind, depth, asides = PAGE, 0, 0
        elif byte == NEWLINE:
            kind = LINE
            end, detail = _line(text, at + 1)
            if top == EXTERNAL or (top == LINK and stack[depth, 1] == stack[depth, 2]):
                depth -= 1
        elif byte == LITERAL_START:
            while text[end] != LITERAL_END:
                end += 1
        elif byte == QUOTE and doubled:
            kind = QUOTES
            while text[end] == QUOTE:
                end += 1
        elif byte == OPEN_SQUARE:
            if doubled and text[at + 2] != OPEN_SQUARE and not _address_end(text, at + 2):
                opens, end = LINK, at + 2
            elif _address_end(text, at + 1):
                opens, end = EXTERNAL, _address_end(text, at + 1)
        elif byte == OPEN_CURLY and doubled:
            opens, end = TEMPLATE, at + 2
        elif byte == ASIDE_START:
            opens, asides = ASIDE, asides + 1
        elif byte == ASIDE_END and asides:
            while stack[depth, 0] != ASIDE:
                depth -= 1
            closes, asides = True, asides - 1
        elif byte == CLOSE_SQUARE and (top == EXTERNAL or (top == LINK and doubled)):
            closes, end = True, at + 1 + (top == LINK)
        elif byte == CLOSE_CURLY and doubled:
            if top in (LINK, EXTERNAL) and stack[depth - 1, 0] == TEMPLATE:
                depth -= 1
            closes, end = stack[depth, 0] == TEMPLATE, at + 2
        is_pipe = byte == BAR and top in (LINK, TEMPLATE)
        if kind != TEXT or opens != TEXT or closes or is_pipe:
            tokens[count, KIND], tokens[count, START], tokens[count, END] = kind, at, end
            tokens[count, DETAIL] = detail
            tokens[count, NEXT] = tokens[count, SHOWS] = tokens[count, FIRST] = tokens[count, SECOND] = 0
            if opens != TEXT:
                depth += 1
                stack[depth, 0], stack[depth, 1], stack[depth, 2] = opens, count, count
            elif closes or is_pipe:
                tokens[stack[depth, 2], NEXT] = stack[depth, 2] = count
            if closes:
                token = opening = stack[depth, 1]
                while token != count:
                    tokens[token, KIND] = PIPE
                    token = tokens[token, NEXT]
                tokens[opening, KIND], tokens[count, KIND] = stack[depth, 0], CLOSE
                if stack[depth, 0] == LINK:
                    tokens[opening, DETAIL] = NESTING if last_link > opening else 0
                    last_link = count
                depth -= 1
            count += 1
        at = end
    return tokens[:count]


@njit(cache=True)
def _line(text: Bytes, start: int) -> tuple[int, int]:
    """Where a line's content begins, after its markers, and what kind of line it is."""
    at = start
    if text[at] == EQUALS:
        end = at
        while text[end] != NEWLINE:
            end += 1
        while text[end - 1] in (SPACE, TAB):
            end -= 1
        while at + 1 < end - 1 and text[at] == EQUALS and text[end - 1] == EQUALS:
            at, end = at + 1, end - 1
        if at > start:
            return at, TOP_HEADING if at - start <= 2 else SUBHEADING
    while text[at] in (STAR, HASH, COLON, SEMICOLON):
        at += 1
    is_item = at > start
    while text[at] in (SPACE, TAB):
        at += 1
    if text[at] == OPEN_CURLY and text[at + 1] == BAR:
        return at, TABLE_START
    if is_item:
        return at, ITEM
    if text[at] in (BAR, BANG):
        return at, TABLE_END if text[at + 1] == CLOSE_CURLY else TABLE_ROW
    if text[at] == HYPHEN and text[at + 1] == HYPHEN and text[at + 2] == HYPHEN:
        while text[at] == HYPHEN:
            at += 1
        return at, BLANK
    return at, BLANK if text[at] in (NEWLINE, PAGE_END) else PROSE


@njit(cache=True)
def _address_end(text: Bytes, at: int) -> int:
    """Where a web address that starts here ends, or 0 if there is none."""
    end = at
    while end < at + 5 and 97 <= text[end] <= 122:
        end += 1
    end += end > at and text[end] == COLON
    if text[end] != SLASH or text[end + 1] != SLASH:
        return 0
    while text[end] > SPACE and not (_IS_MARKUP[text[end]] and text[end] != QUOTE):
        end += 1
    return end + 1 if text[end] == SPACE else end
