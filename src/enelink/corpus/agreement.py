"""How far annotators agree on the links of the same mentions."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from enelink.corpus.annotators import annotators
from enelink.corpus.answers import Identities, is_excluded
from enelink.corpus.documents import Document, Mention
from enelink.corpus.names import ANNOTATORS
from enelink.corpus.reading import read_documents

_Answers = dict[tuple[str, str], dict[tuple[int, int], Mention]]


class Agreement(NamedTuple):
    """A pair's figures over the `mentions` that both answered; `unmatched` ones have only one's answer."""

    first: str
    second: str
    documents: int
    mentions: int
    unmatched: int
    agreed: int
    kappa: float | None


def cohen_kappa(first: Sequence[Hashable], second: Sequence[Hashable]) -> float | None:
    """Agreement beyond chance. It is undefined, so None, if there is nothing or only one label."""
    total, counts = len(first), Counter(second)
    observed = total * sum(a == b for a, b in zip(first, second, strict=True))
    chance = sum(count * counts[label] for label, count in Counter(first).items())
    return None if chance == total * total else (observed - chance) / (total * total - chance)


def _answers(documents: Iterable[Document]) -> _Answers:
    answers: _Answers = {}
    for document in documents:
        mentions = answers.setdefault((str(document.id), document.text), {})
        mentions.update(((m.start, m.end), m) for m in document.mentions if not is_excluded(m.type))
    return answers


def agreements(corpora: Mapping[str, Iterable[Document]]) -> list[Agreement]:
    """Cohen's kappa for each pair with documents in common: those with the same id and text.

    Mentions are matched by their span. Each entity is a label, and so is NIL.
    """
    answers = {name: _answers(documents) for name, documents in corpora.items()}
    results = []
    for (name, ours), (other_name, theirs) in combinations(answers.items(), 2):
        if not (common := ours.keys() & theirs.keys()):
            continue
        pairs = [
            (ours[d][span], theirs[d][span]) for d in common for span in ours[d].keys() & theirs[d].keys()
        ]
        identities = Identities(mention for pair in pairs for mention in pair)
        first, second = [identities.of(a) for a, _ in pairs], [identities.of(b) for _, b in pairs]
        unmatched = sum(len(ours[d].keys() ^ theirs[d].keys()) for d in common)
        agreed = sum(a == b for a, b in zip(first, second, strict=True))
        kappa = cohen_kappa(first, second)
        results.append(Agreement(name, other_name, len(common), len(pairs), unmatched, agreed, kappa))
    return results


def agreements_in(sources: Sequence[Path], encoding: str = "utf-8") -> list[Agreement]:
    """As `agreements`, with a file or folder for each person. An annotated folder gives all its people."""
    corpora = {}
    for source in sources:
        people = annotators(source)
        for person in people:
            name = person if len(sources) == 1 else f"{source}:{person}"
            corpora[name] = read_documents([source / ANNOTATORS / person], answered_only=True)
        if not people:
            corpora[str(source)] = read_documents([source], encoding=encoding, answered_only=True)
    return agreements(corpora)
