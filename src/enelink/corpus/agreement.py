"""How far annotators agree on the links of the same mentions."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from enelink.corpus.annotators import annotators, copy_names
from enelink.corpus.answers import Identities, is_excluded
from enelink.corpus.documents import Document, Mention
from enelink.corpus.files import OnError, report
from enelink.corpus.names import ANNOTATORS
from enelink.corpus.reading import read_documents
from enelink.corpus.standoff import Link
from enelink.corpus.team import storage
from enelink.corpus.team.copies import Place, places_of
from enelink.errors import EnelinkError

# One person's answers, by the name and text of their document.
_Answers = dict[tuple[str, str], Mapping[Place, Mention | Link]]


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
        key = str(document.id), document.text
        placed = zip(places_of(document.mentions), document.mentions, strict=True)
        answers[key] = {**answers.get(key, {}), **{at: m for at, m in placed if not is_excluded(m.type)}}
    return answers


def _own_answers(own_folder: Path, on_error: OnError) -> _Answers:
    """The links that a person gave or confirmed. One that came with a document counts once it is reached."""
    answers: _Answers = {}
    for name in copy_names(own_folder):
        try:
            copy = storage.read(storage.CopyFiles.at(own_folder / name))
        except EnelinkError as error:
            report(error, on_error)
            continue
        spans = {at: span for at, span in copy.decisions.items() if span and not is_excluded(span.type)}
        answers[name, copy.text] = {at: link for at, span in spans.items() if (link := span.link)}
    return answers


def _by_text(team: Mapping[str, _Answers]) -> dict[str, _Answers]:
    """Copies may predate a renaming, so names count only where somebody has two documents with one text."""
    counts = Counter((person, text) for person, answers in team.items() for _, text in answers)
    repeated = {text for (_, text), count in counts.items() if count > 1}
    return {
        person: {(name if text in repeated else "", text): links for (name, text), links in answers.items()}
        for person, answers in team.items()
    }


def _compared(answers: Mapping[str, _Answers]) -> list[Agreement]:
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


def agreements(corpora: Mapping[str, Iterable[Document]]) -> list[Agreement]:
    """Cohen's kappa for each pair with documents in common: those with the same id and text.

    Mentions are matched by their span. Each entity is a label, and so is NIL.
    """
    return _compared({name: _answers(documents) for name, documents in corpora.items()})


def agreements_in(
    sources: Sequence[Path], encoding: str = "utf-8", on_error: OnError = None
) -> list[Agreement]:
    """As `agreements`, with a file or folder for each person. An annotated folder gives all its people."""
    answers: dict[str, _Answers] = {}
    for source in sources:
        if people := annotators(source):
            prefix = "" if len(sources) == 1 else f"{source}:"
            answers |= {prefix + p: _own_answers(source / ANNOTATORS / p, on_error) for p in people}
        elif any(source.rglob("*.states")):
            answers[str(source)] = _own_answers(source, on_error)
        else:
            answers[str(source)] = _answers(read_documents([source], encoding=encoding, answered_only=True))
    for name in answers:
        if not answers[name] and on_error:
            on_error(EnelinkError(f"{name} has no answers"))
    return _compared(_by_text(answers) if len(sources) == 1 else answers)
