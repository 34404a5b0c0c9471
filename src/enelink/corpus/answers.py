"""Which mentions need a link, and when two links are the same answer."""

from collections.abc import Iterable

from enelink.corpus.documents import Mention
from enelink.corpus.standoff import Link
from enelink.ene import hierarchy
from enelink.ene.versions import classes_of_tag


def is_excluded(label: str | None) -> bool:
    """Whether the guidelines leave mentions of a type unlinked."""
    classes = classes_of_tag(label)
    return hierarchy.NEVER_LINKED.issuperset(classes) if classes else label in ("rejectedBlock", "OPTIONAL")


class Identities:
    """Tells entities apart by page id, and by title or Wikidata id where a link has no page id.

    A link with only a title is the same as one that gives that title together with an id.
    """

    def __init__(self, links: Iterable[Mention | Link]) -> None:
        self._known: dict[tuple[str, str | None], str] = {}
        for link in sorted(links, key=lambda link: (link.page_id is None, link.qid is None)):
            if identity := self.of(link):
                self._known.setdefault(("qid", link.qid), identity)
                self._known.setdefault(("title", link.title), identity)

    def of(self, link: Mention | Link) -> str | None:
        """A key that is equal for links to the same entity, and None for NIL."""
        if link.page_id is not None:
            return f"page {link.page_id}"
        if link.qid is not None:
            by_title = self._known.get(("title", link.title), "") if link.title else ""
            return self._known.get(("qid", link.qid), by_title if by_title.startswith("page") else link.qid)
        if link.title is not None:
            return self._known.get(("title", link.title), f"title {link.title}")
        return None
