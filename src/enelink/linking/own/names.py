"""The key that the ways of writing an own entity's name share: 株式会社X, (株)X, X and X（株）."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from enelink import data
from enelink.text.cleaning import clean
from enelink.text.keys import fold

ANY_FORM = "-"
_BETWEEN = "\0"  # Parts the names while they are worked on as one text, which is many times quicker.
_SPACE = "[ \u3000]?"
_LONGEST_FORM = 12


class _Forms(NamedTuple):
    kinds: dict[str, str]  # By the folded spelling, without its punctuation.
    leading: str
    trailing: str


def _letters(spelling: str) -> str:
    return "".join(filter(str.isalnum, fold(spelling)))


@cache
def _forms() -> _Forms:
    rows = data.rows("ja/linking/legal-forms.tsv")
    kinds = {spelling: form for form, spellings in rows for spelling in spellings.split()}
    latin = [spelling for spelling in kinds if kinds[spelling] == ANY_FORM]
    japanese = [
        opening + spelling[1:-1] + "[)）]" if spelling[0] == "(" else spelling
        for spelling in sorted(kinds.keys() - latin, key=len, reverse=True)
        for opening in ((r"\(", "（") if spelling[0] == "(" else ("",))
    ]
    after_comma = "|".join(spelling.replace(".", r"\.?").replace(",", ",? ?") for spelling in latin)
    either = "|".join(japanese)
    trailing = f"{either}|, ?(?i:{after_comma})(?![A-Za-z])| (?i:{after_comma})(?![A-Za-z])"
    return _Forms({_letters(spelling): form for spelling, form in kinds.items()}, either, trailing)


@cache
def _in_text() -> tuple[re.Pattern[str], re.Pattern[str]]:
    _, leading, trailing = _forms()
    return re.compile(f"({leading}){_SPACE}\\Z"), re.compile(
        # Unless it opens the next name: 東京 株式会社青葉.
        f"(?:{trailing})(?![ァ-ヴA-Za-zＡ-Ｚ])|{_SPACE}(?:{trailing})(?![ァ-ヴA-Za-zＡ-Ｚ一-鿿])"
    )


@cache
def old_kanji() -> dict[str, str]:
    """The usual form of each kanji that names keep in an older one: 髙, 澤."""
    rows = data.rows("ja/linking/spellings.tsv")
    return {old: usual for old, usual in rows if len(old) == len(usual) == 1 and old >= "\u3400"}


def keys_of(names: Sequence[str]) -> list[str]:
    """Each name as it is read in a text, folded, and without its legal form unless that is all of it."""
    _, leading, trailing = _forms()
    joined = clean(_BETWEEN.join(["", *names, ""])).text
    if joined.count(_BETWEEN) != len(names) + 1:  # A name holds the separator, or half of a tag.
        joined = _BETWEEN.join(["", *(clean(name).text.replace(_BETWEEN, "") for name in names), ""])
    bare = re.sub(f"(?:{trailing})(?=\0)", "", re.sub(f"\0(?:{leading})", _BETWEEN, joined))
    usual = old_kanji()
    keys = re.sub(f"[{''.join(usual)}]", lambda old: usual[old[0]], fold(bare)).split(_BETWEEN)[1:-1]
    return keys if all(keys) else [key or fold(name) for key, name in zip(keys, names, strict=True)]


class Form(NamedTuple):
    """The legal form that a name is written with, or the empty string."""

    kind: str = ""
    leads: bool = False


def form_of(name: str) -> Form:
    """The legal form at either end of a name."""
    kinds, leading, trailing = _forms()
    found = re.match(f"(?:{leading})(?=.)", name) or re.search(f"(?<=.)(?:{trailing})\\Z", name)
    return Form(kinds[_letters(found[0])], found.start() == 0) if found else Form()


def with_form(text: str, start: int, end: int, taken: int) -> tuple[int, int]:
    """A name's span with the legal form that stands before it, from `taken` on, or else after it."""
    before, after = _in_text()
    if found := before.search(text, max(taken, start - _LONGEST_FORM), start):
        return found.start(), end
    return start, found.end() if (found := after.match(text, end)) else end
