"""The pieces of a self-contained HTML page. They take plain text, and escape it."""

import base64
from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import NamedTuple

from enelink import data

_ROWS_SHOWN = 15


class Section(NamedTuple):
    """A heading and what stands under it, as made by the functions of this module."""

    heading: str
    parts: list[str]


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def figure(draw: Callable[[bool], bytes], description: str) -> str:
    """`draw` gives an SVG, for a narrow screen or not. A wide one, shrunk, could not be read."""
    narrow, wide = (f"data:image/svg+xml;base64,{base64.b64encode(draw(n)).decode()}" for n in (True, False))
    return (
        f'<picture><source media="(max-width: 40rem)" srcset="{narrow}">'
        f'<img src="{wide}" alt="{escape(description)}"></picture>'
    )


def _breakable(text: str) -> str:
    """A type's long name may go on to another line after an underscore."""
    return escape(text).replace("_", "_<wbr>")


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, words: Sequence[int] = (0,)) -> str:
    """The columns at the places in `words` are aligned left, and the others as numbers."""

    def line(tag: str, cells: Sequence[str]) -> str:
        kinds = ("words" if place in words else "number" for place in range(len(cells)))
        marked = (
            f'<{tag} class="{kind}">{_breakable(cell)}</{tag}>'
            for kind, cell in zip(kinds, cells, strict=True)
        )
        return f"<tr>{''.join(marked)}</tr>\n"

    body = "".join(line("td", row) for row in rows)
    return f'<div class="table"><table><thead>{line("th", header)}</thead><tbody>{body}</tbody></table></div>'


def folded(summary: str, content: str) -> str:
    return f"<details><summary>{escape(summary)}</summary>{content}</details>"


def long_table(header: Sequence[str], rows: Sequence[Sequence[str]], *, words: Sequence[int] = (0,)) -> str:
    """The first rows, with the others folded away under them."""
    first, rest = rows[:_ROWS_SHOWN], rows[_ROWS_SHOWN:]
    more = folded(f"{len(rest):,} more", table(header, rest, words=words)) if rest else ""
    return table(header, first, words=words) + more


def document(title: str, opening: Sequence[str], sections: Sequence[Section]) -> str:
    """The page, with its contents listed after the opening."""
    style = (data.FOLDER / "experiments" / "report.css").read_text(encoding="utf-8")
    contents, body = [], []
    for number, (heading, parts) in enumerate(sections, 1):
        contents.append(f'<li><a href="#part-{number}">{escape(heading)}</a></li>')
        body += [f'<section id="part-{number}"><h2>{number}. {escape(heading)}</h2>', *parts, "</section>"]
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(title)}</title><style>{style}</style></head><body><main><h1>{escape(title)}</h1>",
            *opening,
            f"<nav><ol>{''.join(contents)}</ol></nav>",
            *body,
            "</main></body></html>\n",
        ]
    )
