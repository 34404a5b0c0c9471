from typing import NamedTuple

import pyarrow.parquet as pq
import pytest
from dumps import write_dump

from enelink.build.classifying import Settings, Typed, classify_pages
from enelink.build.titles import prepare
from enelink.build.workspace import Workspace
from enelink.classify.explain import explain
from enelink.ene.hierarchy import CLASSES


class Answers(NamedTuple):
    typed: Typed
    rows: dict[str, int]
    workspace: Workspace

    def type(self, title):
        return CLASSES[self.typed.types[self.rows[title], 0]]

    def confidence(self, title):
        return self.typed.confidence[self.rows[title], 0]

    def seed(self, title):
        return self.typed.seed[self.rows[title]]

    def reasons(self, title):
        return [name for name, _ in explain(self.typed.extra, self.rows[title])]


@pytest.fixture(scope="session")
def classify(tmp_path_factory):
    """Type a dump, or {title: wikitext}. `seeds` is {name: label}."""

    def run(pages, *, seeds=None, language="ja", executor=None, **settings):
        folder = tmp_path_factory.mktemp("classified")
        dump = write_dump(folder / "dump.xml", pages, language=language) if isinstance(pages, dict) else pages
        workspace = Workspace(tmp_path_factory.mktemp("workspace"), executor)
        prepare(workspace, [dump])
        if seeds is not None:
            lines = "".join(f"{name}\t{label}\n" for name, label in seeds.items())
            (folder / "seeds.tsv").write_text("title\ttype\n" + lines, encoding="utf-8")
            settings["seeds"] = (folder / "seeds.tsv",)
        titles = pq.read_table(workspace.folder / "titles.parquet")["title"].to_pylist()
        typed = classify_pages(workspace, language, Settings(**settings))
        return Answers(typed, {title: row for row, title in enumerate(titles)}, workspace)

    return run
