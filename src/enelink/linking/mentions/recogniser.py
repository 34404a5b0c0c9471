"""What the rest of the linker needs of a recogniser: text in, spans with scores over types out."""

from typing import NamedTuple, Protocol

from enelink.linking.mentions.analysis import Batch
from enelink.text.arrays import Floats, Ints, Mask


class Recognised(NamedTuple):
    """Spans in text order. All fields but `token_bounds` have a row for each."""

    offsets: Ints  # Start and end in the batch's text.
    span_probabilities: Floats  # That the span is a mention, with just these bounds.
    # The probability of each of the `groups.GROUPS` groups and, last, that the span is no proper name.
    group_probabilities: Floats
    # A finite score for each of `hierarchy.CLASSES`. Within a group, log probabilities plus a constant.
    leaf_scores: Floats
    token_bounds: Ints  # Every offset in the batch at which a token starts or ends, sorted.

    def only(self, kept: Mask | Ints | slice) -> "Recognised":
        """Some of the spans."""
        return self._replace(
            offsets=self.offsets[kept],
            span_probabilities=self.span_probabilities[kept],
            group_probabilities=self.group_probabilities[kept],
            leaf_scores=self.leaf_scores[kept],
        )


class Recogniser(Protocol):
    """Finds and types mentions. A passage must get the same answer in any batch."""

    def find(self, batch: Batch) -> Recognised:
        """The mentions in raw text, which do not overlap."""

    def classify(self, batch: Batch, offsets: Ints) -> Recognised:
        """The same for given rows of start and end, which may overlap. Tokens end at those offsets too."""
