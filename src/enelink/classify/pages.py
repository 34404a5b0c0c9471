"""What the classifiers know of a page."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

_QUALIFIED = re.compile(r"(.+) \(([^()]+)\)")


class Page(NamedTuple):
    """An article or a redirect. Only the title is needed: the rest is what the dump reader found."""

    title: str
    first_sentence: str = ""
    lead: str = ""
    categories: Sequence[str] = ()
    infobox: Sequence[str] = ()
    templates: Sequence[str] = ()
    attributes: Sequence[str] = ()
    headings: Sequence[str] = ()
    names: Sequence[str] = ()
    readings: Sequence[str] = ()
    dbpedia: Sequence[str] = ()
    disambiguation: bool = False
    section: str = ""
    # For a redirect, the article that it finally leads to.
    target: "Page | None" = None


def split_title(title: str) -> tuple[str, str]:
    """A title's name and its qualifier, both in NFKC: `嵐 (グループ)` is `嵐` and `グループ`."""
    title = unicodedata.normalize("NFKC", title)
    qualified = title.endswith(")") and _QUALIFIED.fullmatch(title)
    return (qualified[1], qualified[2]) if qualified else (title, "")
