from contextlib import contextmanager

import numpy as np

from enelink.build import ranker_choices
from enelink.build.workspace import Workspace
from enelink.kb.catalogue import Catalogue
from enelink.kb.writing import ArrayWriter
from enelink.training.linked_sentences import passages_of
from enelink.training.ranker_examples import Conditions, Lesson
from enelink.training.ranker_fitting import joined
from enelink.workers import executor


def choices(arrays, lessons, folder, workers):
    @contextmanager
    def worker_pool():
        with executor(workers) as pool:
            yield Workspace(folder, pool)

    folder.mkdir()
    with (folder / "arrays").open("w+b") as file:
        writer = ArrayWriter(file)
        for name, array in arrays.items():
            writer.add_pieces(name, [array])
        return ranker_choices.choices_on_workers(worker_pool, writer, "ja", lessons)


def test_every_link_is_one_choice_on_any_number_of_workers(kb, tmp_path, monkeypatch):
    monkeypatch.setattr(ranker_choices, "_CHARACTERS_A_TASK", 100)
    arrays = kb.stored.arrays
    passages = passages_of([f"{day}日に[日本]を訪れた。" for day in range(1, 31)], Catalogue(arrays, None))
    lessons = [Lesson(passages, Conditions(given=True, withheld=0.5)), Lesson([], Conditions())]
    (alone, nothing), (shared, _) = (choices(arrays, lessons, tmp_path / str(it), it) for it in (1, 2))
    assert len(alone) > 2 and len(joined(alone).starts) == 30 and nothing == []
    assert all(map(np.array_equal, joined(alone), joined(shared)))
