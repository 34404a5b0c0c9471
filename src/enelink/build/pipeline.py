"""A whole build: from dumps to a knowledge base in its folder."""

import os
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from rich.progress import Progress

from enelink.build import classifying, consistency, report, titles
from enelink.build.compiling import Ingredients, compile_models, compile_tables
from enelink.build.resuming import fingerprint, work_folder
from enelink.build.scanning import Incoming, scan, scan_incoming
from enelink.build.workspace import WorkerPool, Workspace
from enelink.corpus.documents import Document
from enelink.errors import EnelinkError
from enelink.kb import locations
from enelink.kb.store import Arrays
from enelink.kb.writing import ArrayWriter, check_destination, publish
from enelink.resources import workers_that_fit
from enelink.text.language import language
from enelink.training import sentences
from enelink.wiki import parts
from enelink.wiki.dump import Partition, Site, partition, read_site
from enelink.workers import executor

# A smaller dump is read in less time than workers take to start.
_BYTES_FOR_WORKERS = 20_000_000
# The memory that a build of Japanese Wikipedia takes at its peak: for each worker, and besides them.
_WORKER_BYTES, _MAIN_BYTES = 1_100_000_000, 800_000_000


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


def default_workers() -> int:
    """How many workers this machine or container has cores and memory for."""
    return workers_that_fit(_WORKER_BYTES, _MAIN_BYTES)


def destination(out: str | os.PathLike[str] | None) -> Path:
    """The folder that a build into `out` makes, once it is known to be free or a knowledge base."""
    folder = Path(out or locations.built_folder()).expanduser().resolve()
    check_destination(folder)
    return folder


def check_files(inputs: Inputs, to_come: Collection[Path] = ()) -> None:
    """Raise if a file is missing and not `to_come`, or is given without the one that it needs."""
    if inputs.dbpedia and not inputs.langlinks:
        raise EnelinkError("DBpedia's types are joined through langlinks: give that file too")
    for path in inputs.files():
        if not path.exists() and path not in to_come:
            raise EnelinkError(f"{path}: there is no such file")
    for path in (*map(Path, inputs.dumps), *inputs.extras().values()):
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise EnelinkError(f"{path} is a pipe or a device, and a build must seek in it: give a file")


def check_for_wiki(inputs: Inputs, wiki: str, language_code: str) -> None:
    """Raise if the tables, the seeds or the settings do not suit a wiki."""
    for table in filter(None, (inputs.page_props, inputs.langlinks)):
        consistency.check_wiki(Path(table), wiki)
    classifying.check(inputs.settings, language_code)


def _partitions(inputs: Inputs) -> list[Partition]:
    """Split the files on disk, once they are known to make one whole dump."""
    parts.check_names(inputs.dumps)
    partitions = partition(inputs.dumps)
    parts.check_first_pages(inputs.dumps)
    site = partitions[0].site
    check_for_wiki(inputs, site.dbname, site.language)
    return partitions


def _read(workspace: Workspace, source: list[Partition] | Incoming, inputs: Inputs) -> None:
    if isinstance(source, Incoming):
        scan_incoming(workspace, inputs.dumps, inputs.extras(), source)
    else:
        scan(workspace, source, inputs.extras())
    consistency.check_no_page_twice(workspace, inputs.dumps)
    try:
        titles.resolve(workspace)
    except titles.NoArticles as error:
        raise EnelinkError(f"{', '.join(map(str, inputs.dumps))}: {error}") from error
    if inputs.langlinks and inputs.dbpedia:
        with workspace.step("Joining DBpedia's types"):
            titles.join_dbpedia(workspace, inputs.langlinks, inputs.dbpedia)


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
    worker_pool: WorkerPool,
    dump: list[Partition] | Incoming,
    inputs: Inputs,
    corpus: Sequence[Document],
    notify: Callable[[str], None],
) -> dict[str, Any]:
    """Fill the writer, and return what the manifest says of the work.

    Workers keep the classifier's caches, so the later stages get new ones.
    """
    with worker_pool() as workspace:
        _read(workspace, dump, inputs)
        site = read_site(inputs.dumps[0])
        code = site.language
        typed = classifying.classify_pages(workspace, code, inputs.settings)
    for notice in (*typed.notices, *consistency.page_props_notices(workspace)):
        notify(notice)
    writer.add("classifier", typed.extra)
    typed.extra.clear()
    arrays: Arrays = {"types": typed.types, "confidence": typed.confidence, "seed": typed.seed}
    source = Ingredients(code, arrays, corpus)
    with worker_pool() as workspace:
        counts = compile_tables(writer, workspace, source)
    counts |= compile_models(writer, replace(workspace, executor=None), source, worker_pool)
    measured = {name: scores for name in ("types", "rules") if (scores := typed.report.pop(name, None))}
    with workspace.step("Measuring"):
        measured["links"] = report.link_scores(workspace, writer.written(), code)
    return _facts(inputs, site) | {"counts": counts, "classifier": typed.report, "report": measured}


def build(
    inputs: Inputs,
    out: str | os.PathLike[str] | None = None,
    *,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    notify: Callable[[str], None] = lambda notice: None,
    incoming: Incoming | None = None,
) -> Path:
    """Build a knowledge base and return its folder: `out`, or the one that `enelink.load()` looks in.

    An earlier knowledge base there stays whole until the new one is. After a stop, the same call goes on
    from the partitions that were finished. `incoming` is from `fetching`, while it downloads the inputs.
    """
    out = destination(out)
    to_come = incoming.sizes if incoming else {}
    check_files(inputs, to_come)
    if not inputs.dumps:
        raise EnelinkError("there is no dump to build from")
    # A file that is named twice would have its links counted twice.
    inputs = replace(
        inputs, dumps=list({Path(it).resolve(): Path(it).absolute() for it in inputs.dumps}.values())
    )
    dump = incoming or _partitions(inputs)
    corpus = sentences.read_corpora(inputs.corpora, inputs.settings.encoding)
    if sum(to_come[path] if incoming else path.stat().st_size for path in inputs.dumps) < _BYTES_FOR_WORKERS:
        workers = min(workers, 1)
    settings = repr(inputs) + (incoming.identity if incoming else "")
    on_disk = [path for path in inputs.files() if path not in to_come]
    with work_folder(out, lambda: fingerprint(settings, on_disk), notify) as folder:

        @contextmanager
        def worker_pool() -> Iterator[Workspace]:
            with executor(workers, scheduler, abandon=True, notify=notify) as pool:
                yield Workspace(folder, pool, progress)

        arrays = folder / "staged" / "arrays"
        shutil.rmtree(arrays.parent, ignore_errors=True)
        arrays.parent.mkdir()
        with arrays.open("w+b") as file:
            writer = ArrayWriter(file)
            manifest = writer.finish(_run_stages(writer, worker_pool, dump, inputs, corpus, notify))
        publish(arrays, manifest, out)
    return out
