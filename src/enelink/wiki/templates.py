"""What a top-level template says of its page, going by its name."""

import re
from enum import IntEnum
from functools import cache, lru_cache

from enelink import data
from enelink.wiki.titles import normalize_title


class Role(IntEnum):
    """An OTHER template may tell a type, and is taken for an infobox if it is shaped like one.

    A LOWERCASE one shows the title with a small first letter, and a RUBY one gives a word's reading.
    """

    IGNORED = 0
    OTHER = 1
    INFOBOX = 2
    DISAMBIGUATION = 3
    LOWERCASE = 4
    RUBY = 5


_PRECEDENCE = (Role.OTHER, Role.DISAMBIGUATION, Role.LOWERCASE, Role.RUBY, Role.IGNORED, Role.INFOBOX)
_MARKUP = re.compile(r"''+|\s+")


@lru_cache(maxsize=1 << 16)
def template_role(written: str) -> tuple[str, Role]:
    """A template's normalised name, and its role."""
    if shown := _pattern("display-title").match(written):
        is_lowercase = _MARKUP.sub("", written[shown.end() :])[:1].islower()
        return "", Role.LOWERCASE if is_lowercase else Role.IGNORED
    name = normalize_title(_pattern("prefix").sub("", written.strip()))
    if name is None:
        return "", Role.IGNORED
    return name, next(
        (role for role in _PRECEDENCE if _pattern(role.name.lower()).fullmatch(name)), Role.OTHER
    )


@cache
def disambiguation_markers() -> tuple[str, str]:
    """Regular expressions for the titles and the categories of disambiguation pages."""
    return _pattern("disambiguation-title").pattern, _pattern("disambiguation-category").pattern


@cache
def _pattern(role: str) -> re.Pattern[str]:
    rows = data.rows("wikitext/template-roles.tsv")
    return re.compile("|".join(pattern for name, pattern in rows if name == role), re.IGNORECASE)
