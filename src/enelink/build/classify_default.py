"""The stages of the default classifier: describe every page, learn from a sample, then type every page."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from enelink.build import classify_output as output
from enelink.build import classify_survey
from enelink.build.classify_input import Chunk, Rows, read_pages, without_cycle_collection
from enelink.build.classify_output import Typed
from enelink.build.columns import write_array, write_table
from enelink.build.workspace import Workspace, atomic
from enelink.classify import calibration, labelling, training
from enelink.classify.context import UNLABELLED, Context, Members, count_members, with_context
from enelink.classify.default import Classifier, Pool, Weights, predict
from enelink.classify.features import BARE, GROUPS, PAGE_GROUPS, TITLE_GROUPS, describe
from enelink.classify.linear import LinearModel
from enelink.classify.seeds import Seeds
from enelink.text.language import language

# A dump of a few pages is typed by the rules, and need not wait for the whole gazetteer to be learnt.
_SHIPPED_TITLES, _SHIPPED_TITLES_PER_ROW = 3000, 100


class Job(NamedTuple):
    """What every task needs: `folder` is this classification's own, inside the workspace."""

    folder: Path
    language: str
    without: tuple[str, ...]
    use_gazetteer: bool
    size: int


def _load(job: Job, name: str) -> NDArray[Any]:
    return np.load(job.folder / f"{name}.npy", mmap_mode="r")  # type: ignore[no-any-return]


def write_seeds(folder: Path, size: int, seeds: Seeds) -> None:
    """Write the distinct sets of types that the user's labels allow, and each row's place among them."""
    sets = {types: place for place, types in enumerate(dict.fromkeys([(), *seeds.types.values()]))}
    with atomic(folder / "seed-types.json") as temporary:
        temporary.write_text(json.dumps(list(sets)), encoding="utf-8")
    places = np.zeros(size, np.int32)
    places[list(seeds.types)] = [sets[types] for types in seeds.types.values()]
    write_array(folder / "seeds.npy", places)


def _describe(path: Path, chunk: Chunk, job: Job) -> None:
    with without_cycle_collection():
        pages = read_pages(chunk)
        rows = np.array(list(pages), np.int64)
        described = describe(list(pages.values()), job.language, job.without)
        del pages
    sets = json.loads((job.folder / "seed-types.json").read_text(encoding="utf-8"))
    seeds = [sets[place] for place in _load(job, "seeds")[rows].tolist()]
    table = labelling.label(described, seeds, use_gazetteer=job.use_gazetteer).append_column(
        "row", pa.array(rows)
    )
    with atomic(path) as temporary:
        pq.write_table(table, temporary, write_statistics=False)


def _described(chunk: Chunk, job: Job, columns: list[str] | None = None) -> pa.Table:
    return pq.ParquetFile(chunk.file(job.folder / "described")).read(columns, use_threads=False)


def _collect_labels(chunks: list[Chunk], job: Job) -> dict[str, Any]:
    """Write every row's label, the categories' members, and the rows to train on and to hold out.

    Returns counts to report.
    """

    def read(columns: list[str]) -> Iterator[pa.Table]:
        return (_described(chunk, job, columns) for chunk in chunks)

    columns = ["row", "label", "from_user", "from_gazetteer", "overruled", "form", "held_out"]
    pages = pa.concat_tables(read(columns))
    rows, label, from_user, from_gazetteer, overruled, form, held_out = (
        it.to_numpy() for it in pages.columns
    )
    by_rules = (label != UNLABELLED) & (form != BARE) & ~from_user & ~from_gazetteer
    sample = rows[labelling.sample(label, from_user, (from_gazetteer | by_rules) & ~held_out)]
    if not (job.folder / "sample.npy").exists():
        labels = np.full(job.size, UNLABELLED, np.uint8)
        labels[rows] = label
        write_array(job.folder / "labels.npy", labels)
        members = count_members(
            (it["categories"], it["label"].to_numpy()) for it in read(["categories", "label"])
        )
        write_array(job.folder / "members.npy", np.stack(members))
        with threadpool_limits(1):  # Sums then come out the same on any number of cores.
            write_array(job.folder / "importance.npy", classify_survey.held_out_importance(read, job.size))
        write_array(job.folder / "sample.npy", sample)
    counts = {"gazetteer": from_gazetteer, "gazetteer_overruled": overruled, "labelled_by_rules": by_rules}
    report: dict[str, Any] = {name: int(flags.sum()) for name, flags in counts.items()}
    if language(job.language).has_data:
        report["rules"] = classify_survey.rule_coverage(read)
    return report | {"trained_on": len(sample)}


def _features(chunk: Chunk, job: Job, wanted: Rows | None = None) -> pa.Table:
    """A chunk's pages, or the `wanted` among them, with every feature group."""
    table = _described(chunk, job)
    if wanted is not None:
        table = table.filter(pa.array(np.isin(table["row"].to_numpy(), wanted)))
    starts, neighbours = (
        np.load(chunk.folder / f"neighbours.{part}.npy", mmap_mode="r") for part in ("starts", "rows")
    )
    context = Context(_load(job, "labels"), starts, neighbours, Members(*_load(job, "members")))
    return with_context(table, context, job.without)


def _write_examples(path: Path, chunk: Chunk, job: Job) -> None:
    pages = _features(chunk, job, np.append(_load(job, "sample"), np.flatnonzero(_load(job, "importance"))))
    write_table(chunk.file(job.folder / "held-out"), pages.filter(pages["held_out"]))
    write_table(path, pages.filter(pc.invert(pages["held_out"])))


def _examples(job: Job, unused: Collection[str] = (), table: str = "examples") -> pa.Table:
    files = map(pq.ParquetFile, Workspace(job.folder).parts(table))
    return pa.concat_tables(
        file.read([name for name in file.schema_arrow.names if name not in unused], use_threads=False)
        for file in files
    )


def _shipped(job: Job) -> pa.Table | None:
    if not job.use_gazetteer:
        return None
    held_out = set(_examples(job, GROUPS, "held-out")["title"].to_pylist())
    return training.shipped_titles(
        _SHIPPED_TITLES + _SHIPPED_TITLES_PER_ROW * job.size, job.without, held_out
    )


def _train(path: Path, job: Job) -> None:
    """Train the model that `path` is named after."""
    has_rules = language(job.language).has_data
    pa.default_memory_pool().release_unused()
    with atomic(path) as temporary:
        if path.stem == "title":
            examples = _examples(job, PAGE_GROUPS)
            training.train_title_model(examples, _shipped(job), has_rules=has_rules).save(temporary)
        else:
            training.train_page_model(_examples(job, TITLE_GROUPS), has_rules=has_rules).save(temporary)


def _calibrate(path: Path, job: Job) -> None:
    """Fit the experts' weights to the held-out pages of the gazetteer, and from there to the user's seeds."""
    pool = training.default_pool(has_rules=language(job.language).has_data)
    report: dict[str, Any] = {}
    if len(held_out := _examples(job, table="held-out")):
        importance = _load(job, "importance")[held_out["row"].to_numpy()]
        pool, report = training.fit_to_gazetteer(_classifier(job, pool), held_out, importance)
    if np.count_nonzero(_load(job, "seeds")) >= calibration.MIN_PAGES:
        pool = training.fit_to_seeds(_examples(job), _shipped(job), pool)
    with atomic(path) as temporary:
        temporary.write_text(json.dumps({"pool": pool._asdict(), "types": report}), encoding="utf-8")


def _calibrated(job: Job) -> dict[str, Any]:
    return dict(json.loads((job.folder / "calibration.json").read_text(encoding="utf-8")))


def _classifier(job: Job, pool: Pool | None = None) -> Classifier:
    pool = pool or Pool(*(Weights(*weights) for weights in _calibrated(job)["pool"].values()))
    return Classifier(
        LinearModel.load(job.folder / "title.arrow"), LinearModel.load(job.folder / "page.arrow"), pool
    )


def _predict(path: Path, chunk: Chunk, job: Job) -> None:
    table = _features(chunk, job)
    prediction = predict(_classifier(job), table)
    exact = pc.list_value_length(table["allowed"]).to_numpy() == 1
    origins = {
        output.USER: exact & table["from_user"].to_numpy(),
        output.GAZETTEER: table["from_gazetteer"].to_numpy(),
        output.DISAMBIGUATION: table["disambiguation"].to_numpy(),
        output.REDIRECT: prediction.inherited,
    }
    origin = np.select(list(origins.values()), list(origins), output.MODEL)
    output.write_answers(
        path, table["row"].to_numpy(), prediction.probabilities, prediction.contributions, origin
    )


def _describe_all(workspace: Workspace, chunks: list[Chunk], job: Job) -> dict[str, Any]:
    workspace.run(
        "Describing the pages",
        _describe,
        [(chunk.file(job.folder / "described"), chunk, job) for chunk in chunks],
    )
    return _collect_labels(chunks, job)


def run(workspace: Workspace, chunks: list[Chunk], job: Job) -> Typed:
    """Type every page, given the seeds that `write_seeds` left in the job's folder."""
    counts = _describe_all(workspace, chunks, job)
    workspace.run(
        "Picking examples",
        _write_examples,
        [(chunk.file(job.folder / "examples"), chunk, job) for chunk in chunks],
    )
    parts = [(job.folder / name, job) for name in ("page.arrow", "title.arrow")]
    workspace.run("Training the classifier", _train, parts)
    workspace.run("Calibrating the classifier", _calibrate, [(job.folder / "calibration.json", job)])
    answers = [(chunk.file(job.folder / "answers", ".npz"), chunk, job) for chunk in chunks]
    workspace.run("Typing the pages", _predict, answers)
    classifier = _classifier(job)
    typed = output.gather_answers([task[0] for task in answers], job.size, classifier.reason_names())
    return replace(typed, report=counts | _calibrated(job))
