"""Titles as MediaWiki stores them."""

import html
import re
import unicodedata
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

_SPACES = re.compile("[ _\t\u00a0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_ENTITY = re.compile(r"&#?\w{1,32};")
_ILLEGAL = re.compile(r"[<>\[\]{}|\x00-\x1f\ufffd]")
# Whatever `normalize_title` might change. Nine titles in ten have none of it.
_UNTIDY = (
    r"^$|^[\p{Ll} ]| $|  |[_%&#<>\[\]{}|\x00-\x1f]"
    r"|[\x{a0}\x{1680}\x{180e}\x{2000}-\x{200f}\x{2028}-\x{202f}\x{205f}\x{3000}\x{fffd}]"
)


def normalize_spacing(name: str) -> str:
    """A title or section name with its escapes decoded and its spaces made single."""
    if "%" in name or "&" in name:
        name = unicodedata.normalize(
            "NFC", _ENTITY.sub(lambda entity: html.unescape(entity[0]), unquote(name))
        )
    return _SPACES.sub(" ", _DIRECTION_MARKS.sub("", name)).strip(" ")


def normalize_title(written: str, capitalise: bool = True) -> str | None:
    """The title that a link's target means, without its fragment, or None if it can be no title."""
    title = normalize_spacing(written).partition("#")[0].rstrip(" ")
    if not title or _ILLEGAL.search(title):
        return None
    # Title case, unlike upper case, leaves Georgian letters alone; ß would become two.
    if capitalise and unicodedata.category(title[0]) == "Ll" and len(capital := title[0].title()) == 1:
        return capital + title[1:]
    return title


def normalize_titles(written: pa.Array, capitalise: bool = True) -> pa.Array:
    """`normalize_title` over a column."""
    untidy = pc.match_substring_regex(written, _UNTIDY)
    distinct = pc.dictionary_encode(written.filter(untidy))
    tidied = [normalize_title(title, capitalise) for title in distinct.dictionary.to_pylist()]
    return pc.replace_with_mask(written, untidy, pa.array(tidied, pa.string()).take(distinct.indices))
