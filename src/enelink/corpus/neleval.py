"""neleval's lines: document, start, inclusive end, entity, score and type, with tabs between."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from enelink.corpus.annotated import Annotated, check_layers, check_span
from enelink.corpus.documents import Mention
from enelink.corpus.files import located, read_lines
from enelink.corpus.names import FileNames
from enelink.corpus.standoff import BY_ID, UNTYPED, WIKIDATA, escaped, token, unescaped
from enelink.errors import EnelinkError

_LINE = re.compile(r"([^\t]+)\t([0-9]{1,12})\t([0-9]{1,12})(?:\t([^\t]*)(?:\t([^\t]*)(?:\t([^\t]*).*)?)?)?")


def identified(corpus: Iterable[Annotated]) -> Iterator[tuple[str, Annotated]]:
    """Each document with an id that is its alone and holds no space."""
    names = FileNames()
    for number, annotated in enumerate(corpus, 1):
        yield (
            names.take(token(str(number if annotated.document.id is None else annotated.document.id))),
            annotated,
        )


def _entity(mention: Mention) -> str:
    if mention.title:
        # neleval takes whatever starts with NIL for NIL, and a title must not pass for an id.
        unsafe = rf"[^\S ]|_|^ | $|(?<=^{BY_ID}):|(?<=^{WIKIDATA}):"
        return re.sub("^NIL", "_NIL", escaped(mention.title, unsafe).replace(" ", "_"))
    if mention.page_id is not None:
        return f"{BY_ID}:{mention.page_id}"
    return "NIL" if mention.qid is None else f"{WIKIDATA}:{escaped(mention.qid)}"


def _link(entity: str) -> tuple[str | None, int | None, str | None]:
    """The title, page id and Wikidata id that an entity gives."""
    database, _, key = entity.partition(":")
    if database == BY_ID and key.isdecimal() and len(key) < 19:
        return None, int(key), None
    if database == WIKIDATA and key:
        return None, None, unescaped(key)
    return None if entity.startswith("NIL") else unescaped(entity.replace("_", " ").strip()), None, None


def to_line(document: str, mention: Mention) -> str:
    """A mention's line. The entity is its title, or an id such as `Wikipedia:12` if it has none."""
    score = 1.0 if mention.confidence is None else mention.confidence
    fields = (
        document,
        mention.start,
        mention.end - 1,
        _entity(mention),
        score,
        escaped(mention.type or UNTYPED),
    )
    return "\t".join(map(str, fields)) + "\n"


def _mention(match: re.Match[str], text: str) -> Mention:
    start, end, entity, type_ = int(match[2]), int(match[3]) + 1, match[4] or "NIL", match[6] or UNTYPED
    check_span(start, end, text)
    try:
        # We write 1.0 for a person's answer, which has no confidence.
        confidence = None if float(match[5] or 1) == 1 else float(match[5])
        if confidence is not None and not math.isfinite(confidence):
            raise ValueError
    except ValueError:
        raise EnelinkError(f"the score {match[5][:30]!r} is not a number") from None
    return Mention(
        start, end, "", None if type_ == UNTYPED else unescaped(type_), *_link(entity), None, confidence
    )


def read_neleval(paths: Iterable[Path], texts: Iterable[Annotated], encoding: str) -> Iterator[Annotated]:
    """The `texts`, which neleval's files lack, with the mentions of those files in place of their own."""
    sources = dict(identified(texts))
    mentions: dict[str, list[Mention]] = {id_: [] for id_ in sources}
    for path in paths:
        for number, line in read_lines(path, encoding):
            if not line.strip():
                continue
            match = _LINE.fullmatch(line.strip())
            if match is None:
                raise located(
                    path, number, "expected document, start, end, entity, score and type, with tabs"
                )
            if match[1] not in sources:
                raise located(path, number, f"--texts has no document {match[1][:80]!r}")
            try:
                mentions[match[1]].append(_mention(match, sources[match[1]].document.text))
            except EnelinkError as error:
                raise located(path, number, error) from None
    for id_, source in sources.items():
        text = source.document.text
        check_layers((m.end - m.start for m in mentions[id_]), text)
        found = [m._replace(text=text[m.start : m.end]) for m in mentions[id_]]
        yield Annotated(replace(source.document, mentions=found), source.path, source.line)
