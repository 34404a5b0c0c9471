"""The scan's last pass: write the plain text, and note what is found on the way."""

import numpy as np
from numba import njit

from enelink.wiki import tokens as t
from enelink.wiki.characters import write_character, write_text
from enelink.wiki.lexicon import TO_ARTICLE, TO_CATEGORY, Bytes, Lexicon, Rows, as_int64
from enelink.wiki.tags import NEWLINE, SPACE

# A finding's columns: its kind, its page, the token it is of, its bytes in `labels`, its first byte in
# `plain` (-1 if it is not there), and the token that starts its list item (-1 if it is in none).
WHAT, PAGE, TOKEN, LABEL_START, LABEL_END, PLACE, LIST_ITEM = range(7)
# The kinds. The label of a link is its anchor; categories and top-level templates have none.
# A template has a place only before the page's first heading.
LINK, CATEGORY, TEMPLATE, HEADING, BOLD = range(5)


@njit(cache=True)
def render(text: Bytes, tokens: Rows, page_count: int, entities: Lexicon) -> tuple[Bytes, Rows, Bytes, Rows]:
    """Give `plain`, the byte in it where each page starts, `labels`, and the findings in page order.

    A line of `plain` is a paragraph or a list item. An anchor or heading is first written there too,
    then copied to `labels`, and taken back if it is not running text.
    """
    # A pipe, of one byte, can display two characters.
    plain = np.empty(8 * len(text) + 8, np.uint8)
    labels = np.empty(3 * len(plain), np.uint8)
    starts = np.empty(page_count + 1, np.int32)
    found = np.empty((len(tokens), 7), np.int32)
    # For each open bracket: whether text was written outside it, and whether it is inside it.
    stack = np.empty((len(tokens), 2), np.bool_)
    plain[0], starts[0] = NEWLINE, 1
    size, label_size, count, page, depth, at = as_int64(1), 0, 0, 0, 0, as_int64(0)
    writing, in_opening, tables, line = True, True, 0, t.BLANK
    link = link_depth = link_start = heading_start = bold_start = item = -1
    for token in range(len(tokens)):
        kind, detail = tokens[token, t.KIND], tokens[token, t.DETAIL]
        if kind == t.TEXT:
            continue
        if writing and at < tokens[token, t.START]:
            size = write_text(text, at, as_int64(tokens[token, t.START]), plain, size, entities)
        at = as_int64(tokens[token, t.END])
        # What this token completes, if anything, and where its label is in `plain`.
        what, source, first, last, placed = -1, token, size, size, False
        if kind in (t.PIPE, t.CLOSE):
            if stack[depth - 1, 1] and tokens[token, t.FIRST] | tokens[token, t.SECOND]:
                size = write_character(as_int64(tokens[token, t.FIRST]), plain, size)
                size = write_character(as_int64(tokens[token, t.SECOND]), plain, size)
            writing = stack[depth - 1, 1] and tokens[token, t.SHOWS] != 0
            if kind == t.CLOSE:
                depth -= 1
                writing = stack[depth, 0]
                if depth == link_depth:
                    what, source, first, last = LINK, link, link_start, size
                    placed, link_depth = writing and heading_start < 0, -1
                    size = size if writing else link_start
        elif kind == t.QUOTES:
            if writing and in_opening and link_depth < 0 > heading_start and at - tokens[token, t.START] >= 3:
                if bold_start >= 0:
                    what, first, placed = BOLD, bold_start, True
                bold_start = size if bold_start < 0 else -1
        elif kind not in (t.LINE, t.PAGE):
            stack[depth, 0] = stack[depth, 1] = writing
            if kind == t.LINK and detail == TO_ARTICLE:
                stack[depth, 1], link, link_depth, link_start = True, token, depth, size
            elif kind == t.LINK and detail == TO_CATEGORY:
                what = CATEGORY
            elif kind == t.TEMPLATE and depth == 0 and tables == 0:
                what, placed = TEMPLATE, in_opening
            writing = stack[depth, 1] and tokens[token, t.SHOWS] != 0
            depth += 1
        elif depth > 0 and (not writing or link_depth >= 0 or heading_start >= 0):
            size = write_character(as_int64(SPACE if writing else 0), plain, size)
        else:
            if heading_start >= 0:
                while last > heading_start and plain[last - 1] in (SPACE, t.EQUALS):
                    last -= 1
                what, first, size = HEADING if line == t.TOP_HEADING else -1, heading_start, heading_start
            detail = t.BLANK if kind == t.PAGE else detail
            size = _end_line(plain, size, line == t.PROSE and detail == t.PROSE)
            line, item, heading_start, bold_start = detail, token if detail == t.ITEM else -1, -1, -1
            if depth == 0:
                if line in (t.TOP_HEADING, t.SUBHEADING):
                    # A template may close a table, so none is taken to last beyond its section.
                    heading_start, in_opening, tables = size, False, 0
                tables = max(0, tables + (line == t.TABLE_START) - (line == t.TABLE_END))
                writing = tables == 0 and line not in (t.TABLE_END, t.TABLE_ROW)
        if what >= 0:
            first += first < last and plain[first] == SPACE
            last -= first < last and plain[last - 1] == SPACE
            found[count, WHAT], found[count, PAGE], found[count, TOKEN] = what, page, source
            found[count, PLACE], found[count, LIST_ITEM] = first if placed else -1, item
            found[count, LABEL_START] = label_size
            for byte in range(first, last):
                labels[label_size] = plain[byte]
                label_size += 1
            found[count, LABEL_END] = label_size
            count += 1
        if kind == t.PAGE:
            page += 1
            starts[page], writing, in_opening, tables = size, True, True, 0
    return plain[:size], starts, labels[:label_size], found[:count]


@njit(cache=True)
def _end_line(plain: Bytes, size: int, paragraph_goes_on: bool) -> int:
    if plain[size - 1] == SPACE:
        size -= 1
    if plain[size - 1] == NEWLINE:
        return size
    # Japanese, whose characters take three bytes, needs no space where a paragraph is wrapped.
    if paragraph_goes_on and size > 3 and 0xE3 <= plain[size - 3] <= 0xEF:
        return size
    plain[size] = SPACE if paragraph_goes_on else NEWLINE
    return size + 1
