"""The formats by name, and the call that writes one."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from enelink.classify.threshold import DEFAULT_THRESHOLD
from enelink.corpus.destination import choose_format, protect_inputs, whole_file
from enelink.errors import EnelinkError
from enelink.exports import brat, patterns, shinra, skos, synonyms, tables, tokenizers
from enelink.exports.selection import Selection

if TYPE_CHECKING:
    from enelink.api import KnowledgeBase


@dataclass(frozen=True)
class Format:
    """A writer, which returns the number of entries, and the file suffix that implies it."""

    write: Callable[[Selection, BinaryIO], int]
    suffix: str | None = None
    binary: bool = False
    needs_page_ids: bool = False


FORMATS = {
    "tsv": Format(tables.write_tsv, ".tsv"),
    "csv": Format(tables.write_csv, ".csv"),
    "jsonl": Format(tables.write_jsonl, ".jsonl"),
    "parquet": Format(tables.write_parquet, ".parquet", binary=True),
    "shinra": Format(shinra.write_2020, needs_page_ids=True),
    "shinra2022": Format(shinra.write_2022, needs_page_ids=True),
    "sudachi": Format(tokenizers.write_sudachi),
    "mecab": Format(tokenizers.write_mecab),
    "spacy": Format(patterns.write_patterns),
    "synonyms": Format(synonyms.write_synonyms),
    "brat": Format(brat.write_brat, needs_page_ids=True),
    "skos": Format(skos.write_skos, ".ttl"),
}


def _format_name(given: str | None, path: Path | None) -> str:
    if given is not None and given.lower() not in FORMATS:
        raise EnelinkError(f"unknown format {given!r}; choose one of {', '.join(FORMATS)}")
    suffixes = {format_.suffix: name for name, format_ in FORMATS.items() if format_.suffix}
    return choose_format(path, given and given.lower(), suffixes, "tsv")


def export(
    kb: "KnowledgeBase",
    out: str | os.PathLike[str] | BinaryIO,
    *,
    format: str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    all_classes: bool = False,
    types: Sequence[str] | None = None,
) -> int:
    """Write the dictionary to a path, whole or not at all, or to a binary stream; return how many entries.

    With no `format`, a path's suffix chooses one, and else it is TSV. A parent among `types` takes in its
    children. `Concept` and `Ignored` are left out unless `all_classes` is set.
    """
    path = Path(out).expanduser() if isinstance(out, str | os.PathLike) else None
    name = _format_name(format, path)
    if path:
        protect_inputs(path, [Path(kb.info["path"])])
    chosen = FORMATS[name]
    if chosen.needs_page_ids and not kb.info["has_page_ids"]:
        raise EnelinkError(
            f"the {name} format needs page ids, which the starter knowledge base does not have; "
            "make a full one with `enelink build`"
        )
    entries = Selection(kb, threshold, all_classes, types)
    iter(entries)  # A bad threshold or type is refused here, before a header reaches the stream.
    opened = whole_file(path) if isinstance(out, str | os.PathLike) else nullcontext(out)
    with opened as stream:
        if chosen.binary and stream.isatty():
            raise EnelinkError(f"{name} is binary, so it is not written to a terminal; add --out FILE")
        return chosen.write(entries, stream)
