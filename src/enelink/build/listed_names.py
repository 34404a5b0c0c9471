"""Names from outside the dump: the gazetteer's aliases and senses, and the links of a user's corpus."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from enelink import data
from enelink.build import naming
from enelink.build.columns import write_table
from enelink.build.titles import TitleIndex
from enelink.build.workspace import Workspace
from enelink.classify.gazetteer import GazetteerEntry
from enelink.corpus.documents import Document
from enelink.kb.names import NO_ARTICLE, Source
from enelink.linking.candidates.variants import bare
from enelink.text.arrays import Ints
from enelink.text.keys import MAX_NAME

_SENSE_LINKS = (12, 3, 1)  # How many links a name's first, second and later senses count as.
CORPUS_LINKS = 3  # How many of the dump's links one of a corpus counts as.


def _articles(workspace: Workspace, index: TitleIndex, titles: list[str]) -> Ints:
    """The article that each title leads to, or `NO_ARTICLE`, as for a disambiguation page."""
    rows: Ints = np.append(np.load(workspace.folder / "target.npy"), NO_ARTICLE)[index.rows_of(titles)]
    rows[np.load(workspace.folder / "disambiguation.npy")[rows]] = NO_ARTICLE
    return rows


def write_listed_names(
    workspace: Workspace, entries: Sequence[GazetteerEntry], corpus: Sequence[Document]
) -> Ints:
    """Write them as one more partition of the names, and return each entry's article or `NO_ARTICLE`."""
    index = TitleIndex.load(workspace)
    rows = _articles(workspace, index, [entry.title for entry in entries])
    names: list[naming.Name] = []
    owners: list[int] = []
    for entry, row in zip(entries, rows.tolist(), strict=True):
        if row >= 0:
            own = [name for alias in entry.aliases for name in naming.spellings(alias, Source.ALIAS)]
        else:  # The name is still recognised, and is NIL.
            own = [(name, Source.BARE) for name in (bare(entry.title), *entry.aliases)]
        names += own
        owners += [row] * len(own)
    links = [
        (name, title, _SENSE_LINKS[min(place, len(_SENSE_LINKS) - 1)])
        for name, titles in (data.rows("ja/senses.tsv") if entries else ())
        for place, title in enumerate(titles.split("|"))
    ]
    links += [
        (document.text[mention.start : mention.end], mention.title, CORPUS_LINKS)
        for document in corpus
        for mention in document.mentions
        if mention.title and mention.end - mention.start <= MAX_NAME
    ]
    targets = _articles(workspace, index, [title for _, title, _ in links]).tolist()
    linked = [(name, row, count) for (name, _, count), row in zip(links, targets, strict=True) if row >= 0]
    tables = naming.name_table(names, owners, []), naming.link_table(linked)
    write_table(
        workspace.folder / "names" / "99999.parquet", pa.concat_tables(tables, promote_options="default")
    )
    return rows
