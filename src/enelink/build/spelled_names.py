"""Storing the names that only exports and look-ups show: aliases as they are written, and English titles."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from enelink.build.columns import utf8_of
from enelink.build.scanning import extra_path
from enelink.build.workspace import Workspace
from enelink.kb.aliases import LEAST_SHARE
from enelink.kb.names import EVERYDAY, NO_ARTICLE, Source
from enelink.kb.writing import ArrayWriter
from enelink.text.codes import starts_of

_LEAST_LINKS = 5  # With an anchor as their text, for it to count as a name.


def _write_strings(writer: ArrayWriter, prefix: str, strings: pa.ChunkedArray) -> None:
    lengths, utf8 = utf8_of(strings)
    writer.add(prefix, {"utf8": utf8, "starts": starts_of(lengths)})


def _wanted(writer: ArrayWriter) -> pa.Table:
    """The key and the article of each name that is no title, is well attested, and has one main meaning."""
    arrays = writer.written()
    likeliest = arrays["names.starts"][:-1]
    sources, rows = arrays["names.sources"][likeliest], arrays["names.rows"][likeliest]
    wanted = (sources & Source.OPENING > 0) | (arrays["names.counts"][likeliest] >= _LEAST_LINKS)
    wanted &= (sources & (Source.TITLE | Source.REDIRECT | Source.BARE) == 0) & (rows != NO_ARTICLE)
    wanted &= (arrays["names.priors"][likeliest] >= LEAST_SHARE) & (arrays["lexicon.grades"] != EVERYDAY)
    return pa.table({"key": arrays["names.keys"][wanted], "row": rows[wanted]})


def write_aliases(writer: ArrayWriter, workspace: Workspace) -> None:
    """Store the names in articles' openings and the well-attested anchors, in their commonest spellings."""
    wanted = _wanted(writer)
    keys = wanted["key"].combine_chunks()

    def spellings(part: Path, text: str, weight: str) -> pa.Table:
        table = pq.read_table(part, columns=["key", text, weight])
        if weight == "sources":  # A name in an opening counts as one link.
            table = table.filter(table["sources"].to_numpy() & Source.OPENING > 0)
            table = table.set_column(2, "count", pa.array(np.ones(len(table), np.int32)))
        return table.filter(pc.is_in(table["key"], keys)).rename_columns(["key", "text", "count"])

    found = [spellings(part, "anchor", "count") for part in workspace.parts("links")]
    found += [spellings(part, "matched", "sources") for part in workspace.parts("names")]
    summed = pa.concat_tables(found).group_by(["key", "text"]).aggregate([("count", "sum")])
    summed = summed.sort_by([("key", "ascending"), ("count_sum", "descending"), ("text", "ascending")])
    chosen = summed.take(np.unique(summed["key"].to_numpy(), return_index=True)[1])
    _write_strings(writer, "aliases", chosen["text"])
    writer.add("aliases", {"rows": wanted["row"].take(pc.index_in(chosen["key"], keys)).to_numpy()})


def write_english_titles(writer: ArrayWriter, workspace: Workspace) -> None:
    """Store each page's English title, if `langlinks` was given."""
    if (path := extra_path(workspace.folder, "langlinks")).exists():
        english = pq.read_table(path)
        places = pc.index_in(pa.array(writer.written()["pages.page_id"]), english["page_id"].combine_chunks())
        _write_strings(writer, "english", english["english"].take(places).fill_null(""))
