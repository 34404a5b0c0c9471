"""The stages of the default classifier: describe every page, learn from a sample, then type every page."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from enelink.build import classify_output as output
from enelink.build.classify_input import Chunk, Rows, read_pages
from enelink.build.classify_output import Typed
from enelink.build.columns import write_array, write_table
from enelink.build.workspace import Workspace, atomic
from enelink.classify import labelling, training
from enelink.classify.context import UNLABELLED, Context, Members, count_members, with_context
from enelink.classify.default import Classifier, Pool, predict
from enelink.classify.features import BARE, describe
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
    pages = read_pages(chunk)
    rows = np.array(list(pages), np.int64)
    sets = json.loads((job.folder / "seed-types.json").read_text(encoding="utf-8"))
    seeds = [sets[place] for place in _load(job, "seeds")[rows].tolist()]
    described = describe(list(pages.values()), job.language, job.without)
    table = labelling.label(described, seeds, use_gazetteer=job.use_gazetteer).append_column(
        "row", pa.array(rows)
    )
    with atomic(path) as temporary:
        pq.write_table(table, temporary, write_statistics=False)


def _described(chunk: Chunk, job: Job, columns: list[str] | None = None) -> pa.Table:
    return pq.ParquetFile(chunk.file(job.folder / "described")).read(columns, use_threads=False)


def _survey(chunks: list[Chunk], job: Job) -> dict[str, int]:
    """Write every row's label, the categories' members and the rows to train on. Returns counts to report."""
    columns = ["row", "label", "from_user", "from_gazetteer", "overruled", "form"]
    pages = pa.concat_tables(_described(chunk, job, columns) for chunk in chunks)
    rows, label, from_user, from_gazetteer, overruled, form = (pages[name].to_numpy() for name in columns)
    by_rules = (label != UNLABELLED) & (form != BARE) & ~from_user & ~from_gazetteer
    sample = rows[labelling.sample(label, from_user, from_gazetteer | by_rules)]
    if not (job.folder / "sample.npy").exists():
        labels = np.full(job.size, UNLABELLED, np.uint8)
        labels[rows] = label
        write_array(job.folder / "labels.npy", labels)
        batches = (_described(chunk, job, ["categories", "label"]) for chunk in chunks)
        members = count_members((batch["categories"], batch["label"].to_numpy()) for batch in batches)
        write_array(job.folder / "members.npy", np.stack(members))
        write_array(job.folder / "sample.npy", sample)
    counts = {"gazetteer": from_gazetteer, "gazetteer_overruled": overruled, "labelled_by_rules": by_rules}
    return {name: int(flags.sum()) for name, flags in counts.items()} | {"trained_on": len(sample)}


def features_of(chunk: Chunk, job: Job, wanted: Rows | None = None) -> pa.Table:
    """A chunk's pages, or the `wanted` among them, with every feature group."""
    table = _described(chunk, job)
    if wanted is not None:
        table = table.filter(pa.array(np.isin(table["row"].to_numpy(), wanted)))
    starts, neighbours = (
        np.load(chunk.folder / f"neighbours.{part}.npy", mmap_mode="r") for part in ("starts", "rows")
    )
    context = Context(_load(job, "labels"), starts, neighbours, Members(*_load(job, "members")))
    return with_context(table, context, job.without)


def _pick(path: Path, chunk: Chunk, job: Job) -> None:
    write_table(path, features_of(chunk, job, _load(job, "sample")))


def _train(path: Path, job: Job) -> None:
    """Train the part of the classifier that `path` is named after."""
    examples = pa.concat_tables(
        pq.ParquetFile(part).read() for part in Workspace(job.folder).parts("examples")
    )
    limit = _SHIPPED_TITLES + _SHIPPED_TITLES_PER_ROW * job.size

    def shipped() -> pa.Table | None:
        return training.shipped_titles(limit, job.without) if job.use_gazetteer else None

    with atomic(path) as temporary:
        if path.stem == "title":
            training.train_title_model(examples, shipped()).save(temporary)
        elif path.stem == "page":
            training.train_page_model(examples).save(temporary)
        else:
            pool = training.calibrate(examples, shipped, has_rules=language(job.language).has_data)
            temporary.write_text(json.dumps(pool), encoding="utf-8")


def load_classifier(job: Job) -> Classifier:
    pool = Pool(*map(tuple, json.loads((job.folder / "pool.json").read_text(encoding="utf-8"))))
    return Classifier(
        LinearModel.load(job.folder / "title.arrow"), LinearModel.load(job.folder / "page.arrow"), pool
    )


def _predict(path: Path, chunk: Chunk, job: Job) -> None:
    table = features_of(chunk, job)
    prediction = predict(load_classifier(job), table)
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


def describe_pages(workspace: Workspace, chunks: list[Chunk], job: Job) -> dict[str, int]:
    """All that comes before training, after which `features_of` works."""
    workspace.run(
        "Describing the pages",
        _describe,
        [(chunk.file(job.folder / "described"), chunk, job) for chunk in chunks],
    )
    return _survey(chunks, job)


def run(workspace: Workspace, chunks: list[Chunk], job: Job) -> Typed:
    """Type every page, given the seeds that `write_seeds` left in the job's folder."""
    counts = describe_pages(workspace, chunks, job)
    workspace.run(
        "Picking examples", _pick, [(chunk.file(job.folder / "examples"), chunk, job) for chunk in chunks]
    )
    parts = [(job.folder / name, job) for name in ("pool.json", "page.arrow", "title.arrow")]
    workspace.run("Training the classifier", _train, parts)
    answers = [(chunk.file(job.folder / "answers", ".npz"), chunk, job) for chunk in chunks]
    workspace.run("Typing the pages", _predict, answers)
    classifier = load_classifier(job)
    typed = output.gather_answers([task[0] for task in answers], job.size, classifier.reason_names())
    return replace(
        typed,
        report={**counts, "pool": {name: list(part) for name, part in classifier.pool._asdict().items()}},
    )
