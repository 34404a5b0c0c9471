"""DBpedia's types of English Wikipedia articles."""

import re
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from enelink.errors import EnelinkError
from enelink.wiki.compression import whole_lines

_TRIPLE = re.compile(
    r"^<https?://dbpedia\.org/resource/([^>\n]+)> <[^>\n]+#type> <https?://dbpedia\.org/ontology/([^>\n]+)>",
    re.MULTILINE,
)


def instance_types(path: Path) -> pa.Table:
    """english (a title) and type (a class of the DBpedia ontology, such as `SoccerPlayer`)."""
    tables = []
    for lines in whole_lines(path):
        # A subject with two underscores is a part of an article, such as one station of a career.
        triples = [pair for pair in _TRIPLE.findall(lines.decode(errors="replace")) if "__" not in pair[0]]
        titles = [unquote(subject).replace("_", " ") for subject, _ in triples]
        types = [name for _, name in triples]
        tables.append(
            pa.table({"english": pa.array(titles, pa.string()), "type": pa.array(types, pa.string())})
        )
    table = pa.concat_tables(tables)
    if not table.num_rows:
        raise EnelinkError(f"{path} is not DBpedia's English instance types: no line gives a resource a type")
    return table
