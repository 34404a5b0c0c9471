"""Fit the network's calibration on the held-out parts of the corpora, and store it with its weights.

python train/calibrate.py ../shared/data src/enelink/data/ja/recogniser.npz
"""

import sys
from pathlib import Path

import numpy as np
from labelled import CORPORA, read_corpus

from enelink.kb.locations import STARTER
from enelink.kb.store import open_stored
from enelink.linking.groups import GROUP_OF
from enelink.linking.linker import Linker
from enelink.linking.mentions.network import Network
from enelink.linking.mentions.neural import NeuralRecogniser
from enelink.linking.mentions.selection import UNCALIBRATED
from enelink.training.recogniser import Example, Label
from enelink.training.recogniser_check import check, fit_calibration


def main(data: Path, weights: Path) -> None:
    linker, network = Linker(open_stored(STARTER).arrays, "ja"), Network(weights)
    network.calibration = UNCALIBRATED
    examples = [
        Example(
            text,
            [Label(*name[:2], np.isin(GROUP_OF, name.groups) if name.groups else None) for name in names],
        )
        for corpus in CORPORA
        for text, names, _ in read_corpus(data, corpus, held_out=True)
    ]
    checked = check(NeuralRecogniser(linker.language, linker.lexicon, linker.folding, network), examples)
    calibration = fit_calibration(checked, UNCALIBRATED)
    print(f"F {checked.f_score:.3f} on {checked.labelled} names; calibration {calibration}")
    np.savez(weights, **dict(np.load(weights)) | {"calibration": calibration})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
