"""Other spellings and shorter forms of a name. Articles and mentions go through the same rules."""

import re
from functools import cache, lru_cache

from enelink import data
from enelink.kb.names import Source
from enelink.text.keys import exact_key, fold

_QUALIFIER = re.compile(r" \([^()]*\)$")
_TO_KATAKANA = {code: code + 0x60 for code in range(0x3041, 0x3097)}
_UNVOICED = dict.fromkeys([0x3099, 0x309A, *range(0x300, 0x370)])
_LONG_ENOUGH = 7  # From this length on, names that differ only in sound marks are mostly one name.
_LONGEST = 100
MAX_VARIANTS = 6


def bare(title: str) -> str:
    """A title without its qualifier."""
    return _QUALIFIER.sub("", title) if title.endswith(")") else title


@cache
def _spellings() -> tuple[re.Pattern[str], dict[str, str]]:
    table = {
        fold(spelling): fold(replacement) for spelling, replacement in data.rows("ja/linking/spellings.tsv")
    }
    return re.compile("|".join(map(re.escape, sorted(table, key=len, reverse=True)))), table


@lru_cache(maxsize=1 << 12)
def loose(name: str) -> str:
    """The form that a name shares with its other spellings: バイオリン with ヴァイオリン."""
    pattern, table = _spellings()
    spelt = pattern.sub(lambda match: table[match[0]], fold(name).translate(_TO_KATAKANA))
    return spelt.translate(_UNVOICED) if len(spelt) >= _LONG_ENOUGH else spelt


@cache
def _short_form_rules(of: str) -> tuple[re.Pattern[str], list[tuple[int, re.Pattern[str]]]]:
    """All of a side's rules as one pattern, which most names fail at once, and each with its source."""
    rows = data.rows("ja/linking/short-forms.tsv")
    rules = [(int(Source[source]), re.compile(rule)) for source, side, rule in rows if side in (of, "both")]
    return re.compile("|".join(rule.pattern for _, rule in rules)), rules


def short_forms(name: str, of: str) -> list[tuple[int, str]]:
    """The shorter forms of an `article`'s name or of a `mention`, each with its `Source`."""
    any_rule, rules = _short_form_rules(of)
    if len(name) > _LONGEST or not any_rule.fullmatch(name):
        return []
    return [(source, "".join(match.groups())) for source, rule in rules if (match := rule.fullmatch(name))]


@lru_cache(maxsize=1 << 15)
def mention_variants(text: str) -> tuple[int, ...]:
    """`MAX_VARIANTS` pairs of a source bit and a key to look up for a mention, flat and padded with 0."""
    text = text[: _LONGEST + 1]
    flat = [int(Source.LOOSE), exact_key(loose(text))]  # A loose form is folded already.
    for source, form in short_forms(text, "mention"):
        flat += source, exact_key(loose(form))
    return (*flat, *[0] * 2 * MAX_VARIANTS)[: 2 * MAX_VARIANTS]
