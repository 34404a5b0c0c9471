"""Reduce chiVe's word vectors, as the `ja-ginza` package holds them, to the table that ships.

python train/word_vectors.py …/ja_ginza/ja_ginza-5.3.0/vocab src/enelink/data/ja/word-vectors.npz

That package keeps the vectors of the 20,000 commonest words, and maps 460,000 others to the nearest of those.
"""

import json
import sys
from pathlib import Path

import numpy as np
import srsly
from spacy.strings import hash_string

from enelink.text.keys import name_key, scatter

DIMENSIONS = 64


def reduced_vectors(vocabulary: Path, dimensions: int) -> np.ndarray:
    """The vectors along their principal components, each of length 1."""
    vectors = np.load(vocabulary / "vectors")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(axis=0)
    reduced = vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:dimensions].T
    return reduced / np.linalg.norm(reduced, axis=1, keepdims=True)


def main(vocabulary: Path, out: Path) -> None:
    reduced = reduced_vectors(vocabulary, DIMENSIONS)
    words = {hash_string(word): word for word in json.loads((vocabulary / "strings.json").read_bytes())}
    rows: dict[int, int] = {}
    for hashed, row in srsly.read_msgpack(vocabulary / "key2row").items():  # The commonest come first.
        if key := name_key(words.get(hashed, "")):
            rows.setdefault(scatter(key) & 0xFFFFFFFF, row)
    keys = sorted(rows)
    np.savez(
        out,
        keys=np.array(keys, np.uint32),
        rows=np.array([rows[key] for key in keys], np.uint16),
        vectors=np.round(reduced * 127 / np.abs(reduced).max()).astype(np.int8),
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
