"""A whole build: from dumps to a knowledge base in its folder."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from rich.progress import Progress

from enelink.build import classifying, titles
from enelink.build.compiling import Ingredients, compile_models, compile_tables
from enelink.build.resuming import fingerprint, work_folder
from enelink.build.scanning import scan
from enelink.build.workspace import Workspace
from enelink.corpus.documents import Document
from enelink.errors import EnelinkError
from enelink.kb import locations
from enelink.kb.store import Arrays, open_stored
from enelink.kb.writing import ArrayWriter, check_destination, publish
from enelink.text.language import language
from enelink.training import sentences
from enelink.training.recogniser import Weights
from enelink.wiki.dump import Partition, Site, partition
from enelink.workers import executor

# A smaller dump is read in less time than workers take to start.
_BYTES_FOR_WORKERS = 20_000_000


@dataclass(frozen=True)
class Inputs:
    """What a knowledge base is made from. The same inputs always give the same one."""

    dumps: Sequence[Path]
    page_props: Path | None = None
    langlinks: Path | None = None
    dbpedia: Path | None = None
    corpora: Sequence[Path] = ()
    settings: classifying.Settings = field(default_factory=classifying.Settings)

    def extras(self) -> dict[str, Path]:
        """The tables that were given beside the dump, by name."""
        tables = {"page_props": self.page_props, "langlinks": self.langlinks, "dbpedia": self.dbpedia}
        return {name: Path(path) for name, path in tables.items() if path}

    def files(self) -> list[Path]:
        """Every file and folder that the build reads."""
        paths = (*self.dumps, *self.extras().values(), *self.settings.seeds, *self.corpora)
        return [Path(path) for path in paths]


def destination(out: str | os.PathLike[str] | None) -> Path:
    """The folder that a build into `out` makes, once it is known to be free or a knowledge base."""
    folder = Path(out or locations.built_folder()).expanduser().resolve()
    check_destination(folder)
    return folder


def check_files(inputs: Inputs) -> None:
    """Raise if a file is missing, or given without the one that it needs."""
    if bool(inputs.langlinks) != bool(inputs.dbpedia):
        raise EnelinkError("DBpedia's types are joined through langlinks: give both files or neither")
    for path in inputs.files():
        if not path.exists():
            raise EnelinkError(f"{path}: there is no such file")
    for path in (*map(Path, inputs.dumps), *inputs.extras().values()):
        if not (path.is_file() or path.is_dir()):
            raise EnelinkError(f"{path} is a pipe or a device, and a build must seek in it: give a file")


def _read(workspace: Workspace, partitions: list[Partition], inputs: Inputs) -> None:
    scan(workspace, partitions, inputs.extras())
    try:
        titles.resolve(workspace)
    except titles.NoArticles as error:
        raise EnelinkError(f"{', '.join(map(str, inputs.dumps))}: {error}") from error
    if inputs.langlinks and inputs.dbpedia:
        with workspace.step("Joining DBpedia's types"):
            titles.join_dbpedia(workspace, inputs.langlinks, inputs.dbpedia)


def _starter_recogniser(language_code: str) -> Weights | None:
    return (
        Weights(**open_stored(locations.STARTER).group("recogniser"))
        if language(language_code).has_data
        else None
    )


def _facts(inputs: Inputs, site: Site) -> dict[str, Any]:
    return {
        "starter": False,
        "wiki": site.dbname,
        "language": site.language,
        "analyser": language(site.language).dictionary,
        "article_url": site.article_url,
        "has_page_ids": True,
        "sources": [{"name": _name(path), "bytes": path.stat().st_size} for path in inputs.files()],
        "settings": asdict(inputs.settings)
        | {"seeds": [_name(Path(path)) for path in inputs.settings.seeds]},
    }


def _name(path: Path) -> str:
    """A file's name as text, even if it was saved in another encoding."""
    return os.fsencode(path.name).decode(errors="replace")


def _run_stages(
    writer: ArrayWriter,
    staffed: Callable[[], AbstractContextManager[Workspace]],
    partitions: list[Partition],
    inputs: Inputs,
    corpus: Sequence[Document],
    notify: Callable[[str], None],
) -> dict[str, Any]:
    """Fill the writer, and return what the manifest says of the work.

    Workers keep the classifier's caches, so the later stages get new ones, and the last has none.
    """
    code = partitions[0].site.language
    with staffed() as workspace:
        _read(workspace, partitions, inputs)
        typed = classifying.classify_pages(workspace, code, inputs.settings)
    for notice in typed.notices:
        notify(notice)
    writer.add("classifier", typed.extra)
    typed.extra.clear()
    arrays: Arrays = {"types": typed.types, "confidence": typed.confidence, "seed": typed.seed}
    source = Ingredients(code, arrays, corpus, _starter_recogniser(code))
    with staffed() as workspace:
        counts = compile_tables(writer, workspace, source)
    counts |= compile_models(writer, replace(workspace, executor=None), source)
    return {"counts": counts, "classifier": typed.report}


def build(
    inputs: Inputs,
    out: str | os.PathLike[str] | None = None,
    *,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    notify: Callable[[str], None] = lambda notice: None,
) -> Path:
    """Build a knowledge base and return its folder: `out`, or the one that `enelink.load()` looks in.

    An earlier knowledge base there stays whole until the new one is. After a stop, the same call goes on
    from the partitions that were finished.
    """
    out = destination(out)
    check_files(inputs)
    if not inputs.dumps:
        raise EnelinkError("there is no dump to build from")
    # A file that is named twice would have its links counted twice.
    partitions = partition(dict.fromkeys(Path(path).resolve() for path in inputs.dumps))
    site = partitions[0].site
    classifying.check(inputs.settings, site.language)
    corpus = sentences.read_corpora(inputs.corpora, inputs.settings.encoding)
    if sum(part.size for part in partitions) < _BYTES_FOR_WORKERS:
        workers = min(workers, 1)
    facts = _facts(inputs, site)
    with work_folder(out, lambda: fingerprint(repr(inputs), inputs.files()), notify) as folder:

        @contextmanager
        def staffed() -> Iterator[Workspace]:
            with executor(workers, scheduler, abandon=True, notify=notify) as pool:
                yield Workspace(folder, pool, progress)

        arrays = folder / "staged" / "arrays"
        shutil.rmtree(arrays.parent, ignore_errors=True)
        arrays.parent.mkdir()
        with arrays.open("w+b") as file:
            writer = ArrayWriter(file)
            manifest = writer.finish(facts | _run_stages(writer, staffed, partitions, inputs, corpus, notify))
        publish(arrays, manifest, out)
    return out
