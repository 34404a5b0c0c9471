"""A user's Hugging Face token classifier as the recogniser. Its labels are hints, and the leaves are ours."""

import re
import threading
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from enelink.ene.hierarchy import known_leaves
from enelink.errors import EnelinkError, import_extra
from enelink.linking.groups import GROUP_OF, GROUPS, leaf_mask
from enelink.linking.mentions.analysis import Batch, cut_points
from enelink.linking.mentions.recogniser import Recognised, Recogniser
from enelink.text.arrays import Floats, Ints, Mask
from enelink.text.keys import fold

_LABEL = re.compile(r"(?:([BIESLU])[-_])?(.+)")
_LONGEST_PIECE = 200  # Characters. Even with two word pieces for each, they fit the usual 512.
_LINE = re.compile(r"[^\n]*\S[^\n]*")
_RULED_OUT = -1e4


class _Span(NamedTuple):
    start: int
    end: int
    label: str
    probability: float


def _aligned(text: str, pieces: list[str], unknown: str) -> list[tuple[int, int]]:
    """The offsets of word pieces, for the tokenizers that give none, as Japanese BERT's does."""
    owners = [at for at, character in enumerate(text) for _ in fold(character)]
    folded, done = fold(text), 0
    offsets: list[tuple[int, int]] = []
    for piece in pieces:
        written = fold(piece.removeprefix("##").lstrip("▁"))
        start = folded.find(written, done) if written and piece != unknown else -1
        done = start + len(written) if start >= 0 else done
        offsets.append((owners[start], owners[done - 1] + 1) if start >= 0 else (0, 0))
    # An unknown piece, or a dot that folding drops, is whatever lies between its neighbours.
    following = len(text)
    for at in reversed(range(len(offsets))):
        if offsets[at] == (0, 0):
            start = offsets[at - 1][1] if at else 0
            offsets[at] = (start, following) if start or not at else (following, following)
        following = offsets[at][0]
    return offsets


class TokenClassifier:
    """A model from the hub or a folder."""

    def __init__(self, model: str) -> None:
        self._torch = import_extra("torch", "transformers")
        transformers = import_extra("transformers", "transformers")
        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model, trust_remote_code=False)
            self._model, report = transformers.AutoModelForTokenClassification.from_pretrained(
                model, trust_remote_code=False, output_loading_info=True
            )
        except (OSError, ValueError, ImportError) as error:
            cause = " ".join(str(error).split())
            raise EnelinkError(f"the recogniser {model!r} cannot be loaded: {cause}") from error
        if report["missing_keys"]:
            raise EnelinkError(
                f"{model!r} is not a trained token classifier: some of its weights are missing"
            )
        names = self._model.config.id2label
        self._labels: list[Any] = [_LABEL.findall(names[at])[0] for at in range(len(names))]
        self._lock = threading.Lock()  # A fast tokenizer refuses a second thread.

    def _tagged(self, text: str) -> Iterator[tuple[tuple[int, int], Floats]]:
        """Each word piece's offsets, and its probability for each label."""
        tokenizer = self._tokenizer
        with self._lock, self._torch.inference_mode():
            wanted = {"return_offsets_mapping": True} if tokenizer.is_fast else {}
            inputs = tokenizer(
                text, truncation=True, return_special_tokens_mask=True, return_tensors="pt", **wanted
            )
            offsets, ordinary = inputs.pop("offset_mapping", None), inputs.pop("special_tokens_mask")[0] == 0
            probabilities = self._model(**inputs).logits[0, ordinary].float().softmax(1).numpy()
            pieces = tokenizer.convert_ids_to_tokens(inputs["input_ids"][0, ordinary].tolist())
        spans = offsets[0, ordinary].tolist() if wanted else _aligned(text, pieces, tokenizer.unk_token)
        return zip(spans, probabilities, strict=True)

    def spans(self, text: str) -> list[_Span]:
        """The names in a piece of text, under any of the tagging schemes IO, BIO, BIOES and BILOU."""
        spans: list[_Span] = []
        running = False
        for (start, end), probabilities in self._tagged(text):
            start = end - len(text[start:end].lstrip())
            if start == end:
                continue
            place, label = self._labels[probabilities.argmax()]
            probability = float(probabilities.max())
            inside_a_word = bool(spans) and start <= spans[-1].end and text[start - 1 : start + 1].isascii()
            goes_on = running and (place in ("", "I", "E", "L") or inside_a_word)
            if label == "O":
                running = False
            elif spans and (start < spans[-1].end or (goes_on and label == spans[-1].label)):
                spans[-1] = spans[-1]._replace(end=end, probability=min(probability, spans[-1].probability))
            else:
                spans.append(_Span(start, end, label, probability))
                running = True
        return spans


class TransformerRecogniser(NamedTuple):
    """A `Recogniser` that finds spans with a token classifier, and types them with the `own` recogniser."""

    classifier: TokenClassifier
    own: Recogniser

    def classify(self, batch: Batch, offsets: Ints) -> Recognised:
        return self.own.classify(batch, offsets)

    def find(self, batch: Batch) -> Recognised:
        """The model's spans. Those that it marks as times or numbers are left to the rules."""
        spans = [
            span._replace(start=line.start() + low + span.start, end=line.start() + low + span.end)
            for line in _LINE.finditer(batch.text)
            for low, high in pairwise([0, *cut_points(line[0], _LONGEST_PIECE)])
            for span in self.classifier.spans(line[0][low:high])
            if _name_leaves(span.label).any()
        ]
        found = self.own.classify(batch, np.array([span[:2] for span in spans], np.int64).reshape(-1, 2))
        allowed = np.array([_name_leaves(span.label) for span in spans], np.bool_).reshape(-1, len(GROUP_OF))
        groups = found.group_probabilities + np.float32(1e-6)
        groups *= allowed @ (GROUP_OF[:, None] == np.arange(GROUPS + 1))
        probabilities = np.array([span.probability for span in spans], np.float32)
        groups *= (probabilities / groups.sum(axis=1))[:, None]
        groups[:, GROUPS] = 1 - probabilities
        leaf_scores = np.where(allowed, found.leaf_scores, np.float32(_RULED_OUT))
        return Recognised(found.offsets, probabilities, groups, leaf_scores, found.token_bounds)


def _name_leaves(label: str) -> Mask:
    """The leaves of proper names that a label allows. One that we do not know allows them all."""
    leaves = known_leaves(label)
    leaves = ("Person",) if "Person" in leaves else leaves  # A tagger's people are seldom gods or characters.
    return (GROUP_OF < GROUPS) & (leaf_mask(leaves) if leaves else True)
