"""The starter: the gazetteer compiled as a knowledge base. Building the package runs this module."""

import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa

from enelink.build import titles
from enelink.build.compiling import Ingredients, compile_arrays
from enelink.build.scanning import write_scanned
from enelink.build.workspace import Workspace
from enelink.classify import gazetteer
from enelink.ene.hierarchy import CLASS_INDEX
from enelink.kb.locations import STARTER
from enelink.kb.writing import ArrayWriter, publish
from enelink.linking.groups import COMMON, GROUP_OF
from enelink.text.arrays import Ints32
from enelink.text.codes import Array
from enelink.text.language import language
from enelink.wiki import tables

_CONFIDENCE = 0.98
_MOST_INLINKS, _MOST_FOR_COMMON_NOUNS = 300, 3


def _pages(entries: list[gazetteer.GazetteerEntry]) -> pa.Table:
    """A page for each entry, which links to those of its context words that are titles."""
    empty = {pa.string(): "", pa.bool_(): False, pa.int32(): 0, pa.int64(): 0}
    columns = {field.name: [empty.get(field.type, [])] * len(entries) for field in tables.PAGES}
    columns["title"] = [entry.title for entry in entries]
    columns["redirect"] = [None] * len(entries)
    columns["lowercase"] = [entry.lowercase for entry in entries]
    columns["targets"] = [list(entry.context) for entry in entries]
    return pa.table(columns, schema=tables.PAGES)


def _fame(entries: list[gazetteer.GazetteerEntry]) -> Ints32:
    """Stand-ins for counts of links, from each entry's place among those of its type."""
    sizes, places, fame = Counter(entry.type for entry in entries), Counter[str](), []
    for entry in entries:
        places[entry.type] += 1
        most = _MOST_INLINKS if GROUP_OF[CLASS_INDEX[entry.type]] < COMMON else _MOST_FOR_COMMON_NOUNS
        fame.append(min(most, sizes[entry.type] // places[entry.type]))
    return np.array(fame, np.int32)


def build_starter(out: Path = STARTER) -> None:
    """Compile the gazetteer."""
    entries = gazetteer.shipped()
    leaves = np.array([CLASS_INDEX[entry.type] for entry in entries], np.uint8)
    typed: dict[str, Array] = {
        "types": np.stack([leaves, leaves], axis=1),
        "confidence": np.tile(np.array([_CONFIDENCE, 0], np.float32), (len(entries), 1)),
        "seed": np.ones(len(entries), bool),
    }
    with tempfile.TemporaryDirectory(prefix=".starter", dir=out.parent) as folder:
        workspace = Workspace(Path(folder))
        nothing = (schema.empty_table() for schema in (tables.CATEGORIES, tables.LINKS, tables.TEXTS))
        write_scanned(
            workspace.folder / "pages" / "00000.parquet", [tables.Scanned(_pages(entries), *nothing)]
        )
        titles.resolve(workspace)
        arrays = workspace.folder / "staged" / "arrays"
        arrays.parent.mkdir()
        with arrays.open("w+b") as file:
            writer = ArrayWriter(file)
            counts = compile_arrays(writer, workspace, Ingredients("ja", typed, inlinks=_fame(entries)))
            manifest = writer.finish(
                {
                    "starter": True,
                    "wiki": "jawiki",
                    "language": "ja",
                    "analyser": language("ja").dictionary,
                    "article_url": "https://ja.wikipedia.org/wiki/",
                    "has_page_ids": False,
                    "sources": [{"name": "the starter gazetteer (model-labelled)"}],
                    "counts": counts,
                }
            )
        publish(arrays, manifest, out)


if __name__ == "__main__":
    build_starter()
