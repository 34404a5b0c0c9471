"""The workers turn linked passages into choices for the ranker, from the arrays that are written so far."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from enelink.build.workspace import WorkerPool, atomic
from enelink.kb.store import map_arrays
from enelink.kb.writing import ArrayWriter
from enelink.linking.linker import Linker
from enelink.training.ranker_examples import Lesson, choices_of
from enelink.training.ranker_fitting import Choices, joined

_CHARACTERS_A_TASK = 500_000


def _split(lesson: Lesson) -> list[Lesson]:
    """Even parts, each with a seed of its own and its share of the bound on memory."""
    count = 1 + sum(len(passage.text) for passage in lesson.passages) // _CHARACTERS_A_TASK
    return [
        Lesson(lesson.passages[at::count], lesson.conditions, lesson.seed + 100 * at, lesson.most // count)
        for at in range(count)
    ]


def _write_choices(
    out: Path, arrays: Path, layout: dict[str, Any], language_code: str, lesson: Lesson
) -> None:
    with arrays.open("rb") as file:
        linker = Linker(map_arrays(file.fileno(), layout), language_code)
    batches = choices_of(linker, *lesson)
    with atomic(out) as temporary:
        np.savez(temporary, **(joined(batches)._asdict() if batches else {}))


def _read_choices(path: Path) -> list[Choices]:
    with np.load(path) as arrays:
        return [Choices(**arrays)] if arrays else []


def choices_on_workers(
    worker_pool: WorkerPool, writer: ArrayWriter, language_code: str, lessons: Sequence[Lesson]
) -> list[list[Choices]]:
    """`choices_of` each lesson. The workers are gone before the results are read, which saves memory."""
    written = writer.location()
    with worker_pool() as workspace:
        tasks = [
            [
                (workspace.folder / "choices" / f"{number}-{at}.npz", *written, language_code, part)
                for at, part in enumerate(_split(lesson))
            ]
            for number, lesson in enumerate(lessons)
        ]
        within_stage = replace(workspace, progress=None)
        within_stage.run_as_ready("", _write_choices, tasks, sum(map(len, tasks)))
    return [[choices for path, *_ in own for choices in _read_choices(path)] for own in tasks]
