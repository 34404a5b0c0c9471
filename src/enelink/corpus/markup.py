"""HTML and Markdown files as a reader sees them: their text, and their tables."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from enelink.errors import EnelinkError

# `rt` and `rp` are the readings over kanji, which would otherwise land in the middle of a name.
_UNSEEN = frozenset(("script", "style", "template", "noscript", "svg", "rt", "rp"))
_BLOCKS = re.compile(
    "address|article|aside|blockquote|br|caption|d[dlt]|details|div|fieldset|figcaption|figure|footer|form"
    "|h[1-6r]|header|li|main|nav|[ou]l|option|p|pre|section|summary|table|title|tr"
)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_WIDE = "[\u3000-\u9fff\uff00-\uffef]"
_WIDEST_CELL = 100


def _parsed(path: Path, content: str, format_: str) -> Any:
    from lxml import etree

    if format_ == "markdown":
        from markdown_it import MarkdownIt

        content = MarkdownIt("commonmark", {"breaks": True}).enable("table").render(content)
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(content.encode(), parser) if content.strip() else None
    for error in parser.error_log.filter_from_fatals():
        raise EnelinkError(f"{path}: this page cannot be read whole ({error.message.strip()})")
    return etree.Element("html") if root is None else root


def _collapsed(text: str) -> str:
    """White space as a browser shows it: a line break in the source is no space between Japanese words."""

    def shown(spaces: re.Match[str]) -> str:
        around = text[spaces.start() - 1 : spaces.start()] + text[spaces.end() : spaces.end() + 1]
        return "" if "\n" in spaces[0] and re.fullmatch(_WIDE * 2, around) else " "

    return _SPACES.sub(shown, text).strip(" ")


def _text(root: Any) -> str:
    from lxml import etree

    lines: list[str] = []
    cells: list[list[str]] = [[]]  # Of the line being read. Only a table's row has several.
    preformatted = 0
    walk: Any = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        starts = event == "start"
        if element.tag in _UNSEEN and starts:
            walk.skip_subtree()
            continue
        if _BLOCKS.fullmatch(element.tag) or element is root:
            texts = ("".join(cell) for cell in cells)
            lines.append("\t".join(texts if preformatted else map(_collapsed, texts)).strip("\t\r\n"))
            cells = [[]]
        elif element.tag in ("td", "th") and starts:
            cells.append([])
        if element.tag == "pre":
            preformatted += 1 if starts else -1
        cells[-1].append((element.text if starts else element.tail) or "")
    return "\n".join(filter(None, lines))


def visible_text(path: Path, content: str, format_: str) -> str:
    """The text of a page in `html` or `markdown`, with a line for each paragraph, heading, item or row."""
    return _text(_parsed(path, content, format_))


def read_tables(
    path: Path, content: str, format_: str
) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    """The name and the numbered rows of each table of a page. A merged cell is in each of its rows."""

    def span(cell: Any, name: str, most: int) -> int:
        written = cell.get(name, "").strip()
        return min(max(int(written[:9]), 1), most) if written.isdecimal() else 1

    def rows(table: Any) -> Iterator[tuple[int, list[str]]]:
        from_above: dict[
            int, tuple[int, str]
        ] = {}  # By column: the last row that a cell reaches, and its text.
        for number, row in enumerate(table.xpath("tr | thead/tr | tbody/tr | tfoot/tr"), 1):
            from_above = {column: merged for column, merged in from_above.items() if merged[0] >= number}
            cells: list[str] = []
            for cell in [*row.xpath("td | th"), None]:
                while len(cells) in from_above:
                    cells.append(from_above[len(cells)][1])
                if cell is not None:
                    for text in [_text(cell), *[""] * (span(cell, "colspan", _WIDEST_CELL) - 1)]:
                        from_above[len(cells)] = number + span(cell, "rowspan", 2**16) - 1, text
                        cells.append(text)
            yield number, cells

    for number, table in enumerate(_parsed(path, content, format_).iter("table"), 1):
        yield f"table {number}", rows(table)
