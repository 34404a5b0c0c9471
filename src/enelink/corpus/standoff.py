"""What a brat `.ann` file holds, kept so that it can be changed and written back without loss."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple
from urllib.parse import unquote

BY_ID, BY_TITLE, WIKIDATA = "Wikipedia", "WikipediaTitle", "Wikidata"
UNANSWERED = "Unanswered"
UNTYPED = "Entity"
NIL_KEYS = ("NIL", "NULL", "NONE")

_LINE_BREAKS = re.compile(r"[\r\n\v\f\x1c-\x1e\x85\u2028\u2029]")
_UNBROKEN = re.compile(r"[^\r\n\v\f\x1c-\x1e\x85\u2028\u2029]+")


class Link(NamedTuple):
    """A person's answer for a mention. With no title and no id it is NIL."""

    title: str | None = None
    page_id: int | None = None
    qid: str | None = None
    section: str | None = None


NIL = Link()


class Reference(NamedTuple):
    """An `N` line that links a mention. `id` is empty until the line is first written."""

    id: str
    database: str
    key: str
    label: str


class Span(NamedTuple):
    """A `T` line with its links. `unanswered` is set where the file says that nobody has decided."""

    id: str
    type: str
    fragments: tuple[tuple[int, int], ...]
    references: tuple[Reference, ...] = ()
    unanswered: bool = False

    @property
    def start(self) -> int:
        return min(start for start, _ in self.fragments)

    @property
    def end(self) -> int:
        return max(end for _, end in self.fragments)

    @property
    def link(self) -> Link | None:
        """What the references say, or None if there are none."""
        if not self.references:
            return None
        label, page_id, qid = "", None, None
        for _, database, key, written in self.references:
            if database.casefold() == BY_TITLE.casefold():
                label = written or key.replace("_", " ")
            elif key.upper() in NIL_KEYS:
                continue
            elif database.casefold() == WIKIDATA.casefold():
                label, qid = label or written, key
            elif key.isdecimal() and len(key) < 19:
                label, page_id = written or label, int(key)
            else:
                label = written or key.replace("_", " ")
        title, _, section = label.partition("#")
        # A # with nothing after it belongs to the title, as in C#.
        return Link(unescaped(title if section else label) or None, page_id, qid, section or None)

    def linked(self, link: Link | None) -> "Span":
        """The span with another answer, or with none. Ids stay, since notes may refer to them."""
        if link is None:
            return self._replace(references=(), unanswered=True)
        label = escaped(link.title or "", "#" if link.section else "#(?!$)")
        label += f"#{link.section}" if link.section else ""
        keys = []
        if link.page_id is not None:
            keys.append((BY_ID, str(link.page_id)))
        elif link.title is not None:
            keys.append((BY_TITLE, token(link.title)))
        if link.qid is not None:
            keys.append((WIKIDATA, token(link.qid)))
        ids = [reference.id for reference in self.references] + ["", ""]
        references = [Reference(ids[i], *key, label) for i, key in enumerate(keys)]
        nil = Reference(ids[0], BY_ID, "NIL", "NIL")
        return self._replace(references=tuple(references or [nil]), unanswered=False)


@dataclass(frozen=True, slots=True)
class Standoff:
    """A text, its spans, and the other lines of its `.ann` file (notes, relations...) as written."""

    text: str
    spans: tuple[Span, ...] = ()
    others: tuple[str, ...] = ()

    def unused_ids(self, letter: str) -> Iterator[str]:
        """Ids such as T7 that no line has or mentions."""
        used = {word for line in self.others for word in re.findall(rf"{letter}\d+", line)}
        used |= {span.id for span in self.spans} | {r.id for span in self.spans for r in span.references}
        return (id_ for number in count(1) if (id_ := f"{letter}{number}") not in used)

    def with_unanswered_marked(self) -> "Standoff":
        """The same, with each span that has no link marked as waiting for one."""
        return replace(self, spans=tuple(s if s.references else s.linked(None) for s in self.spans))

    def to_ann(self) -> str:
        """The content of the `.ann` file."""
        reference_ids, attribute_ids = self.unused_ids("N"), self.unused_ids("A")
        lines = []
        for span in self.spans:
            offsets = ";".join(f"{start} {end}" for start, end in span.fragments)
            covered = " ".join(self.text[start:end] for start, end in span.fragments)
            lines.append(f"{span.id}\t{escaped(span.type)} {offsets}\t{_LINE_BREAKS.sub(' ', covered)}")
            for id_, database, key, label in span.references:
                target = f"Reference {span.id} {database}:{key}"
                lines.append(f"{id_ or next(reference_ids)}\t{target}\t{_LINE_BREAKS.sub(' ', label)}")
            if span.unanswered and not span.references:
                lines.append(f"{next(attribute_ids)}\t{UNANSWERED} {span.id}")
        return "".join(f"{line}\n" for line in (*lines, *self.others))


def token(word: str) -> str:
    """A string as a field that may hold no space."""
    return "_".join(word.split()) or "_"


def escaped(text: str, unsafe: str = r"\s") -> str:
    """A string with what a field cannot hold written as in a URL: `my%20label`. `unsafe` is a pattern."""
    return re.sub(
        f"{unsafe}|%(?=[0-9A-F]{{2}})", lambda found: "%" + found[0].encode().hex("%").upper(), text
    )


def unescaped(field: str) -> str:
    """The string that was `escaped`."""
    return re.sub("(?:%[0-9A-F]{2})+", lambda found: unquote(found[0]), field) if "%" in field else field


def fragments(text: str, start: int, end: int) -> tuple[tuple[int, int], ...]:
    """A span as brat wants it: in pieces, if it runs over a line break."""
    pieces = [match.span() for match in _UNBROKEN.finditer(text, start, end)]
    return tuple(pieces) if pieces and (pieces[0][0], pieces[-1][1]) == (start, end) else ((start, end),)
