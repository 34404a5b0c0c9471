"""The PyTorch twin of `enelink.linking.mentions.network`, with its loss and its export."""

from pathlib import Path

import numpy as np
import torch
from examples import NO_LEAF
from student_batches import Prepared
from torch import nn
from torch.nn import functional

from enelink.ene.hierarchy import CLASSES
from enelink.linking.groups import GROUP_OF, GROUPS
from enelink.linking.mentions.network import DILATIONS, tagger_evidence
from enelink.linking.mentions.network_features import (
    FIRST_VECTOR,
    VECTOR_FEATURE,
    WORD_FEATURE,
    span_features,
)
from enelink.linking.mentions.proposals import (
    BEGINS,
    RANGES,
    RANGES_INSIDE,
    TAGGER_OUTPUTS,
    pooling_ranges,
    propose,
    tag_probabilities,
)
from enelink.text.codes import folding_table
from enelink.text.word_vectors import word_vectors

WIDTH, SPAN_WIDTH = 96, 192
_DROPOUT, _WORD_DROPOUT, _VECTOR_DROPOUT, _FEATURE_DROPOUT = 0.18, 0.4, 0.08, 0.08
_EMBEDDING_RATE = 0.05
_MOST_SPANS = 500  # Of a batch. An untrained tagger proposes thousands.
LEAVES = np.flatnonzero(GROUP_OF < GROUPS)
# Sums the span layer's outputs into the groups and "no name".
_INTO_GROUPS = functional.one_hot(torch.tensor([*GROUP_OF[LEAVES].tolist(), GROUPS])).float()


def _cross_entropy(log_chances: torch.Tensor, targets: np.ndarray, either: np.ndarray) -> torch.Tensor:
    """By row. Where `either` holds, any allowed class is right, so the model's own choice among them
    stands."""
    wanted = torch.tensor(targets)
    preferred = (log_chances.detach() - 1e4 * (wanted == 0)).softmax(1)
    return -(torch.where(torch.tensor(either)[:, None], preferred, wanted) * log_chances).sum(1)


class Student(nn.Module):
    """The hashed embeddings are no parameters: few rows are used in a step, and `step_embeddings` moves
    those."""

    def __init__(self, vectors: np.ndarray) -> None:
        super().__init__()
        self.random = np.random.default_rng(0)
        self.register_buffer("table", torch.zeros(FIRST_VECTOR, WIDTH))
        self.register_buffer("squares", torch.full((FIRST_VECTOR, 1), 3e-3))
        self.vectors = functional.pad(torch.tensor(vectors / vectors.std()), (0, 0, 1, 0))
        self.from_vector = nn.Sequential(nn.Linear(vectors.shape[1], 256), nn.GELU(), nn.Linear(256, WIDTH))
        self.convolutions = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.tagger = nn.Linear(WIDTH, TAGGER_OUTPUTS)
        self.span_layer = nn.Linear((RANGES + 1) * WIDTH + GROUPS + 1, SPAN_WIDTH)
        self.span_output = nn.Linear(SPAN_WIDTH + GROUPS + 1, len(LEAVES) + 1)
        with torch.no_grad():  # The tagger starts by finding nothing, and the span layer by agreeing with it.
            self.tagger.bias[GROUPS] = 6
            self.span_output.weight[:, -GROUPS - 1 :] = 0.5 * _INTO_GROUPS * torch.tensor([1] * GROUPS + [-1])
        self.masks = (torch.rand(1 << 22) > _DROPOUT) / (1 - _DROPOUT)
        self.used: list[tuple[torch.Tensor, torch.Tensor]] = []

    def _dropout(self, values: torch.Tensor) -> torch.Tensor:
        """Drawing a new mask would take a third of the step, so masks are cut from one long one."""
        start = self.random.integers(len(self.masks) - values.numel())
        return values * self.masks[start : start + values.numel()].view_as(values)

    def _embed(self, features: np.ndarray) -> torch.Tensor:
        ids, places = np.unique(features, return_inverse=True)
        hashed, vectors = map(torch.tensor, np.split(ids.astype(int), [ids.searchsorted(FIRST_VECTOR)]))
        rows = self.table[hashed].requires_grad_()
        self.used.append((hashed, rows))
        rates = np.full(features.shape[1], _FEATURE_DROPOUT)
        rates[[WORD_FEATURE, VECTOR_FEATURE]] = _WORD_DROPOUT, _VECTOR_DROPOUT
        kept = torch.tensor((self.random.random(features.shape) > rates) / (1 - rates)).float()
        table = torch.cat([rows, self.from_vector(self.vectors[vectors - FIRST_VECTOR])])
        return functional.embedding_bag(torch.tensor(places), table, per_sample_weights=kept, mode="sum")

    def step_embeddings(self, share: float) -> None:
        """AdaGrad, with one rate for a row."""
        for hashed, rows in self.used:
            self.squares[hashed] += rows.grad.square().mean(1, keepdim=True)
            self.table.index_add_(
                0, hashed, rows.grad * (-share * _EMBEDDING_RATE * self.squares[hashed].rsqrt())
            )
        self.used.clear()

    def losses(self, batch: Prepared) -> torch.Tensor:
        """Summed over the batch: the tagger's, the spans' for their groups, and the spans' for their
        leaves."""
        inside = torch.tensor(~batch.breaks)[:, None]
        hidden = embedded = self._dropout(self._embed(batch.features)) * inside
        for step, layer in zip(DILATIONS, self.convolutions, strict=True):
            padded = functional.pad(hidden, (0, 0, step, step))
            sums = layer(torch.cat([padded[: -2 * step], hidden, padded[2 * step :]], 1))
            hidden = (hidden + self._dropout(sums.relu())) * inside
        scores, targets = self.tagger(hidden), torch.tensor(batch.targets)
        edges = functional.binary_cross_entropy_with_logits(
            scores[:, BEGINS:], targets[:, BEGINS:].clamp(0, 1), reduction="none"
        )
        tagging = _cross_entropy(scores[:, :BEGINS].log_softmax(1), batch.targets[:, :BEGINS], batch.either)
        tagging = (tagging + edges.sum(1) * (1 - targets[:, GROUPS])) @ torch.tensor(batch.known).float()
        tags = tag_probabilities(scores.detach().numpy())
        return torch.stack([tagging, *self._span_losses(batch, embedded, hidden, tags)])

    def _span_losses(
        self, batch: Prepared, embedded: torch.Tensor, hidden: torch.Tensor, tags: np.ndarray
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """On what the tagger proposes. A name that it misses still teaches its leaf."""
        found, chances = propose(tags, batch.breaks, 0.02)
        likeliest = chances.argsort()[-_MOST_SPANS:]
        proposed = dict(zip(map(tuple, found[likeliest].tolist()), chances[likeliest].tolist(), strict=True))
        missed = {tokens for tokens, name in batch.names.items() if name.leaf != NO_LEAF} - proposed.keys()
        listed = sorted(tokens for tokens in proposed.keys() | missed if batch.known[slice(*tokens)].all())
        spans = np.array(listed, np.int64).reshape(-1, 2)
        targets, either = np.zeros((len(spans), GROUPS + 1), np.float32), np.zeros(len(spans), bool)
        leaves = np.full(len(spans), NO_LEAF)
        for at, tokens in enumerate(listed):
            if name := batch.names.get(tokens):
                targets[at, :GROUPS], either[at], leaves[at] = name.groups, name.either, name.leaf
        targets[:, GROUPS] = np.maximum(1 - targets.sum(axis=1), 0)
        chances = np.array([proposed.get(tokens, 0.02) for tokens in listed], np.float32)
        evidence = torch.tensor(tagger_evidence(tags, spans, chances))
        features = span_features(
            word_vectors(), folding_table(), batch.codes, batch.bounds, batch.matches, spans
        )
        ranges = pooling_ranges(spans, batch.breaks)
        seen = [
            _means(hidden if kind < RANGES_INSIDE else embedded, ranges[:, kind]) for kind in range(RANGES)
        ]
        seen.append(self._embed(features))
        inner = self.span_layer(torch.cat([self._dropout(torch.cat(seen, 1)), evidence], 1)).relu()
        by_leaf = self.span_output(torch.cat([self._dropout(inner), evidence], 1)).log_softmax(1)
        by_group = (by_leaf.exp() @ _INTO_GROUPS + 1e-9).log()
        judged = torch.tensor([tokens in proposed for tokens in listed]).float()
        typed = np.flatnonzero(leaves != NO_LEAF)
        within_group = (
            by_leaf[typed, LEAVES.searchsorted(leaves[typed])]
            - by_group[typed, GROUP_OF[leaves[typed]].astype(int)]
        )
        return _cross_entropy(by_group, targets, either) @ judged, -within_group.sum()

    @torch.no_grad()
    def export(self, path: Path) -> None:
        """Write the arrays that the package loads."""
        table = torch.cat([self.table, self.from_vector(self.vectors)]).numpy()
        scale = np.float32(np.quantile(np.abs(table).max(axis=1), 0.999) / 127)
        arrays = {
            "embeddings": np.round(table / scale).clip(-127, 127).astype(np.int8),
            "embedding_scale": scale,
            "convolutions": np.stack([c.weight.T.reshape(3, WIDTH, WIDTH) for c in self.convolutions]),
            "convolution_biases": np.stack([layer.bias for layer in self.convolutions]),
            "leaves": np.array([CLASSES[leaf] for leaf in LEAVES]),
        }
        for name in ("tagger", "span_layer", "span_output"):
            layer = getattr(self, name)
            arrays |= {name: layer.weight.T.contiguous().numpy(), f"{name}_bias": layer.bias.numpy()}
        np.savez(path, **{name: np.array(array, order="C") for name, array in arrays.items()})


def _means(vectors: torch.Tensor, ranges: np.ndarray) -> torch.Tensor:
    lengths = ranges[:, 1] - ranges[:, 0]
    starts = lengths.cumsum() - lengths
    tokens = np.arange(lengths.sum()) + np.repeat(ranges[:, 0] - starts, lengths)
    return functional.embedding_bag(torch.tensor(tokens), vectors, torch.tensor(starts), mode="mean")
