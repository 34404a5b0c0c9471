"""What a top-level template says of its page, going by its name."""

import re
from enum import IntEnum
from functools import cache, lru_cache

from enelink import data
from enelink.wiki.titles import normalize_title


class Role(IntEnum):
    """An OTHER template may tell a type, and is taken for an infobox if it is shaped like one."""

    IGNORED = 0
    OTHER = 1
    INFOBOX = 2
    DISAMBIGUATION = 3


@lru_cache(maxsize=1 << 16)
def template_role(written: str) -> tuple[str, Role]:
    """A template's normalised name, and its role."""
    name = normalize_title(_pattern("prefix").sub("", written.strip()))
    if name is None:
        return "", Role.IGNORED
    roles = (Role.DISAMBIGUATION, Role.IGNORED, Role.INFOBOX)
    return name, next((role for role in roles if _pattern(role.name.lower()).fullmatch(name)), Role.OTHER)


@cache
def disambiguation_markers() -> tuple[str, str]:
    """Regular expressions for the titles and the categories of disambiguation pages."""
    return _pattern("disambiguation-title").pattern, _pattern("disambiguation-category").pattern


@cache
def _pattern(role: str) -> re.Pattern[str]:
    rows = data.rows("wikitext/template-roles.tsv")
    return re.compile("|".join(pattern for name, pattern in rows if name == role), re.IGNORECASE)
