"""Fine-tune XLM-RoBERTa on the labelled text. It tags characters, so it suits any student's tokens.

python train/teacher.py ../shared/data WORK
"""

import random
import sys
import time
from pathlib import Path

import numpy as np
import torch
from labelled import CORPORA, SOURCES, Name, Sentence, read_corpus, read_written
from sudachipy import Dictionary, SplitMode
from torch import nn
from transformers import AutoModel, AutoTokenizer

from enelink.linking.groups import GROUPS
from enelink.linking.mentions.proposals import BEGINS, ENDS, TAGGER_OUTPUTS

ENCODER = "FacebookAI/xlm-roberta-base"
# On two cores, the top layers are left out and the lowest ones are not trained.
LAYERS, FROZEN, WIDTH = 10, 3, 192
CHARACTERS_A_STEP = 700
# How many characters of each of `SOURCES` each epoch takes.
EPOCHS = [
    (200_000, 160_000, 60_000, 40_000),
    (200_000, 110_000, 30_000, 130_000),
    (200_000, 70_000, 0, 90_000),
]


class Teacher(nn.Module):
    """Each character takes its word piece's vector, its place in that piece, and Sudachi's part of speech."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces = AutoTokenizer.from_pretrained(ENCODER)
        self.analyser = Dictionary().tokenizer(SplitMode.A, fields={"pos"})
        self.encoder = AutoModel.from_pretrained(ENCODER, num_hidden_layers=LAYERS, add_pooling_layer=False)
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[:FROZEN].requires_grad_(False)
        self.project = nn.Linear(768, WIDTH)
        self.features = nn.Embedding(4096, WIDTH)
        nn.init.normal_(self.features.weight, std=0.02)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(WIDTH, WIDTH, 3, padding="same", dilation=d) for d in (1, 2)
        )
        self.out = nn.Linear(WIDTH, TAGGER_OUTPUTS)

    def forward(self, texts: list[str], source: list[int]) -> torch.Tensor:
        """The scores of the texts' characters end to end. Each text is read by its source's conventions."""
        encoded = self.pieces(texts, padding=True, return_offsets_mapping=True)
        longest = max(map(len, texts))
        piece_of, features = np.zeros((len(texts), longest), int), np.zeros((len(texts), longest, 4), int)
        for row, text in enumerate(texts):
            for piece, (start, end) in enumerate(encoded["offset_mapping"][row]):
                for at in range(start, end):
                    piece_of[row, at] = piece
                    features[row, at, 0] = 1 + 2 * (at == start) + (at == end - 1)
            for token in self.analyser.tokenize(text):
                for at in range(token.begin(), token.end()):
                    features[row, at, 1] = 5 + 2 * (at == token.begin()) + (at == token.end() - 1)
                    features[row, at, 2] = 20 + token.part_of_speech_id()
            features[row, :, 3] = 10 + source[row]
        inside = torch.arange(longest) < torch.tensor([len(text) for text in texts])[:, None]
        vectors = self.encoder(
            input_ids=torch.tensor(encoded["input_ids"]),
            attention_mask=torch.tensor(encoded["attention_mask"]),
        ).last_hidden_state
        hidden = self.project(vectors)[torch.arange(len(texts))[:, None], torch.tensor(piece_of)]
        hidden = (hidden + self.features(torch.tensor(features)).sum(2)) * inside[..., None]
        for convolution in self.convolutions:
            hidden = (hidden + nn.functional.gelu(convolution(hidden.mT)).mT) * inside[..., None]
        return self.out(hidden[inside])


def targets_of(names: list[Name], length: int) -> np.ndarray:
    """By character: 1 for each allowed group, and for a name's first and last character."""
    targets = np.zeros((length, TAGGER_OUTPUTS), np.float32)
    targets[:, GROUPS] = 1
    for start, end, groups, _ in names:
        targets[start:end, :BEGINS] = np.isin(range(BEGINS), groups) if groups else 1
        targets[start, BEGINS] = targets[end - 1, ENDS] = 1
    return targets


def loss_of(scores: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """The summed loss of some positions. Any allowed group is right, and edges count only inside names."""
    allowed = (scores[:, :BEGINS].log_softmax(1) - 1e4 * (1 - targets[:, :BEGINS])).logsumexp(1)
    edges = torch.nn.functional.binary_cross_entropy_with_logits(
        scores[:, BEGINS:], targets[:, BEGINS:], reduction="none"
    )
    return (edges.sum(1) * (1 - targets[:, GROUPS]) - allowed).sum()


def batches_of(texts: list[str], tokenizer, characters: int) -> list[list[int]]:
    """The texts' positions in batches of about so many characters, with little padding."""
    pieces = [len(ids) for ids in tokenizer(texts)["input_ids"]]
    batches, size = [[]], 0
    for at in np.argsort(pieces, kind="stable").tolist():
        if size >= characters:
            batches.append([])
            size = 0
        batches[-1].append(at)
        size += len(texts[at])
    return batches


def _sample(sentences: list[Sentence], characters: int, chance: random.Random) -> list[Sentence]:
    """So many characters of short texts. Those without a name teach less, and are seldom taken."""
    ranked = sorted(sentences, key=lambda sentence: chance.random() * (1 if sentence.names else 3))
    ranked = [sentence for sentence in ranked if 0 < len(sentence.text) < 400]
    return ranked[: np.searchsorted(np.cumsum([len(sentence.text) for sentence in ranked]), characters)]


def main(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    chance, teacher = random.Random(0), Teacher().train()
    trained = {name: weights for name, weights in teacher.named_parameters() if weights.requires_grad}
    rates = {True: 7e-5, False: 7e-4}
    optimiser = torch.optim.AdamW(
        [{"params": [w for n, w in trained.items() if n.startswith("encoder") == inner]} for inner in rates],
        fused=True,
    )
    total, seen, began = sum(map(sum, EPOCHS)), 0, time.time()
    for sizes in EPOCHS:
        sets = [*(read_corpus(data, corpus) for corpus in CORPORA), read_written()]
        sentences = [one for own, size in zip(sets, sizes, strict=True) for one in _sample(own, size, chance)]
        batches = batches_of([sentence.text for sentence in sentences], teacher.pieces, CHARACTERS_A_STEP)
        chance.shuffle(batches)
        losses = []
        for step, positions in enumerate(batches, 1):
            batch = [sentences[at] for at in positions]
            scores = teacher([one.text for one in batch], [SOURCES.index(one.source) for one in batch])
            targets = np.concatenate([targets_of(one.names, len(one.text)) for one in batch])
            loss = loss_of(scores, torch.tensor(targets)) / CHARACTERS_A_STEP
            loss.backward()
            nn.utils.clip_grad_norm_(trained.values(), 1.0, foreach=True)
            seen += len(targets)
            for group, rate in zip(optimiser.param_groups, rates.values(), strict=True):
                group["lr"] = rate * max(0.02, min(25 * seen / total, 1 - seen / total))
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.item())
            if step % 25 == 0:
                print(
                    f"{seen / total:.1%} {time.time() - began:.0f} s, loss {np.mean(losses[-25:]):.3f}",
                    flush=True,
                )
            if step % 200 == 0 or step == len(batches):
                torch.save({name: weights.detach() for name, weights in trained.items()}, work / "teacher.pt")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
