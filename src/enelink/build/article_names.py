"""Each page's names go to the article that it leads to, or to those that it lists."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from enelink.build import naming
from enelink.build.columns import write_table
from enelink.build.titles import first_rows
from enelink.build.workspace import Workspace
from enelink.kb.names import Source
from enelink.linking.candidates.variants import bare


def _name_partition(out: Path, pages: Path, first: int, language_code: str) -> None:
    target, listing, starts, neighbours = (
        np.asarray(np.load(pages.parents[1] / f"{name}.npy", mmap_mode="r"))
        for name in ("target", "disambiguation", "neighbours.starts", "neighbours.rows")
    )
    titles = pq.read_table(pages, columns=["title"])["title"]
    ends = target[first : first + len(titles)]
    to_list, to_article = (ends >= 0) & listing[ends], (ends >= 0) & ~listing[ends]
    own = pq.read_table(naming.page_names(pages, language_code))
    places = own["row"].to_numpy()
    own = own.set_column(own.column_names.index("row"), "row", pa.array(ends[places]))
    names: list[naming.Name] = []
    rows: list[int] = []
    for title, end in zip(titles.filter(to_list).to_pylist(), ends[to_list].tolist(), strict=True):
        listed = [row for row in neighbours[starts[end] : starts[end + 1]].tolist() if not listing[row]]
        names += [(bare(title), Source.LISTED)] * len(listed)
        rows += listed
    write_table(out, pa.concat_tables([own.filter(to_article[places]), naming.name_table(names, rows, [])]))


def name_articles(workspace: Workspace, language_code: str) -> None:
    """Write the table `names`."""
    parts = zip(workspace.parts("pages"), first_rows(workspace), strict=False)
    tasks = [(workspace.folder / "names" / part.name, part, first, language_code) for part, first in parts]
    workspace.run("Collecting names", _name_partition, tasks)
