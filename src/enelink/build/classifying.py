"""The stage that gives every page a type."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow.parquet as pq

from enelink.build import classify_default, classify_paper
from enelink.build.classify_input import prepare_chunks
from enelink.build.classify_output import GAZETTEER, USER, Typed
from enelink.build.workspace import Workspace
from enelink.classify import features, gazetteer, paper_features
from enelink.classify.labels import Label, read_labels
from enelink.classify.seeds import SeedDictionary, Seeds, match, seed_dictionary
from enelink.errors import EnelinkError
from enelink.text.language import language

__all__ = ["GROUPS", "Settings", "Typed", "check", "classify_pages", "find_seeds"]

GROUPS = {"default": features.GROUPS, "paper": tuple(paper_features.GROUPS)}


@dataclass(frozen=True)
class Settings:
    """`seeds` are the user's label files, and `without` names the feature groups to switch off.

    Without `gazetteer`, the default method neither takes its titles as seeds nor trains on them.
    """

    method: str = "default"
    seeds: tuple[Path, ...] = ()
    encoding: str = "utf-8"
    without: tuple[str, ...] = ()
    seed_version: int | None = None
    gazetteer: bool = True


def _switched_off(settings: Settings) -> tuple[str, ...]:
    if settings.method not in GROUPS:
        raise EnelinkError(f"unknown typing method {settings.method!r}; choose from {', '.join(GROUPS)}")
    groups = {name.casefold(): name for name in GROUPS[settings.method]}
    for name in settings.without:
        if name.casefold() not in groups:
            raise EnelinkError(
                f"the {settings.method} method has no feature group {name!r}; "
                f"it has {', '.join(groups.values())}"
            )
    without = tuple(sorted({groups[name.casefold()] for name in settings.without}))
    if len(without) == len(groups):
        raise EnelinkError("every feature group is switched off, so there is nothing to learn from")
    return without


def _dictionary(settings: Settings, language_code: str) -> SeedDictionary:
    """The user's labels. The paper's method takes the gazetteer where there are none."""
    if settings.seeds:
        dictionary = seed_dictionary(
            read_labels(path, encoding=settings.encoding, version=settings.seed_version)
            for path in settings.seeds
        )
        if not dictionary.labels:
            summary = Seeds({}, dictionary.read, dictionary.dropped).summary()
            raise EnelinkError(f"{_files(settings)}: there is nothing to learn from: {summary}")
        return dictionary
    if not language(language_code).has_data:
        raise EnelinkError(
            f"there is nothing to learn types from: the gazetteer and rules are Japanese, and this wiki's "
            f"language is {language_code!r}. Give labelled titles with --seeds"
        )
    entries = gazetteer.shipped() if settings.method == "paper" else []
    return seed_dictionary([(Label(entry.title, (entry.type,), None) for entry in entries)])


def _files(settings: Settings) -> str:
    return ", ".join(map(str, settings.seeds)) or "the gazetteer"


def check(settings: Settings, language_code: str) -> None:
    """Raise now, before the dump is read, if a setting or a seed file is bad, or if there are no labels."""
    _switched_off(settings)
    _dictionary(settings, language_code)


def find_seeds(workspace: Workspace, language_code: str, settings: Settings) -> tuple[SeedDictionary, Seeds]:
    """The seed dictionary, and the rows that it labels."""
    dictionary = _dictionary(settings, language_code)
    columns = ["title", "page_id", "target", "disambiguation"]
    titles = pq.ParquetFile(workspace.folder / "titles.parquet").read(columns)
    seeds = match(dictionary, titles, paper=settings.method == "paper")
    if not seeds.types and (settings.method == "paper" or not language(language_code).has_data):
        raise EnelinkError(f"{_files(settings)}: there is nothing to learn from: {seeds.summary()}")
    return dictionary, seeds


def classify_pages(workspace: Workspace, language_code: str, settings: Settings) -> Typed:
    """Type every row of a workspace that `build.titles.prepare` has filled."""
    without = _switched_off(settings)
    dictionary, seeds = find_seeds(workspace, language_code, settings)
    chunks = prepare_chunks(workspace)
    size = chunks[-1].end
    # Finished tasks are reused, so each set of settings and labels has a folder of its own.
    digest = hashlib.sha256(repr((settings.method, without, settings.gazetteer, language_code)).encode())
    for label in dictionary.labels:
        digest.update(repr(label).encode())
    folder = workspace.folder / "classify" / digest.hexdigest()[:16]
    if settings.method == "paper":
        classify_paper.write_seeds(folder, size, dictionary, seeds)
        origin = USER if settings.seeds else GAZETTEER
        typed = classify_paper.run(workspace, chunks, folder, language_code, without, origin)
    else:
        classify_default.write_seeds(folder, size, seeds)
        use_gazetteer = settings.gazetteer and language(language_code).has_data
        typed = classify_default.run(
            workspace, chunks, classify_default.Job(folder, language_code, without, use_gazetteer, size)
        )
    report = {"method": settings.method, "without": list(without), "labels": seeds.report(), **typed.report}
    return replace(
        typed, report=report, notices=[f"{_files(settings)}: {seeds.summary()}"] if seeds.read else []
    )
