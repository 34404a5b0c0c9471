"""People's links, held against a knowledge base that may be newer than they are, or another one."""

from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from enelink.corpus.standoff import NIL, Link
from enelink.corpus.team.copies import Copy, State
from enelink.errors import EnelinkError
from enelink.kb.entities import Entity

if TYPE_CHECKING:
    from enelink.api import KnowledgeBase


class Fate(StrEnum):
    """What may have happened to a link's page. The page translates these sentences."""

    DELETED = "{name} was deleted, or is not in this knowledge base"
    RENUMBERED = "{name} has another id in this knowledge base: {other}"
    MISMATCHED = "the id of {name} is that of {other} in this knowledge base"
    DISAMBIGUATION = "{name} is now a disambiguation page"
    REDIRECTED = "{name} now redirects to {other}"
    RENAMED = "{name} was renamed to {other}"


class Problem(NamedTuple):
    """A fate, and the words for its sentence."""

    fate: Fate
    name: str
    other: str = ""

    def __str__(self) -> str:
        return self.fate.format(name=self.name, other=self.other)


def page_of(kb: "KnowledgeBase", link: Link) -> Entity | None:
    """A link's page: by id, which survives renames, unless the link or the knowledge base has none."""
    if link.page_id is not None and kb.info["has_page_ids"]:
        return kb.entity_by_id(link.page_id)
    return kb.entity(link.title) if link.title else None


def _bears(kb: "KnowledgeBase", page: Entity, title: str | None) -> bool:
    """Whether a page has this title, or is still known by it while no other article has it."""
    if title is None:
        return True
    holder = kb.entity(title)
    if holder and not holder.disambiguation:
        return page.title in (holder.title, holder.redirect_to)
    return page == holder or any(entity.title == page.title for entity in kb.type_of(title))


def chosen(kb: "KnowledgeBase", link: Link) -> Link:
    """A new answer as it is stored: NIL, or an article after redirects, with its page id."""
    if link._replace(section=None) == NIL:
        return NIL
    page = page_of(kb, link)
    if page and not _bears(kb, page, link.title):
        raise EnelinkError(str(Problem(Fate.MISMATCHED, link.title or "", page.title)))
    if page and page.redirect_to:
        page = kb.entity(page.redirect_to)
    if page is None:
        raise EnelinkError(f"the knowledge base has no article {link.title or link.page_id!r}")
    if page.disambiguation:
        raise EnelinkError(f"{page.title} is a disambiguation page: link one of the articles that it lists")
    section = " ".join((link.section or "").split()).lstrip("#") or None
    return Link(page.title, page.page_id, link.qid, section)


def problem(kb: "KnowledgeBase", link: Link | None) -> Problem | None:
    """What has happened to a link's page since the link was made, if anything."""
    if link is None or not kb.info["has_page_ids"] or (link.page_id is None and link.title is None):
        return None
    page, name = page_of(kb, link), link.title or f"page {link.page_id}"
    if page is None:
        heir = kb.entity(link.title) if link.title else None
        return Problem(Fate.RENUMBERED, name, str(heir.page_id)) if heir else Problem(Fate.DELETED, name)
    if not _bears(kb, page, link.title):
        return Problem(Fate.MISMATCHED, name, page.title)
    if page.disambiguation:
        return Problem(Fate.DISAMBIGUATION, name)
    if page.redirect_to and link.page_id is not None:
        return Problem(Fate.REDIRECTED, name, page.redirect_to)
    if link.page_id is not None and link.title and link.title.replace("_", " ") != page.title:
        return Problem(Fate.RENAMED, name, page.title)
    return None


def _resolved(kb: "KnowledgeBase", link: Link | None, renames: bool) -> Link | None:
    if link is None or not kb.info["has_page_ids"] or (link.page_id is not None and not renames):
        return link
    found = problem(kb, link)
    # Anything but a plain renaming needs a person: a page that became a redirect was merged, for one.
    if page_of(kb, link) is None or (found and found.fate != Fate.RENAMED):
        return link
    return chosen(kb, link)._replace(section=link.section)


def resolve(kb: "KnowledgeBase", copy: Copy, *, renames: bool = False) -> Copy:
    """A copy with page ids for its own links that lack one, and with today's titles if `renames`."""
    own = {m.span.id: m.span.link for m in copy.present.values() if m.state != State.NOT_REACHED}
    links = {link: _resolved(kb, link, renames) for link in set(own.values())}
    changed = {id_: links[link] for id_, link in own.items() if links[link] != link}
    marks = (
        mark._replace(span=mark.span.linked(changed[mark.span.id])) if mark.span.id in changed else mark
        for mark in copy.marks
    )
    return replace(copy, marks=tuple(marks))
