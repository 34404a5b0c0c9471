"""A document drawn as HTML: the one picture for notebooks, files and the server's page."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Protocol

from enelink.corpus.colours import colour
from enelink.ene.hierarchy import JAPANESE

STYLE = """
.enelink { margin: 1em 0; font: 16px/2.3 system-ui, "Hiragino Sans", "Noto Sans CJK JP", Meiryo, sans-serif; }
.enelink-id { font-size: .8em; line-height: 1.5; opacity: .65; overflow-wrap: anywhere; }
.enelink-text { white-space: pre-wrap; overflow-wrap: anywhere; }
.enelink mark { display: inline-block; margin: .1em .12em; padding: .1em .4em; border-radius: .35em;
  line-height: 1.6; color: #16181d; }
.enelink small { margin-left: .55em; font-size: .7em; color: #3b414d; user-select: none; }
.enelink small b { white-space: nowrap; }
.enelink small a { color: #0b3fa8; text-decoration: underline; }
"""
HEAD = (
    '<!doctype html>\n<html lang="ja">\n<meta charset="utf-8">\n'
    '<meta name="viewport" content="width=device-width, initial-scale=1">\n<title>enelink</title>\n'
    f"<style>body {{ max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }}{STYLE}</style>\n<body>\n"
).encode()
FOOT = b"</body>\n</html>\n"


class Mention(Protocol):
    """What is drawn of a mention. Documents draw themselves, so this module does not import them."""

    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def text(self) -> str: ...
    @property
    def type(self) -> str | None: ...
    @property
    def title(self) -> str | None: ...
    @property
    def url(self) -> str | None: ...
    @property
    def confidence(self) -> float | None: ...


class Document(Protocol):
    """What is drawn of a document."""

    @property
    def text(self) -> str: ...
    @property
    def mentions(self) -> Sequence[Mention]: ...
    @property
    def id(self) -> str | int | None: ...


def _opening(mention: Mention) -> str:
    confidence = None if mention.confidence is None else f"{mention.confidence:.2f}"
    facts = mention.text, JAPANESE.get(mention.type or ""), mention.title or "NIL", confidence
    tooltip = escape(" · ".join(filter(None, facts)))
    return f'<mark style="background:{colour(mention.type)}" title="{tooltip}">'


def _closing(mention: Mention) -> str:
    article = escape(mention.title or "")
    # A corpus may hold any string as a URL, and `javascript:` would run.
    if article and mention.url and mention.url.startswith(("https://", "http://")):
        article = f'<a href="{escape(mention.url)}" target="_blank" rel="noreferrer">{article}</a>'
    label = f"<b>{escape(mention.type)}</b>" if mention.type else ""
    return f"<small>{' '.join(filter(None, (label, article)))}</small></mark>"


def _marked(document: Document) -> Iterator[str]:
    """The text in pieces. Mentions nest, and one that crosses another's end is drawn from there on."""
    text, mentions, drawn = document.text, document.mentions, 0
    waiting = sorted((mention.start, -mention.end, index) for index, mention in enumerate(mentions))
    enclosing: list[Mention] = []
    while waiting or enclosing:
        if enclosing and (not waiting or enclosing[-1].end <= waiting[0][0]):
            mention = enclosing.pop()
            yield escape(text[drawn : mention.end]) + _closing(mention)
            drawn = mention.end
            continue
        start, order, index = heapq.heappop(waiting)
        if enclosing and mentions[index].end > enclosing[-1].end:
            heapq.heappush(waiting, (enclosing[-1].end, order, index))
        else:
            yield escape(text[drawn:start]) + _opening(mentions[index])
            enclosing.append(mentions[index])
            drawn = start
    yield escape(text[drawn:])


def picture(document: Document) -> str:
    """An element that shows the text with each mention's type and article. It needs `STYLE`."""
    heading = "" if document.id is None else f'<div class="enelink-id">{escape(str(document.id))}</div>'
    # The last two classes stop notebooks from typesetting what lies between dollar signs.
    return (
        f'<div class="enelink tex2jax_ignore mathjax_ignore" lang="ja">{heading}'
        f'<div class="enelink-text">{"".join(_marked(document))}</div></div>\n'
    )


def pictures(documents: Iterable[Document]) -> bytes:
    """What goes between `HEAD` and `FOOT` to make a page that needs no other file."""
    return "".join(map(picture, documents)).encode()
