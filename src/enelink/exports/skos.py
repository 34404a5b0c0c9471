"""The hierarchy and its entries as a SKOS concept scheme, in Turtle."""

from collections.abc import Iterator
from typing import BinaryIO

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from enelink.ene.hierarchy import CONCEPT, IGNORED, JAPANESE, PARENT
from enelink.exports import lines
from enelink.exports.selection import LICENCE_URL, Selection, attribution, from_wikipedia
from enelink.kb.entities import url_path

_PREFIXES = {
    "dct": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "wd": "http://www.wikidata.org/entity/",
    "ene": "urn:enelink:ene7:",
    "enelink": "urn:enelink:terms:",
}


def _scheme(entries: Selection) -> Iterator[str]:
    yield from (f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in _PREFIXES.items())
    yield '\nene:scheme a skos:ConceptScheme ; dct:title "Extended Named Entity hierarchy, version 7"@en ;\n'
    if from_wikipedia(entries.kb):
        yield f"  dct:license <{LICENCE_URL}> ;\n"
    yield f"  dct:rights {orjson.dumps(attribution(entries.kb)).decode()}@en .\n\n"
    for name, parent in (PARENT | {CONCEPT: None, IGNORED: None}).items():
        labels = f'"{name}"@en' + (f', "{JAPANESE[name]}"@ja' if name in JAPANESE else "")
        place = f"skos:broader ene:{parent}" if parent else "skos:topConceptOf ene:scheme"
        yield f"ene:{name} a skos:Concept ; skos:inScheme ene:scheme ; skos:prefLabel {labels} ; {place} .\n"


def _paths(titles: pa.Array) -> pa.Array:
    return pa.array([title and url_path(title) for title in titles.to_pylist()], pa.string())


def _concepts(batch: pa.RecordBatch, language: str, article_url: str | None) -> pa.Array:
    namespace = f"urn:enelink:title:{language}:"
    paths, targets = _paths(batch["title"]), _paths(batch["redirect_to"])
    parts = [
        lines.joined(f"\n<{namespace}", paths, "> a skos:Concept ; skos:inScheme ene:scheme ;\n"),
        lines.joined("  skos:prefLabel ", lines.literals(batch["title"]), f"@{language}"),
        lines.joined(" ; skos:altLabel ", lines.literals(batch["english_title"]), "@en"),
        lines.joined(" ; skos:broader ene:", batch["type"]),
        lines.joined(" ; enelink:confidence ", lines.decimals(batch["confidence"])),
        lines.joined(" ; enelink:pageId ", batch["page_id"]),
        lines.joined(" ; skos:exactMatch wd:", batch["qid"]),
        lines.joined(f" ;\n  enelink:redirectTo <{namespace}", targets, ">"),
    ]
    if article_url:
        parts.append(lines.joined(f" ;\n  foaf:page <{article_url}", pc.coalesce(targets, paths), ">"))
    return lines.separated(parts, "")


def write_skos(entries: Selection, stream: BinaryIO) -> int:
    """Every type, and under it a concept for each title: a redirect need not have its article's type."""
    stream.write("".join(_scheme(entries)).encode())
    info = entries.kb.info
    concepts = (_concepts(batch, info["language"], info["article_url"]) for batch in entries)
    return lines.write_lines(stream, concepts, " .\n")
