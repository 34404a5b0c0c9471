"""The scan's third pass: decide where each link leads, and which parts of each bracket are displayed."""

from numba import njit

from enelink.wiki.lexicon import (
    ARGUMENTS,
    ENDING,
    LABEL,
    MAX_ARGUMENTS,
    OPENING,
    TO_ARTICLE,
    TO_ELSEWHERE,
    Bytes,
    Lexicon,
    Rows,
    key_of,
    slot_of,
)
from enelink.wiki.tags import SPACE
from enelink.wiki.tokens import (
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
    PIPE,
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
def _mark_named(text: Bytes, tokens: Rows, token: int, label_key: int) -> int:
    """Mark a template's named arguments, and give the pipe of its label, or -1 if it has none."""
    label = -1
    pipe = tokens[token, NEXT]
    while tokens[pipe, KIND] == PIPE:
        # Some editors end a line with the pipe and start the next with the name.
        after = pipe + 1 + (tokens[pipe + 1, KIND] == LINE)
        for at in range(tokens[pipe, END], tokens[after, START]):
            if text[at] == EQUALS:
                tokens[pipe, DETAIL] = at
                tokens[token, DETAIL] += 1
                if label_key and key_of(text, tokens[pipe, END], at, True) == label_key:
                    label = pipe if text[at + 1] != ord("|") and text[at + 1] != ord("}") else label
                break
        pipe = tokens[pipe, NEXT]
    return label


@njit(cache=True)
def _template(text: Bytes, tokens: Rows, token: int, templates: Lexicon) -> None:
    row = slot_of(templates, key_of(text, tokens[token, END], tokens[token + 1, START], True))
    label = _mark_named(text, tokens, token, templates[row, LABEL])
    if templates[row, 0] == 0:
        return
    position, needs_ending = 0, templates[row, ARGUMENTS] == 0
    pipe = tokens[token, NEXT]
    while tokens[pipe, KIND] == PIPE:
        following, equals = tokens[pipe, NEXT], tokens[pipe, DETAIL]
        position += equals == 0
        number = position if equals == 0 else text[equals - 1] - 48 if equals == tokens[pipe, END] + 1 else 0
        start = equals + 1 if equals else tokens[pipe, END]
        if start < tokens[following, START] and start <= tokens[pipe + 1, START]:
            column = ARGUMENTS + 3 * (number - 1)
            if label < 0 and 1 <= number <= MAX_ARGUMENTS and templates[row, column]:
                tokens[pipe, SHOWS], tokens[pipe, END] = True, start
                if templates[row, column + 1]:
                    tokens[pipe, SECOND] = templates[row, column + 1 if needs_ending else OPENING]
                    needs_ending = True
                tokens[following, FIRST] = templates[row, column + 2]
            elif pipe == label:
                tokens[pipe, SHOWS], tokens[pipe, END] = True, start
        pipe = following
    if needs_ending:
        tokens[pipe, SECOND] = templates[row, ENDING]
