"""The teacher's F on the held-out tenth of each corpus, in that corpus's own groups, and its speed.

python train/score_teacher.py ../shared/data WORK
"""

import sys
import time
from pathlib import Path

import numpy as np
from label_text import load_teacher, read
from labelled import CORPORA, read_corpus

from enelink.linking.mentions.selection import LEAST_PROBABILITY


def main(data: Path, work: Path) -> None:
    teacher = load_teacher(work)
    for corpus in CORPORA[:2]:
        sentences, began, verdicts = read_corpus(data, corpus, held_out=True), time.process_time(), []
        found = dict(read(teacher, [(sentence.text, corpus) for sentence in sentences]))
        speed = sum(len(sentence.text) for sentence in sentences) / (time.process_time() - began)
        for text, names, _ in sentences:
            allowed, taken = {name[:2]: name.groups for name in names}, np.zeros(len(text), bool)
            for start, end, *groups in sorted(found[text], key=lambda row: -sum(row[2:])):
                judged = allowed.get((start, end)) != ()
                if judged and sum(groups) >= LEAST_PROBABILITY and not taken[start:end].any():
                    taken[start:end] = True
                    verdicts.append(np.argmax(groups) in allowed.get((start, end), ()))
        labelled = sum(bool(name.groups) for sentence in sentences for name in sentence.names)
        f_score = 2 * sum(verdicts) / (len(verdicts) + labelled)
        print(f"{corpus}: F {f_score:.3f}, {speed:.0f} characters a second")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
