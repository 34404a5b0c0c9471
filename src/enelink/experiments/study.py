"""One run of all the experiments, from dumps and labels to results."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from rich.progress import Progress

from enelink.build import classifying, titles
from enelink.build.workspace import Workspace
from enelink.classify.paper_features import GROUPS
from enelink.ene.hierarchy import CLASSES, LEAVES
from enelink.errors import EnelinkError
from enelink.experiments import ablations, scores
from enelink.experiments.examples import describe, trials_on
from enelink.experiments.results import THRESHOLD, Dictionary, LabelledSet, Results
from enelink.experiments.trials import Split, Trial
from enelink.wiki.dump import read_site
from enelink.workers import executor

MIN_TITLES = 20


@dataclass(frozen=True)
class Study:
    """What the experiments run on. The same study always gives the same results.

    `seed` draws the test titles. `seed_version` is the version of the hierarchy in SHINRA's labels.
    `langlinks` and `dbpedia` are the files that feature M22 needs.
    """

    dumps: Sequence[Path]
    labels: Sequence[Path]
    seed: int = 0
    encoding: str = "utf-8"
    seed_version: int | None = None
    langlinks: Path | None = None
    dbpedia: Path | None = None

    def files(self) -> list[Path]:
        """Every file and folder that the study reads."""
        return [Path(path) for path in (*self.dumps, *self.labels, self.langlinks, self.dbpedia) if path]

    def settings(self) -> classifying.Settings:
        """Those of a build by the paper's method from these labels."""
        labels = tuple(map(Path, self.labels))
        return classifying.Settings("paper", labels, self.encoding, seed_version=self.seed_version)


def _dictionary(workspace: Workspace, language_code: str, settings: classifying.Settings) -> Dictionary:
    typed = classifying.classify_pages(workspace, language_code, settings)
    present = pq.read_table(workspace.folder / "titles.parquet", columns=["target"])["target"].to_numpy() >= 0
    kept = typed.types[present & (typed.confidence[:, 0] >= THRESHOLD), 0]
    counts = dict(zip(CLASSES, np.bincount(kept, minlength=len(CLASSES)).tolist(), strict=True))
    entries = Counter({leaf: counts[leaf] for leaf in LEAVES if counts[leaf]})
    return Dictionary(int(present.sum()), entries.total(), dict(entries.most_common()))


def _experiments(study: Study, workspace: Workspace, language_code: str) -> Results:
    with workspace.step("Describing the labelled titles"):
        dictionary, seeds = classifying.find_seeds(workspace, language_code, study.settings())
        if len(seeds.types) < MIN_TITLES:
            raise EnelinkError(
                f"{', '.join(map(str, study.labels))}: the experiments need at least {MIN_TITLES} "
                f"labelled titles: {seeds.summary()}"
            )
        examples = describe(workspace, language_code, dictionary, seeds, study.seed)
    trials, split = trials_on(workspace, examples), Split.of(len(examples))
    validation = Split.of(split.trained)
    with_t1, families = ablations.with_t1(trials, split), ablations.families(trials, split)
    selection = ablations.backward_selection(trials, validation)
    removed = tuple(step.removed for step in selection if step.removed)
    best = ablations.ALL.difference(removed)
    every, answers = trials.run("Testing the selection", [Trial(ablations.ALL, split), Trial(best, split)])
    return Results(
        dumps=[Path(path).name for path in study.dumps],
        labels=[Path(path).name for path in study.labels],
        seed=study.seed,
        labelled=LabelledSet(
            read=seeds.read,
            dropped=dict((+seeds.dropped).most_common()),
            titles=len(examples),
            training=split.trained,
            validation=validation.end - validation.start,
            test=split.end - split.start,
            types=dict(Counter(types[0] for types in seeds.types.values()).most_common()),
        ),
        empty_groups=[group for group in GROUPS if group in trials.empty],
        with_t1=with_t1,
        families=families,
        all_features=every.accuracy,
        selection=selection,
        best_features=answers.accuracy,
        leave_one_out=ablations.leave_one_out(trials, best, split, "Leaving one feature out"),
        by_type=scores.by_type(answers),
        confusions=scores.confusions(answers, examples["title"][split.start :].to_pylist()),
        learning_curve=ablations.learning_curve(trials, best, split),
        thresholds=scores.by_threshold(answers),
        dictionary=_dictionary(workspace, language_code, replace(study.settings(), without=removed)),
    )


def run(study: Study, *, workers: int = 1, progress: Progress | None = None) -> Results:
    """Run every experiment, in so many processes. The dump's tables go to a temporary folder."""
    if not (study.dumps and study.labels):
        raise EnelinkError("the experiments need a dump and a file of labels")
    if bool(study.langlinks) != bool(study.dbpedia):
        raise EnelinkError("DBpedia's types are joined through langlinks: give both files or neither")
    for path in study.files():
        if not path.exists():
            raise EnelinkError(f"{path}: there is no such file")
    dumps = [Path(path) for path in study.dumps]
    language_code = read_site(dumps[0]).language
    classifying.check(study.settings(), language_code)
    with tempfile.TemporaryDirectory(prefix="enelink-") as folder, executor(workers) as pool:
        workspace = Workspace(Path(folder), pool, progress)
        titles.prepare(workspace, dumps)
        if study.langlinks and study.dbpedia:
            with workspace.step("Reading DBpedia's types"):
                titles.join_dbpedia(workspace, Path(study.langlinks), Path(study.dbpedia))
        return _experiments(study, workspace, language_code)
