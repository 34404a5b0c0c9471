"""The scan's third pass: decide where each link leads, and which parts of each bracket are displayed."""

from numba import njit

from enelink.wiki.lexicon import (
    ARGUMENTS,
    ENDING,
    LABELS,
    MAX_ARGUMENTS,
    MAX_LABELS,
    OPENING,
    TO_ARTICLE,
    TO_ELSEWHERE,
    Bytes,
    Lexicon,
    Rows,
    add_byte,
    as_int64,
    extend_key,
    key_of,
    slot_of,
)
from enelink.wiki.tags import SPACE
from enelink.wiki.tokens import (
    ASIDE,
    BAR,
    COLON,
    DETAIL,
    END,
    EQUALS,
    EXTERNAL,
    FIRST,
    KIND,
    LINE,
    LINK,
    NESTING,
    NEXT,
    PAGE,
    PIPE,
    QUOTES,
    SECOND,
    SHOWS,
    START,
    TEMPLATE,
)

# A title has at most 255 bytes, which %-escapes make three times as many.
LONGEST_NAME = 800
_LONGEST_PREFIX = 60


@njit(cache=True)
def mark_display(text: Bytes, tokens: Rows, prefixes: Lexicon, templates: Lexicon) -> None:
    """Fill in SHOWS, FIRST and SECOND.

    A link's DETAIL becomes where it leads. The DETAIL of a named argument's pipe becomes the byte of
    its `=`, and a template's DETAIL the number of its named arguments.
    """
    for token in range(len(tokens)):
        if tokens[token, KIND] == LINK:
            _link(text, tokens, token, prefixes)
        elif tokens[token, KIND] == TEMPLATE:
            _template(text, tokens, token, templates)
        elif tokens[token, KIND] == EXTERNAL:
            tokens[token, SHOWS] = True


@njit(cache=True)
def _link(text: Bytes, tokens: Rows, token: int, prefixes: Lexicon) -> None:
    start, end = tokens[token, END], tokens[token + 1, START]
    while text[start] == SPACE:
        start += 1
    # A leading colon makes an ordinary link of a category, file or language link.
    escaped = text[start] == COLON
    tokens[token, END] = start = start + escaped
    place = TO_ARTICLE
    for at in range(start, min(end, start + _LONGEST_PREFIX)):
        if text[at] == COLON:
            place = prefixes[slot_of(prefixes, key_of(text, start, at, True)), 1]
            break
    pipe = tokens[token, NEXT]
    if place == TO_ARTICLE:
        if tokens[token, DETAIL] == NESTING or tokens[pipe, START] - start > LONGEST_NAME:
            place = TO_ELSEWHERE
    elif escaped:
        place = TO_ELSEWHERE
    tokens[token, DETAIL] = place
    if place in (TO_ARTICLE, TO_ELSEWHERE):
        tokens[token, SHOWS] = tokens[pipe, KIND] != PIPE
        while tokens[pipe, KIND] == PIPE:
            tokens[pipe, SHOWS] = True
            tokens[pipe, SECOND] = 0 if pipe == tokens[token, NEXT] else ord("|")
            pipe = tokens[pipe, NEXT]


@njit(cache=True)
def _mark_named(text: Bytes, tokens: Rows, token: int) -> None:
    pipe = tokens[token, NEXT]
    while tokens[pipe, KIND] == PIPE:
        # Some editors end a line with the pipe and start the next with the name.
        after = pipe + 1 + (tokens[pipe + 1, KIND] == LINE)
        for at in range(tokens[pipe, END], tokens[after, START]):
            if text[at] == EQUALS:
                tokens[pipe, DETAIL] = at
                tokens[token, DETAIL] += 1
                break
        pipe = tokens[pipe, NEXT]


@njit(cache=True)
def _special_case(text: Bytes, tokens: Rows, token: int, templates: Lexicon, key: int) -> int:
    """The row of `name|2=value` if the template has such an argument, and else that of its name."""
    pipe, digit = tokens[token, NEXT], as_int64(ord("0"))
    while tokens[pipe, KIND] == PIPE:
        following = tokens[pipe, NEXT]
        digit += tokens[pipe, DETAIL] == 0
        if tokens[pipe, DETAIL] == 0 and following == pipe + 1:
            stem = add_byte(add_byte(add_byte(key, as_int64(BAR)), digit), as_int64(EQUALS))
            start, end = as_int64(tokens[pipe, END]), as_int64(tokens[following, START])
            row = slot_of(templates, extend_key(stem, text, start, end, True))
            if templates[row, 0]:
                return row
        pipe = following
    return slot_of(templates, key)


@njit(cache=True)
def _label(text: Bytes, tokens: Rows, token: int, templates: Lexicon, row: int) -> int:
    """The pipe of the argument that is displayed instead of the others, or -1 if there is none."""
    pipe, digit = tokens[token, NEXT], as_int64(ord("0"))
    while tokens[pipe, KIND] == PIPE:
        following, equals = tokens[pipe, NEXT], tokens[pipe, DETAIL]
        digit += equals == 0
        name = key_of(text, tokens[pipe, END], equals, True) if equals else add_byte(as_int64(1), digit)
        start = equals + 1 if equals else tokens[pipe, END]
        while text[start] <= SPACE and start < tokens[following, START]:
            start += 1
        for column in range(LABELS, LABELS + MAX_LABELS):
            if templates[row, column] == name and start < tokens[following, START]:
                return as_int64(pipe)
        pipe = following
    return -1


@njit(cache=True)
def _function(text: Bytes, tokens: Rows, token: int, templates: Lexicon) -> None:
    """Display what follows the colon of a parser function such as {{formatnum:1000}}."""
    for at in range(tokens[token, END], min(tokens[token + 1, START], tokens[token, END] + _LONGEST_PREFIX)):
        if text[at] == COLON:
            if templates[slot_of(templates, key_of(text, tokens[token, END], at + 1, True)), 0]:
                tokens[token, SHOWS], tokens[token, END] = True, at + 1
            return


@njit(cache=True)
def _template(text: Bytes, tokens: Rows, token: int, templates: Lexicon) -> None:
    key = key_of(text, tokens[token, END], tokens[token + 1, START], True)
    _mark_named(text, tokens, token)
    _function(text, tokens, token, templates)
    if tokens[token, SHOWS] or templates[slot_of(templates, key), 0] == 0:
        return
    row = _special_case(text, tokens, token, templates, key)
    label = _label(text, tokens, token, templates, row)
    position, needs_ending = 0, templates[row, ARGUMENTS] == 0
    pipe = tokens[token, NEXT]
    while tokens[pipe, KIND] == PIPE:
        following, equals = tokens[pipe, NEXT], tokens[pipe, DETAIL]
        position += equals == 0
        number = position
        if equals:
            is_digit = equals == tokens[pipe, END] + 1 and text[equals - 1] <= ord("9")
            number = text[equals - 1] - ord("0") if is_digit else 0
        start = equals + 1 if equals else tokens[pipe, END]
        if start < tokens[following, START] and start <= tokens[pipe + 1, START]:
            column = ARGUMENTS + 3 * (min(number, MAX_ARGUMENTS) - 1)
            if label < 0 and number >= 1 and templates[row, column]:
                tokens[pipe, SHOWS], tokens[pipe, END] = True, start
                if templates[row, column + 1]:
                    tokens[pipe, SECOND] = templates[row, column + 1 if needs_ending else OPENING]
                    needs_ending = True
                # Editors write both {{by|2005}} and {{by|2005年}}.
                if text[tokens[following, START] - 1] < 0x80:
                    tokens[following, FIRST] = templates[row, column + 2]
            elif pipe == label:
                tokens[pipe, SHOWS], tokens[pipe, END] = True, start
        pipe = following
    if needs_ending:
        tokens[pipe, SECOND] = templates[row, ENDING]


@njit(cache=True)
def mark_apostrophes(text: Bytes, tokens: Rows) -> None:
    """Leave to the text the quotes that MediaWiki shows as apostrophes, by moving their tokens' START.

    In a line where neither bold nor italics pair up, one bold mark is an apostrophe and an italic mark:
    the first after a word of one letter, else the first after a longer word, else the first.
    """
    bold = italic = best_rank = 0
    best, aside_end = -1, -1
    for token in range(len(tokens)):
        kind, start = tokens[token, KIND], tokens[token, START]
        if token < aside_end:
            continue
        if kind == ASIDE:
            aside_end = tokens[token, NEXT]
        elif kind == QUOTES:
            length = tokens[token, END] - start
            length = 3 if length == 4 else min(length, 5)
            tokens[token, START] = start = tokens[token, END] - length
            bold, italic = bold + (length >= 3), italic + (length != 3)
            rank = 1 if text[start - 1] == SPACE else 3 if start > 1 and text[start - 2] == SPACE else 2
            if length == 3 and rank > best_rank:
                best, best_rank = token, rank
        elif kind in (LINE, PAGE):
            if bold % 2 and italic % 2 and best >= 0:
                tokens[best, START] += 1
            bold = italic = best_rank = 0
            best = -1
