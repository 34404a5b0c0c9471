"""Train the shipped network on the labelled sentences and on what the teacher made of raw text.

python train/student.py ../shared/data WORK SAMPLE_KB OUT.npz STEPS

SAMPLE_KB is built from the sample dump. Its names and the starter's take turns as the lexicon.
WORK/chive is the `vocab` folder of the ja-ginza package.
"""

import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from augmenting import Augmenter
from examples import Example, from_labels, from_teacher, hardened
from labelled import read_all
from student_batches import prepare
from student_model import Student
from word_vectors import reduced_vectors

from enelink.kb.locations import STARTER
from enelink.kb.store import open_stored
from enelink.linking.linker import lexicon_of

_CHARACTERS_A_STEP = 3000
_RATE = 3e-3
_VECTOR_DIMENSIONS = 160  # More than ship: only what the student makes of each vector is stored.
# The chance that the next example is of each kind, at the start and for the last fifth of the steps.
_MIX = {
    "labelled": (0.35, 0.5),
    "swapped": (0.38, 0.26),
    "taught": (0.1, 0.1),
    "fragment": (0.08, 0.07),
    "framed": (0.09, 0.07),
}


def _endless(examples: list[Example], chance: random.Random) -> Iterator[Example]:
    while examples:
        yield from chance.sample(examples, len(examples))


def main(data: Path, work: Path, sample: Path, out: Path, steps: int) -> None:
    torch.manual_seed(0)
    chance, student = random.Random(0), Student(reduced_vectors(work / "chive", _VECTOR_DIMENSIONS))
    # The public corpora were labelled by people, and count twice.
    sentences = [one for one in read_all(data) for _ in range(1 + (one.source in ("stockmark", "gsd")))]
    labelled = [from_labels(sentence) for sentence in sentences]
    taught = [example for path in sorted(work.glob("taught*.jsonl")) for example in from_teacher(path)]
    augmenter = Augmenter(labelled, chance)
    named = [example for example in labelled if example.spans]
    streams = {
        "labelled": _endless(labelled, chance),
        "swapped": map(augmenter.swap, _endless(2 * named + hardened(taught), chance)),
        "taught": _endless(taught or labelled, chance),
        "fragment": iter(augmenter.fragment, None),
        "framed": iter(augmenter.framed, None),
    }
    lexicons = [lexicon_of(open_stored(folder).arrays) for folder in (STARTER, sample)]
    optimiser = torch.optim.AdamW(student.parameters(), betas=(0.9, 0.98), weight_decay=0.1, fused=True)
    totals, began = torch.zeros(3), time.process_time()
    for step in range(1, steps + 1):
        examples, size, shares = [], 0, [share[step > 0.8 * steps] for share in _MIX.values()]
        while size < _CHARACTERS_A_STEP:
            examples.append(next(streams[chance.choices(list(_MIX), shares)[0]]))
            size += len(examples[-1].text)
        built = chance.random() < 0.35
        losses = student.losses(prepare(examples, lexicons[built], built and step % 2 == 0, student.random))
        (losses @ torch.tensor([1, 0.5, 1])).backward()
        share = min(step / 150, 1 - (step - 1) / steps)
        optimiser.param_groups[0]["lr"] = _RATE * share
        torch.nn.utils.clip_grad_norm_(student.parameters(), 300, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        student.step_embeddings(min(1, 3 * share))
        totals += losses.detach()
        if step % 500 == 0 or step == steps:
            print(step, f"{time.process_time() - began:.0f} s", (totals / 500).tolist(), flush=True)
            totals.zero_()
            student.export(out)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:5]), int(sys.argv[5]))
