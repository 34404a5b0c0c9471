"""Inline tags, as in the GSK corpus: `<Person>田中</Person>さん`. They nest, and are not well-formed XML."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from html import escape
from html.entities import html5
from pathlib import Path

from enelink.corpus.annotated import Annotated, check_layers
from enelink.corpus.documents import Document, Mention
from enelink.corpus.files import located
from enelink.corpus.standoff import UNTYPED
from enelink.ene import hierarchy
from enelink.errors import EnelinkError

_TAG = re.compile(r"<(/?)([^\W\d][\w.-]{0,80}+)(?:[ \t][^<>\r\n]{0,500}?)?(/?)>")
_BLOCK = re.compile(r"<TEXT(?:[ \t][^<>\r\n]{0,500})?>(?:\r\n|\n|\r)?|</TEXT>")
_ID = re.compile(r"<(?:ID|DOCNO|DOCID)>([^<>]{1,500})</")
_ENTITY = re.compile(r"&(?:#([0-9]{1,7})|#[xX]([0-9A-Fa-f]{1,6})|(\w{1,40};))(?(3)|;)")
_CLOSING = re.compile(r"</(\w{1,80})>")
_TYPE_ATTRIBUTE = re.compile(r' type="([^"]+)"')
_XML_ONLY = re.compile(
    r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<\?xml[^<>]*>\s*|<!DOCTYPE[^<>\[]*(?:\[(.*?)(?:\]\s*>|\Z)|>)\s*",
    re.DOTALL,
)
_DECLARED = re.compile(r"""<!ENTITY\s+(\w{1,40})\s+(["'])([^<>]{0,200}?)\2""")
# Types whose names are also those of ordinary XML elements, which a text may quote.
_ORDINARY_ELEMENTS = frozenset(("URL", "Email", "Name", "Title", "Date", "Time", "Address", "Phone_Number"))


class _TagError(EnelinkError):
    def __init__(self, problem: str, offset: int) -> None:
        super().__init__(problem)
        self.offset = offset


def _character(entity: re.Match[str]) -> str:
    if entity[3]:
        return html5.get(entity[3], entity[0])
    code = int(entity[1]) if entity[1] else int(entity[2], 16)
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF else entity[0]


def _unescaped(text: str) -> str:
    return _ENTITY.sub(_character, text) if "&" in text else text


def _tags_only(content: str) -> str:
    """XML without its declarations and comments, and with CDATA and its own entities as ordinary text."""
    declared: dict[str, str] = {}

    def plain(found: re.Match[str]) -> str:
        declared.update((f"{name};", value) for name, _, value in _DECLARED.findall(found[2] or ""))
        return escape(found[1] or "", quote=False)

    content = _XML_ONLY.sub(plain, content)
    return _ENTITY.sub(lambda entity: declared.get(entity[3], entity[0]), content) if declared else content


def has_type_tags(text: str) -> bool:
    """Whether a text opens and closes a tag that can only be a type's, such as `<Person>`."""
    closed = {match[1] for match in _CLOSING.finditer(text)} - _ORDINARY_ELEMENTS
    return any(f"<{name}>" in text or f"<{name} " in text for name in closed & hierarchy.PARENT.keys())


def is_corpus(content: str) -> bool:
    """Whether a file has `<TEXT>` blocks, with nothing but lines of markup around them."""
    pieces = _BLOCK.split(content) if "</TEXT>" in content else []
    outside = (line.strip() for piece in pieces[::2] for line in piece.splitlines())
    return len(pieces) > 2 and all(line[0] + line[-1] == "<>" for line in outside if line)


def _label(tag: re.Match[str]) -> str | None:
    if tag[2] != UNTYPED:
        return tag[2]
    written = _TYPE_ATTRIBUTE.search(tag[0])
    return _unescaped(written[1]) if written else None


def _partners(tags: list[re.Match[str]]) -> dict[int, int]:
    """For the position of each opening tag that is closed, that of its closing tag."""
    partners: dict[int, int] = {}
    waiting: dict[str, list[int]] = {}
    for position, tag in enumerate(tags):
        closing, name, empty = tag.groups()
        if closing and waiting.get(name):
            partners[waiting[name].pop()] = position
        elif closing and name in hierarchy.PARENT:
            raise _TagError(f"</{name}> closes no <{name}>", tag.start())
        elif not closing and not empty:
            waiting.setdefault(name, []).append(position)
    for name, positions in waiting.items():
        if positions and name in hierarchy.PARENT:
            raise _TagError(f"<{name}> is never closed", tags[positions[0]].start())
    return partners


def parse_inline(marked: str) -> Document:
    """The text without its tags, and a mention for each pair of tags, outer before inner.

    A tag's name is kept as written, type or not. A lone tag such as `<速報>` is text, unless it
    names a type, which is an error.
    """
    tags = list(_TAG.finditer(marked))
    partners = _partners(tags)
    paired = {*partners, *partners.values()}
    pieces: list[str] = []
    offsets: dict[int, int] = {}
    read = length = 0
    for position, tag in enumerate(tags):
        if position in paired or tag[3]:
            pieces.append(_unescaped(marked[read : tag.start()]))
            length += len(pieces[-1])
            offsets[position], read = length, tag.end()
    text = "".join(pieces) + _unescaped(marked[read:])
    spans = [(offsets[first], offsets[last], _label(tags[first])) for first, last in sorted(partners.items())]
    check_layers((end - start for start, end, _ in spans), text)
    return Document(text, [Mention(a, b, text[a:b], name) for a, b, name in spans if a < b])


def _blocks(path: Path, content: str) -> list[tuple[int, int, str | None]]:
    """The start, end and id of each `<TEXT>` block, or of the whole content if it has none."""
    blocks: list[tuple[int, int, str | None]] = []
    start: int | None = None
    previous, id_ = 0, None
    for match in _BLOCK.finditer(content):
        if (start is None) == (match[0] == "</TEXT>"):
            raise located(path, content.count("\n", 0, match.start()) + 1, "<TEXT> tags do not pair up")
        if start is None:
            named = _ID.search(content, previous, match.start())
            start, id_ = match.end(), _unescaped(named[1].strip()) if named else None
        else:
            end = match.start()
            end -= 2 if content.endswith("\r\n", start, end) else content.endswith(("\n", "\r"), start, end)
            blocks.append((start, end, id_))
            start, previous = None, match.end()
    if start is not None:
        raise located(path, content.count("\n", 0, start - 1) + 1, "<TEXT> is never closed")
    return blocks or [(0, len(content), None)]


def _parse_part(path: Path, marked: str, line: int) -> Document:
    try:
        return parse_inline(marked)
    except EnelinkError as error:
        offset = error.offset if isinstance(error, _TagError) else 0
        problem = f"{error}. If this is plain text, add --input-format text"
        raise located(path, line + marked.count("\n", 0, offset), problem) from None


def read_tagged_text(path: Path, content: str, name: str | None) -> Annotated:
    """A text file with tags in it, as one document."""
    return Annotated(replace(_parse_part(path, content, 1), id=name), path)


def read_inline(path: Path, content: str, name: str | None) -> Iterator[Annotated]:
    """A document for each `<TEXT>` block of a file's content. `name` is the id of one without `<ID>`."""
    content = _tags_only(content)
    blocks = _blocks(path, content)
    line, counted = 1, 0
    for number, (start, end, id_) in enumerate(blocks, 1):
        line, counted = line + content.count("\n", counted, start), start
        id_ = id_ or (name if len(blocks) == 1 else f"{name or 'stdin'}-{number}")
        yield Annotated(replace(_parse_part(path, content[start:end], line), id=id_), path, line)


def _tags_for(label: str | None) -> tuple[str, str]:
    """The tags of a type: its own name if that can be one, else `<Entity type="my label">`."""
    tag = _TAG.fullmatch(f"<{label}>")
    if label and tag and tag[2] == label and label not in ("TEXT", UNTYPED):
        return f"<{label}>", f"</{label}>"
    written = escape(label or "").replace("\r", "&#13;").replace("\n", "&#10;")
    return f'<{UNTYPED} type="{written}">' if label else f"<{UNTYPED}>", f"</{UNTYPED}>"


def to_inline(text: str, mentions: Iterable[Mention], id_: str | int | None) -> str:
    """A `<DOC>` block. The mentions come outer first, and none crosses another."""
    tags = []
    for order, mention in enumerate(mentions):
        opening, closing = _tags_for(mention.type)
        tags += [(mention.start, 1, order, opening), (mention.end, 0, -order, closing)]
    pieces, written = [], 0
    for offset, _, _, tag in [*sorted(tags), (len(text), 0, 0, "")]:
        pieces += [escape(text[written:offset], quote=False), tag]
        written = offset
    header = "" if id_ is None else f"<ID>{escape(str(id_), quote=False)}</ID>\n"
    line_end = "\r\n" if text.endswith("\r") else "\n"
    return f"<DOC>\n{header}<TEXT>\n{''.join(pieces)}{line_end}</TEXT>\n</DOC>\n"
