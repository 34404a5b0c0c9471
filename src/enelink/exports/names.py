"""Entries as the names that occur in text, for programs that match them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from enelink.exports.selection import Selection
from enelink.linking.candidates.variants import bare
from enelink.linking.everyday import EverydayWords


class Name(NamedTuple):
    """A name and its article, which is None where several articles of the type share the name."""

    text: str
    type: str
    article: str | None
    reading: str | None


def names(entries: Selection) -> Iterator[list[Name]]:
    """Batches of titles and aliases, each name once, without those that are everyday words too.

    No text has `楽天 (企業)`, so such a title stands for `楽天`, unless that is another article's title
    or alias, or the titles that share it differ in type.
    """
    everyday = EverydayWords()
    aliases: defaultdict[str, list[str]] = defaultdict(list)
    for alias, title in entries.kb.aliases():
        if alias != bare(title) and alias == " ".join(alias.split()):
            aliases[title].append(alias)
    given: set[str] = set()
    qualified: defaultdict[str, list[Name]] = defaultdict(list)
    for batch in entries:
        plain: list[Name] = []
        columns = (
            batch[column].to_pylist() for column in ("title", "type", "redirect_to", "reading", "source")
        )
        for title, type_, redirect_to, reading, source in zip(*columns, strict=True):
            name = Name(bare(title), type_, redirect_to or title, reading)
            if not everyday.hides_title(name.text, type_, well_known=source == "seed"):
                (plain if name.text == title else qualified[name.text]).append(name)
            for alias in aliases.pop(title, ()):
                if not everyday.hides_alias(alias, type_) and _is_free(entries, alias):
                    plain.append(Name(alias, type_, title, None))
                    given.add(alias)
        yield plain
    yield [
        first if all(other.article == first.article for other in others) else first._replace(article=None)
        for first, *others in qualified.values()
        if all(other.type == first.type for other in others)
        and first.text not in given
        and _is_free(entries, first.text)
    ]


def _is_free(entries: Selection, text: str) -> bool:
    owner = entries.kb.entity(text)
    # With all classes, a disambiguation page is an entry itself.
    return owner is None or (owner.disambiguation and not entries.all_classes)
