"""Inline tags, as in the GSK corpus: `<Person>田中</Person>さん`. They nest, and are not well-formed XML."""

import re
from collections.abc import Iterable, Iterator
from html import escape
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
_ENTITY = re.compile(r"&(amp|lt|gt|quot|apos);")
_CHARACTERS = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_CLOSING = re.compile(r"</(\w{1,80})>")


class _TagError(EnelinkError):
    def __init__(self, problem: str, offset: int) -> None:
        super().__init__(problem)
        self.offset = offset


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda match: _CHARACTERS[match[1]], text) if "&" in text else text


def has_type_tags(text: str) -> bool:
    """Whether a text closes a tag that is named exactly as a type is, or a `<TEXT>` block."""
    return any(match[1] in hierarchy.PARENT or match[1] == "TEXT" for match in _CLOSING.finditer(text))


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
    spans = [(offsets[first], offsets[last], tags[first][2]) for first, last in sorted(partners.items())]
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


def read_inline(path: Path, content: str, name: str | None) -> Iterator[Annotated]:
    """A document for each `<TEXT>` block of a file's content. `name` is the id of one without `<ID>`."""
    blocks = _blocks(path, content)
    line, counted = 1, 0
    for number, (start, end, id_) in enumerate(blocks, 1):
        line, counted = line + content.count("\n", counted, start), start
        try:
            parsed = parse_inline(content[start:end])
        except EnelinkError as error:
            offset = error.offset if isinstance(error, _TagError) else 0
            raise located(path, line + content.count("\n", start, start + offset), error) from None
        id_ = id_ or (name if len(blocks) == 1 else f"{name or 'stdin'}-{number}")
        yield Annotated(Document(parsed.text, parsed.mentions, id_), path, line)


def tag_for(label: str | None) -> str:
    """The tag of a type: its own name, if that can be one."""
    tag = _TAG.fullmatch(f"<{label}>")
    return label if label and tag and tag[2] == label and label != "TEXT" else UNTYPED


def to_inline(text: str, mentions: Iterable[Mention], id_: str | int | None) -> str:
    """A `<DOC>` block. The mentions come outer first, and none crosses another."""
    tags = []
    for order, mention in enumerate(mentions):
        name = tag_for(mention.type)
        tags += [(mention.start, 1, order, f"<{name}>"), (mention.end, 0, -order, f"</{name}>")]
    pieces, written = [], 0
    for offset, _, _, tag in [*sorted(tags), (len(text), 0, 0, "")]:
        pieces += [escape(text[written:offset], quote=False), tag]
        written = offset
    header = "" if id_ is None else f"<ID>{escape(str(id_), quote=False)}</ID>\n"
    line_end = "\r\n" if text.endswith("\r") else "\n"
    return f"<DOC>\n{header}<TEXT>\n{''.join(pieces)}{line_end}</TEXT>\n</DOC>\n"
