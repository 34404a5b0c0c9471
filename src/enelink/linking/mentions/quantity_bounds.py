"""Whether what looks like a time or an amount is only a piece of a word, a name or an idiom."""

from enelink.linking.mentions.numerals import KANJI
from enelink.linking.mentions.quantity_tables import (
    CHARACTERS,
    IDIOMS,
    JOINS,
    ORDINARY_WORDS,
    RELATIVE,
    WORDS,
    Affix,
    Unit,
    pattern,
)

LETTERS = frozenset(chr(first + offset) for first in map(ord, "AaＡａ") for offset in range(26))
_MAY_PRECEDE, _MAY_FOLLOW, _HYPHEN = CHARACTERS["before"], CHARACTERS["after"], CHARACTERS["hyphen"]
_NEVER_IN_A_WORD = CHARACTERS["always_a_unit"]
_OPENS_A_JOIN = frozenset(first for first, _ in JOINS)


def in_idiom(text: str, start: int, end: int) -> bool:
    """Whether a span is in one of the phrases of idioms.txt."""
    phrases = IDIOMS.get(text[start:end])
    return bool(phrases and any(text.endswith(a, 0, start) and text.startswith(b, end) for a, b in phrases))


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether a word without a numeral, such as 明日, is no piece of another."""
    if "ぁ" <= text[start] <= "ん" and text[start:end] in RELATIVE:
        return bool(pattern("before_kana").match(text, start) and pattern("after_kana").match(text, end))
    if text[start + 1 : start + 2] == "の":  # 次の日, but not in 目次の日付.
        return not (start and is_kanji(text[start - 1]))
    if end - start > 2:
        return True
    if start and is_kanji(text[start - 1]):
        return bool(pattern("after_kanji").match(text, start))
    # 本日発売 and 昨夜遅く, but not 明治大学.
    return WORDS[text[start:end]].type in ("Date", "Time") or not runs_on(text, end)


def ends_a_word(text: str, first: int, prefix: Affix) -> bool:
    """Whether what looks like a prefix closes a longer word: the M of PM2.5, the 前 of 名前."""
    before, initial = text[first - 1] if first else "", prefix.written[0]
    if initial in LETTERS:
        return before in LETTERS or before.isdecimal()
    if initial == "\\":  # A yen sign in Shift_JIS, unless it is in a path or an escape.
        return "!" <= before <= "~" or not pattern("yen_price").match(text, first + 1)
    if is_kanji(initial):
        return len(prefix.written) == 1 and initial not in CHARACTERS["always_a_prefix"] and is_kanji(before)
    return is_katakana(initial) and is_katakana(before)


def in_code(text: str, start: int) -> bool:
    """Whether digits continue a name such as MP3 or F-15."""
    before = text[start - 1] if start else ""
    return before in LETTERS or (before in _HYPHEN and start > 1 and text[start - 2] in LETTERS)


def in_word(text: str, first: int, start: int, end: int, unit: Unit) -> bool:
    """Whether a quantity at `first:end`, its kanji number at `start`, is or is in a word or a name."""
    prefixed, following = first < start, text[end : end + 1]
    if text[start : end + 1] in ORDINARY_WORDS and following:
        return True
    if unit.name in _NEVER_IN_A_WORD and text[start - 1 : start] not in CHARACTERS["vague"]:
        return text[first:end] in ORDINARY_WORDS
    if not prefixed:
        before = text[start - 1] if start else ""
        # 月額五ドル is no word, though 統一ドル is.
        borrowed = unit.type in ("Money", "Percent") and is_katakana(unit.written[:1]) and text[start] != "一"
        one_numeral = text.startswith(unit.written, start + 1) and not borrowed
        if (
            text[start] == "元"
            or before in CHARACTERS["vague"]
            or (one_numeral and is_kanji(before) and before not in _MAY_PRECEDE)
        ):
            return True
    if unit.name in _OPENS_A_JOIN and following in KANJI:
        return False
    if text[first:end] in ORDINARY_WORDS:
        return True
    # Few words hold a numeral of three characters, or a unit and a half.
    is_long = end - start - unit.length > 2 or text[end - 1] == "半"
    return unit.length <= 1 and not is_long and not (prefixed and unit.name == "年") and runs_on(text, end)


def runs_on(text: str, end: int) -> bool:
    """Whether the character at `end` makes a longer word of what stands before it."""
    following = text[end : end + 1]
    return is_katakana(following) or (
        is_kanji(following) and following not in _MAY_FOLLOW and not pattern("verb").match(text, end)
    )


def is_kanji(character: str) -> bool:
    return "一" <= character <= "鿿" or character == "々"


def is_katakana(character: str) -> bool:
    return "ァ" <= character <= "ヴ" or character == "ー"
