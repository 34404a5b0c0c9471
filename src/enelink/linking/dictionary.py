"""The fastest method: the longest matches in the lexicon, each linked by its prior alone."""

import numpy as np

from enelink.kb.names import DOUBTFUL, NO_ARTICLE, Lexicon, Names
from enelink.linking import baselines
from enelink.linking.answers import Decisions
from enelink.linking.groups import GROUP_OF, NONE, UNLINKED
from enelink.linking.linker import Linker
from enelink.linking.mentions.analysis import Batch
from enelink.linking.mentions.lexicon import longest_matches
from enelink.linking.mentions.overlaps import keep_longest
from enelink.linking.mentions.quoted import quoted_works
from enelink.linking.options import Options
from enelink.text.arrays import Bytes, Codes, Doubles, Ints
from enelink.text.codes import script
from enelink.text.kernels import as_int64, kernel
from enelink.text.scripts import DIGIT, HIRAGANA, OTHER


@kernel()
def _names(lexicon: Lexicon, folding: Ints, codes: Codes) -> tuple[Ints, Ints]:
    matches = longest_matches(lexicon, folding, codes, as_int64(DOUBTFUL), np.zeros(0, np.bool_))
    offsets, positions, count = np.empty((len(matches), 2), np.int64), np.empty(len(matches), np.int64), 0
    for at in range(len(matches)):
        start, end, position = matches[at, 0], matches[at, 1], matches[at, 2]
        plain = 0
        for code in codes[start:end]:
            plain += script(code) in (HIRAGANA, DIGIT, OTHER)
        # With no analyser, a short run of hiragana is far more often part of a word than a name.
        if end - start > 1 and (plain < end - start or (plain > 4 and script(codes[start]) == HIRAGANA)):
            offsets[count, 0], offsets[count, 1], positions[count] = start, end, position
            count += GROUP_OF[lexicon.types[position]] != NONE
    return offsets[:count], positions[:count]


def find_names(linker: Linker, batch: Batch) -> tuple[Ints, Ints]:
    """Rows of start and end, and their positions among the names, without general nouns and numbers."""
    found = _names(linker.lexicon, linker.folding, batch.codes)
    if "」" not in batch.text and "』" not in batch.text:
        return found
    quoted = quoted_works(linker.lexicon, linker.folding, batch.codes)
    offsets, positions = map(np.concatenate, zip(quoted, found, strict=True))
    kept = np.flatnonzero(keep_longest(offsets, len(batch.text)))
    kept = kept[offsets[kept, 0].argsort()]
    return offsets[kept], positions[kept]


@kernel()
def _likeliest(names: Names, lexicon: Lexicon, types: Bytes, positions: Ints) -> tuple[Ints, Ints, Doubles]:
    """The type, the row and the prior of each name's first candidate."""
    leaves, rows = np.empty(len(positions), np.int64), np.empty(len(positions), np.int64)
    priors = np.empty(len(positions))
    for at, position in enumerate(positions):
        row, priors[at] = names.rows[names.starts[position]], names.priors[names.starts[position]]
        leaves[at] = lexicon.types[position] if row == NO_ARTICLE else types[row, 0]
        rows[at] = NO_ARTICLE if UNLINKED[leaves[at]] else row
    return leaves, rows, priors


def decide(linker: Linker, offsets: Ints, positions: Ints, options: Options) -> Decisions:
    """Link what `find_names` found."""
    wanted = positions.tolist() if options.candidates else []
    scored = [baselines.candidates(linker.arrays, "names", position) for position in wanted]
    return Decisions(
        offsets, *_likeliest(linker.names, linker.lexicon, linker.articles.types, positions), scored
    )
