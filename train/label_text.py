"""Let the teacher label raw text, the sentences with the most unseen words first, for so many minutes.

python train/label_text.py ../shared/data WORK MINUTES

Each line of WORK/taught.jsonl is a text, then rows of start, end and the probability of each group.
"""

import json
import random
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from labelled import SOURCES, read_all, texts_of
from teacher import Teacher, batches_of

from enelink.linking.groups import GROUPS
from enelink.linking.mentions.proposals import propose, tag_probabilities
from enelink.text.cleaning import clean

_SENTENCE = re.compile(r"[^\n。]+。?")
_WORD = re.compile(r"[ァ-ヴー]{3,}|[A-Za-z]{2,}|[一-龥]{3,}|[『「][^』」]{2,20}[』」]")


def _by_novelty(sentences: list[tuple[str, str]], known: list[str]) -> Iterator[tuple[str, str]]:
    seen, left = {word for text in known for word in _WORD.findall(text)}, sentences
    for least in (0.06, 0.04, 0.025, 0.015, 0.005):
        waiting, left = left, []
        for text, source in waiting:
            if len(new := set(_WORD.findall(text)) - seen) >= least * len(text):
                seen |= new
                yield text, source
            else:
                left.append((text, source))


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
    """The trained teacher, with its encoder in 8 bits, which is twice as quick."""
    teacher = Teacher().eval()
    teacher.load_state_dict(torch.load(work / "teacher.pt"), strict=False)
    torch.ao.quantization.quantize_dynamic(
        teacher.encoder, {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}, inplace=True
    )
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
    random.Random(0).shuffle(sentences)
    ordered = list(_by_novelty(sentences, list(known)))
    with (work / "taught.jsonl").open("w", encoding="utf-8") as out:
        for at in range(0, len(ordered), 1000):
            out.writelines(
                json.dumps(row, ensure_ascii=False) + "\n" for row in read(teacher, ordered[at : at + 1000])
            )
            out.flush()
            if time.time() > deadline:
                break


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
