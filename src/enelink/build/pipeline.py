"""A whole build: from dumps to a knowledge base in its folder."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout
from rich.progress import Progress

from enelink import data
from enelink.build import classifying, sentences, titles
from enelink.build.compiling import Source, compile_arrays
from enelink.build.scanning import scan
from enelink.build.workspace import Workspace
from enelink.errors import EnelinkError
from enelink.kb import locations
from enelink.kb.store import open_stored
from enelink.kb.writing import ArrayWriter, check_destination, publish
from enelink.linking.recogniser_training import Weights
from enelink.text.language import language
from enelink.wiki.dump import Partition, partition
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

    def files(self) -> list[Path]:
        """Every file and folder that the build reads."""
        tables = filter(None, (self.page_props, self.langlinks, self.dbpedia))
        return [Path(path) for path in (*self.dumps, *tables, *self.settings.seeds, *self.corpora)]


def _fingerprint(inputs: Inputs) -> str:
    """A name that changes with the inputs, the settings or the program, so that work is never misused."""
    digest = hashlib.sha256(repr(inputs).encode())
    for root in inputs.files():
        for path in (root, *sorted(root.rglob("*"))):
            status = path.stat()
            digest.update(
                repr((path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode()
            )
    for path in sorted(data.FOLDER.parent.rglob("*")):
        if path.suffix in (".py", ".tsv", ".txt"):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@contextmanager
def _work_folder(out: Path, inputs: Inputs, notify: Callable[[str], None]) -> Iterator[Path]:
    """This build's folder beside `out`, which outlives the build only if that can go on later."""
    out.parent.mkdir(parents=True, exist_ok=True)
    root, lock = out.with_name(f".{out.name}.build"), FileLock(out.with_name(f".{out.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        notify(f"waiting for another build into {out}")
        lock.acquire()
    try:
        folder = root / _fingerprint(inputs)
        if folder.exists():
            notify("going on from the work of a build that was stopped")
            for half_written in folder.glob("*/.*"):
                half_written.unlink()
        else:
            shutil.rmtree(root, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            yield folder
        except _BadDump:
            shutil.rmtree(root)
            raise
        except (OSError, duckdb.IOException) as error:
            raise EnelinkError(
                f"{error}. Finished work is kept in {root}: the same command goes on from it"
            ) from error
        shutil.rmtree(root)
    finally:
        lock.release()


class _BadDump(EnelinkError):
    """The dump cannot be built from, so no work on it is worth keeping."""


def _read(workspace: Workspace, partitions: list[Partition], inputs: Inputs) -> None:
    try:
        scan(workspace, partitions)
        with workspace.step("Following redirects"):
            titles.resolve(workspace, inputs.page_props)
    except titles.NoArticles as error:
        raise _BadDump(f"{', '.join(map(str, inputs.dumps))}: {error}") from error
    except EnelinkError as error:
        raise _BadDump(str(error)) from error
    if inputs.langlinks and inputs.dbpedia:
        with workspace.step("Reading DBpedia's types"):
            titles.join_dbpedia(workspace, inputs.langlinks, inputs.dbpedia)


def _starter_recogniser(language_code: str) -> Weights | None:
    return (
        Weights(**open_stored(locations.STARTER).group("recogniser"))
        if language(language_code).has_data
        else None
    )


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
    out = Path(out or locations.built_folder()).resolve()
    check_destination(out)
    if bool(inputs.langlinks) != bool(inputs.dbpedia):
        raise EnelinkError("DBpedia's types are joined through langlinks: give both files or neither")
    for path in inputs.files():
        if not path.exists():
            raise EnelinkError(f"{path}: there is no such file")
    partitions = partition([Path(path).resolve() for path in inputs.dumps])
    site = partitions[0].site
    classifying.check(inputs.settings, site.language)
    corpus = sentences.read_corpora(inputs.corpora, inputs.settings.encoding)
    if sum(part.size for part in partitions) < _BYTES_FOR_WORKERS:
        workers = min(workers, 1)
    with _work_folder(out, inputs, notify) as folder, executor(workers, scheduler) as pool:
        workspace = Workspace(folder, pool, progress)
        _read(workspace, partitions, inputs)
        typed = classifying.classify_pages(workspace, site.language, inputs.settings)
        for notice in typed.notices:
            notify(notice)
        shutil.rmtree(folder / "staged", ignore_errors=True)
        (folder / "staged").mkdir()
        with (folder / "staged" / "arrays").open("w+b") as file:
            writer = ArrayWriter(file)
            writer.add("classifier", typed.extra)
            typed.extra.clear()
            arrays = {"types": typed.types, "confidence": typed.confidence, "seed": typed.seed}
            source = Source(site.language, arrays, corpus, _starter_recogniser(site.language))
            facts: dict[str, Any] = {
                "starter": False,
                "wiki": site.dbname,
                "language": site.language,
                "article_url": site.article_url,
                "has_page_ids": True,
                "sources": [{"name": path.name, "bytes": path.stat().st_size} for path in inputs.files()],
                "settings": asdict(inputs.settings)
                | {"seeds": [Path(path).name for path in inputs.settings.seeds]},
                "counts": compile_arrays(writer, workspace, source),
                "classifier": typed.report,
            }
            manifest = writer.finish(facts)
        publish(folder / "staged" / "arrays", manifest, out)
    return out
