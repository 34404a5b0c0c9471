"""Let the teacher label raw text, the most doubtful sentences first, for so many minutes.

python train/label_text.py ../shared/data WORK MINUTES

Each line of WORK/taught.jsonl is a text, then rows of start, end and the probability of each group.
"""

import json
import random
import re
import sys
import time
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from labelled import SOURCES, read_all, texts_of
from teacher import Teacher, batches_of

from enelink.kb.locations import STARTER
from enelink.kb.store import open_stored
from enelink.linking.groups import GROUPS
from enelink.linking.linker import Linker
from enelink.linking.mentions import analysis
from enelink.linking.mentions.proposals import propose, tag_probabilities
from enelink.text.cleaning import clean

_SENTENCE = re.compile(r"[^\n。]+。?")
_AT_ONCE = 500  # Sentences.


def _by_doubt(sentences: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """First the sentences where the shipped network has most doubts for their length, about words not
    met yet."""
    recogniser, seen, doubts = (
        Linker(open_stored(STARTER).arrays, "ja").recogniser,
        Counter(),
        np.zeros(len(sentences)),
    )
    for first in range(0, len(sentences), _AT_ONCE):
        batch = analysis.join([text for text, _ in sentences[first : first + _AT_ONCE]])
        tokens = analysis.tokenize(batch, recogniser.language, recogniser.folding, analysis.NO_CUTS)
        spans, groups, _ = recogniser.propose(recogniser.read(batch.codes, tokens))
        for (start, end), doubt in zip(tokens.bounds[spans].tolist(), 1 - groups.max(axis=1), strict=True):
            seen[batch.text[start:end]] += 1
            doubts[first + bisect(batch.starts, start) - 1] += doubt / seen[batch.text[start:end]]
    return [sentences[at] for at in np.argsort(-doubts / [len(text) + 10 for text, _ in sentences])]


@torch.inference_mode()
def read(teacher: Teacher, sentences: list[tuple[str, str]]) -> Iterator[tuple[str, list[list[float]]]]:
    """Each text with the spans that may be names, by the conventions of its source."""
    for positions in batches_of([text for text, _ in sentences], teacher.pieces, 1500):
        texts = [sentences[at][0] for at in positions]
        scores = teacher(texts, [SOURCES.index(sentences[at][1]) for at in positions]).numpy()
        ends = np.cumsum([len(text) for text in texts])[:-1]
        for text, tags in zip(texts, np.split(tag_probabilities(scores), ends), strict=True):
            rows = []
            for (start, end), chance in zip(*propose(tags, np.zeros(len(tags), bool), 0.03), strict=True):
                groups = tags[start:end, :GROUPS].sum(axis=0).astype(float)
                rows.append([int(start), int(end), *(chance * groups / groups.sum()).round(3).tolist()])
            yield text, rows


def load_teacher(work: Path) -> Teacher:
    """The trained teacher. In 8 bits it would be twice as quick, but miss half of the names."""
    teacher = Teacher().eval()
    teacher.load_state_dict(torch.load(work / "teacher.pt"), strict=False)
    return teacher


def main(data: Path, work: Path, minutes: float) -> None:
    teacher, deadline = load_teacher(work), time.time() + 60 * minutes
    known = {sentence.text for sentence in read_all(data)}
    sentences = [
        (sentence, source)
        for file, source in (("wikipedia", "stockmark"), ("chat", "written"))
        for text in texts_of(data / "text" / f"{file}.jsonl.gz")
        for sentence in _SENTENCE.findall(clean(text).text)
        if 8 <= len(sentence) <= 160 and sentence not in known
    ]
    sentences = list(dict.fromkeys(sentences))
    random.Random(0).shuffle(sentences)
    ordered = _by_doubt(sentences)
    with (work / "taught.jsonl").open("w", encoding="utf-8") as out:
        for at in range(0, len(ordered), _AT_ONCE):
            out.writelines(
                json.dumps(row, ensure_ascii=False) + "\n"
                for row in read(teacher, ordered[at : at + _AT_ONCE])
            )
            out.flush()
            if time.time() > deadline:
                break


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
