"""Writing a corpus in another format, and counting what that format cannot hold."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from enelink.corpus import conll, inline, neleval
from enelink.corpus.annotated import Annotated, is_linked, to_standoff
from enelink.corpus.destination import STDOUT, choose_format, whole_file
from enelink.corpus.documents import Mention
from enelink.corpus.files import replacing, text_file
from enelink.corpus.names import FileNames
from enelink.corpus.standoff import UNTYPED
from enelink.errors import EnelinkError

FORMATS = ("jsonl", "brat", "inline", "conll", "neleval")

SUFFIXES = {".jsonl": "jsonl", ".xml": "inline", ".conll": "conll", ".tab": "neleval"}
_ONLY_BRAT = ("notes, attributes and relations", "gaps inside mentions")
_NOT_TAGS = (*_ONLY_BRAT, "links", "confidences", "URLs", "sections", "marks on unanswered mentions")
_CANNOT_HOLD = {
    "jsonl": _ONLY_BRAT,
    "brat": ("confidences", "URLs", f"the type {UNTYPED}"),
    "inline": _NOT_TAGS,
    "conll": (*_NOT_TAGS, "document ids", f"the type {UNTYPED}"),
    "neleval": (
        *_ONLY_BRAT,
        *("texts", "page and Wikidata ids", "sections", "URLs", "unanswered mentions", f"the type {UNTYPED}"),
    ),
}


def _contents(annotated: Annotated) -> dict[str, int]:
    """How much a document has of each thing that some format cannot hold."""
    mentions, standoff = annotated.document.mentions, annotated.standoff
    return {
        "notes, attributes and relations": len(standoff.others) if standoff else 0,
        "gaps inside mentions": sum(len(span.fragments) - 1 for span in standoff.spans) if standoff else 0,
        "links": sum(map(is_linked, mentions)),
        "confidences": sum(m.confidence is not None for m in mentions),
        "URLs": sum(m.url is not None for m in mentions),
        # Of a title, a page id and a Wikidata id, neleval holds the first that there is.
        "page and Wikidata ids": sum(
            2 - (m.title, m.page_id, m.qid).count(None) for m in mentions if is_linked(m)
        ),
        f"the type {UNTYPED}": sum(m.type == UNTYPED for m in mentions),
        "marks on unanswered mentions": len(annotated.unanswered),
        "sections": len(annotated.sections),
        "unanswered mentions": len(annotated.unanswered),
        "document ids": annotated.document.id is not None,
        "texts": 1,
    }


def _layered(mentions: list[Mention], nested: bool, lost: Counter[str]) -> list[Mention]:
    """The mentions, outer first, without those that overlap an earlier one (or cross it, if `nested`)."""
    kept: list[Mention] = []
    ends: list[int] = []
    for mention in sorted(mentions, key=lambda m: (m.start, -m.end)):
        while ends and ends[-1] <= mention.start:
            ends.pop()
        if ends and not (nested and mention.end <= ends[-1]):
            lost["mentions that cross another" if nested else "mentions that overlap another"] += 1
        else:
            kept.append(mention)
            ends.append(mention.end)
    return kept


def _json_line(annotated: Annotated) -> str:
    record = annotated.document.to_record()
    for index in annotated.unanswered:
        record["mentions"][index]["answered"] = False
    for index, section in annotated.sections.items():
        record["mentions"][index]["section"] = section
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE).decode()


def _pieces(corpus: Iterable[Annotated], format_: str, lost: Counter[str]) -> Iterator[str]:
    if format_ == "neleval":
        for id_, annotated in neleval.identified(corpus):
            yield "".join(neleval.to_line(id_, mention) for mention in annotated.answered().mentions)
        return
    for annotated in corpus:
        document = annotated.document
        if format_ == "jsonl":
            yield _json_line(annotated)
        elif format_ == "conll":
            yield conll.to_conll(document.text, _layered(document.mentions, False, lost))
        else:
            mentions = _layered(document.mentions, True, lost)
            yield inline.to_inline(document.text, mentions, document.id)


def _write_brat(corpus: Iterable[Annotated], folder: Path, lost: Counter[str]) -> None:
    names = FileNames()
    for number, annotated in enumerate(corpus, 1):
        id_ = str(number if annotated.document.id is None else annotated.document.id)
        name, standoff = names.take(id_), to_standoff(annotated)
        lost["ids that are repeated or cannot name a file"] += name != id_
        files = {folder / f"{name}.txt": text_file(standoff.text), folder / f"{name}.ann": standoff.to_ann()}
        for path, content in files.items():
            if path.exists() and path.read_bytes() != content.encode():
                raise EnelinkError(f"{path} exists and differs; give --out an empty folder")
        for path, content in files.items():
            with replacing(path, durable=False) as stream:
                stream.write(content)


def convert(corpus: Iterable[Annotated], format: str, out: Path | None = None) -> dict[str, int]:
    """Write a corpus to stdout or `out`, a folder for brat. Returns what was left out, with counts."""
    if format not in FORMATS:
        raise EnelinkError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    choose_format(out, format, SUFFIXES, format)
    lost: Counter[str] = Counter()

    def counted() -> Iterator[Annotated]:
        for annotated in corpus:
            contents = _contents(annotated)
            lost.update({thing: int(contents[thing]) for thing in _CANNOT_HOLD[format]})
            if format != "jsonl":
                lost.update(annotated.document.other_fields())
            yield annotated

    if format != "brat":
        with whole_file(out) as stream:
            stream.writelines(piece.encode() for piece in _pieces(counted(), format, lost))
    elif out is None or out == STDOUT:
        raise EnelinkError("brat has two files for each document: name a folder with --out")
    else:
        _write_brat(counted(), out, lost)
    return dict(+lost)
