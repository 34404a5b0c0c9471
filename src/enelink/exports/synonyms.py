"""Solr's synonym format, which Elasticsearch and OpenSearch read too."""

import re
from collections import defaultdict
from typing import BinaryIO

from enelink.exports.names import names
from enelink.exports.selection import Selection
from enelink.linking.candidates.variants import bare

_SPECIAL = re.compile(r"[\\,=#]")
# A search engine refuses the whole file if its analyser leaves nothing of one name.
_HAS_WORD = re.compile(r"[^\W_]")


def _line(group: list[str]) -> bytes:
    return (", ".join(_SPECIAL.sub(r"\\\g<0>", " ".join(name.split())) for name in group) + "\n").encode()


def write_synonyms(entries: Selection, stream: BinaryIO) -> int:
    """A line for each article that has several names, with its title first.

    A redirect of another type than its article's, such as a song's to its singer, is no synonym.
    """
    others: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    exported: set[str] = set()
    for batch in names(entries):
        for text, type_, article, _ in batch:
            if article and _HAS_WORD.search(text):
                if text == bare(article):
                    exported.add(article)
                else:
                    others[article, type_].append(text)
    written = 0
    for (article, type_), group in others.items():
        group = [bare(article), *group] if article in exported else group
        if len(group) > 1 and (entity := entries.kb.entity(article)) and entity.type == type_:
            stream.write(_line(group))
            written += 1
    return written
