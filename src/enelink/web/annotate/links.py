"""People's links, held against a knowledge base that may be newer than they are."""

from dataclasses import replace
from typing import TYPE_CHECKING

from enelink.corpus.standoff import NIL, Link, Standoff
from enelink.errors import EnelinkError
from enelink.kb.entities import Entity

if TYPE_CHECKING:
    from enelink.api import KnowledgeBase


def page_of(kb: "KnowledgeBase", link: Link) -> Entity | None:
    """A link's page: by id, which survives renames, unless the link or the knowledge base has none."""
    if link.page_id is not None and kb.info["has_page_ids"]:
        return kb.entity_by_id(link.page_id)
    return kb.entity(link.title) if link.title else None


def chosen(kb: "KnowledgeBase", link: Link) -> Link:
    """A new answer as it is stored: NIL, or an article after redirects, with its page id."""
    if link._replace(section=None) == NIL:
        return NIL
    page = page_of(kb, link)
    if page and page.redirect_to:
        page = kb.entity(page.redirect_to)
    if page is None:
        raise EnelinkError(f"the knowledge base has no article {link.title or link.page_id!r}")
    if page.disambiguation:
        raise EnelinkError(f"{page.title} is a disambiguation page: link one of the articles that it lists")
    return Link(page.title, page.page_id, None, " ".join((link.section or "").split()).lstrip("#") or None)


def problem(kb: "KnowledgeBase", link: Link | None) -> str | None:
    """What has happened to a link's page since the link was made, if anything."""
    if link is None or not kb.info["has_page_ids"] or (link.page_id is None and link.title is None):
        return None
    page, name = page_of(kb, link), link.title or f"page {link.page_id}"
    if page is None:
        heir = kb.entity(link.title) if link.title else None
        return f"{name} was deleted, or is not in this knowledge base" + (
            f"; page {heir.page_id} has that title now" if heir else ""
        )
    if page.disambiguation:
        return f"{name} is now a disambiguation page"
    if page.redirect_to and link.page_id is not None:
        return f"{name} now redirects to {page.redirect_to}"
    if link.page_id is not None and link.title and link.title.replace("_", " ") != page.title:
        return f"{name} was renamed to {page.title}"
    return None


def _resolved(kb: "KnowledgeBase", link: Link | None, renames: bool) -> Link | None:
    if link is None or not kb.info["has_page_ids"] or (link.page_id is not None and not renames):
        return link
    page = page_of(kb, link)
    # A page that became a redirect was merged into something else, which a person should look at.
    if page is None or page.disambiguation or (page.redirect_to and link.page_id is not None):
        return link
    return chosen(kb, link)._replace(qid=link.qid, section=link.section)


def resolve(kb: "KnowledgeBase", standoff: Standoff, *, renames: bool = False) -> Standoff:
    """A document with page ids for the links kept by title, and with today's titles if `renames`."""
    links = {link: _resolved(kb, link, renames) for link in {span.link for span in standoff.spans}}
    spans = (
        span if links[link := span.link] == link else span.linked(links[link]) for span in standoff.spans
    )
    return replace(standoff, spans=tuple(spans))
