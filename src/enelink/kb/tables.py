"""The shipped tables that give stored arrays their meaning. A manifest records a digest of each."""

import zlib
from functools import cache

from enelink import data
from enelink.ene.hierarchy import CLASSES

_FILES = (
    "linking/groups.tsv",  # The columns of the recogniser's weights.
    "ja/linking/roles.tsv",  # The spans that those weights were fitted to.
    "ja/linking/spellings.tsv",  # The keys of other spellings.
)


# What an adapted ranker's weights multiply. Where a knowledge base has none, these may change freely.
_RANKER_FILES = ("ja/linking/cues.tsv", "ja/linking/connectives.tsv")


@cache
def digests(with_ranker: bool) -> dict[str, int]:
    """A CRC-32 of each table without its comments, and one of the order of the classes."""
    tables = {"classes": list(CLASSES)} | {
        name: data.lines(name) for name in (*_FILES, *_RANKER_FILES * with_ranker)
    }
    return {name: zlib.crc32("\n".join(lines).encode()) for name, lines in tables.items()}
