"""The labelled titles in random order, with their features, which are worked out once."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from enelink.build.classify_input import load_pages
from enelink.build.classify_paper import category_paths, lexicon_of
from enelink.build.workspace import Workspace
from enelink.classify.paper_features import GROUPS, Resources, paper_features
from enelink.classify.seeds import SeedDictionary, Seeds, match
from enelink.ene.hierarchy import CLASS_INDEX
from enelink.experiments.trials import Split, Trials


def _allowed(workspace: Workspace, dictionary: SeedDictionary, seeds: Seeds) -> dict[int, tuple[str, ...]]:
    """Each row's type, and those that its label also counts as right."""
    widened = [label._replace(types=label.types + label.also) for label in dictionary.labels if label.also]
    titles = pq.read_table(workspace.folder / "titles.parquet")
    return seeds.types | match(replace(dictionary, labels=widened), titles, paper=False).types


def describe(
    workspace: Workspace, language_code: str, dictionary: SeedDictionary, seeds: Seeds, seed: int
) -> pa.Table:
    """A row for each labelled title: its `title`, feature groups, `label` and `allowed` classes."""
    rows = np.random.default_rng(seed).permutation(list(seeds.types))
    by_row = load_pages(workspace, rows)
    pages = [by_row[row] for row in rows]
    # Two features look the title's words up in the seed dictionary, which must not give test labels away.
    tested = {page.title for page in pages[Split.of(len(pages)).start :]}
    lexicon = {name: leaf for name, leaf in lexicon_of(dictionary).items() if name not in tested}
    table = paper_features(pages, Resources(language_code, lexicon, category_paths(workspace, language_code)))
    allowed = _allowed(workspace, dictionary, seeds)
    columns = {
        "title": [page.title for page in pages],
        "label": [CLASS_INDEX[seeds.types[row][0]] for row in rows],
        "allowed": [[CLASS_INDEX[name] for name in allowed[row]] for row in rows],
    }
    return pa.table({group: table[group] for group in GROUPS} | columns)


def trials_on(workspace: Workspace, examples: pa.Table) -> Trials:
    """Put the examples where the workers can map them."""
    path = workspace.folder / "examples.arrow"
    with pa.ipc.new_file(str(path), examples.schema) as file:
        file.write_table(examples)
    return Trials(
        workspace, path, frozenset(group for group in GROUPS if not len(pc.list_flatten(examples[group])))
    )
