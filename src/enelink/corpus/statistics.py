"""The measures that describe a linked corpus."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from enelink.corpus.agreement import Agreement
from enelink.corpus.annotated import Annotated, is_linked
from enelink.corpus.answers import Identities, is_excluded
from enelink.corpus.documents import Mention


@dataclass(frozen=True, slots=True)
class TypeRate:
    """How many of a type's mentions have an article."""

    type: str
    mentions: int
    links: int
    link_rate: float


@dataclass(frozen=True, slots=True)
class Ambiguity:
    """A string with several answers in one document, and how often it has each."""

    document: str | int | None
    text: str
    senses: list[tuple[str, int]]


@dataclass(frozen=True, slots=True)
class Statistics:
    """`mentions` are links plus NILs: the `unanswered` and those of `excluded` types count nowhere else.

    `one_sense_rate` is a share of the `answered_documents`, which have at least one such mention.
    """

    documents: int
    mentions: int
    links: int
    nils: int
    unanswered: int
    excluded: int
    distinct_mentions: int
    distinct_entities: int
    answered_documents: int
    one_sense_documents: int
    one_sense_rate: float | None
    types: list[TypeRate]
    ambiguities: list[Ambiguity]
    agreement: list[Agreement]

    def to_record(self) -> dict[str, Any]:
        """The figures as JSON holds them."""
        return asdict(self) | {"agreement": [pair._asdict() for pair in self.agreement]}


def _ambiguities(id_: str | int | None, mentions: list[Mention], identities: Identities) -> list[Ambiguity]:
    senses: dict[str, Counter[str | None]] = {}
    names: dict[str | None, str] = {}
    for mention in mentions:
        identity = identities.of(mention)
        senses.setdefault(mention.text, Counter())[identity] += 1
        names.setdefault(identity, mention.title or identity or "NIL")
    return [
        Ambiguity(id_, text, [(names[identity], count) for identity, count in counts.most_common()])
        for text, counts in senses.items()
        if len(counts) > 1
    ]


def _type_rates(mentions: list[Mention], least: int) -> list[TypeRate]:
    totals = Counter(mention.type or "(none)" for mention in mentions)
    links = Counter(mention.type or "(none)" for mention in mentions if is_linked(mention))
    rates = [TypeRate(name, n, links[name], links[name] / n) for name, n in totals.items() if n >= least]
    return sorted(rates, key=lambda rate: (-rate.link_rate, -rate.mentions, rate.type))


def describe(
    corpus: Iterable[Annotated], *, min_mentions: int = 100, agreement: Sequence[Agreement] = ()
) -> Statistics:
    """Describe a corpus. Link rates are given for the types with at least `min_mentions`."""
    documents: list[tuple[str | int | None, list[Mention]]] = []
    unanswered = excluded = 0
    for annotated in corpus:
        wanted = [pair for pair in enumerate(annotated.document.mentions) if not is_excluded(pair[1].type)]
        counted = [mention for index, mention in wanted if index not in annotated.unanswered]
        excluded += len(annotated.document.mentions) - len(wanted)
        unanswered += len(wanted) - len(counted)
        id_ = annotated.document.id
        documents.append((f"line {annotated.line}" if id_ is None else id_, counted))
    mentions = [mention for _, counted in documents for mention in counted]
    links = [mention for mention in mentions if is_linked(mention)]
    identities = Identities(links)
    ambiguities = [_ambiguities(id_, counted, identities) for id_, counted in documents if counted]
    one_sense = sum(not found for found in ambiguities)
    return Statistics(
        documents=len(documents),
        mentions=len(mentions),
        links=len(links),
        nils=len(mentions) - len(links),
        unanswered=unanswered,
        excluded=excluded,
        distinct_mentions=len({mention.text for mention in mentions}),
        distinct_entities=len(set(map(identities.of, links))),
        answered_documents=len(ambiguities),
        one_sense_documents=one_sense,
        one_sense_rate=one_sense / len(ambiguities) if ambiguities else None,
        types=_type_rates(mentions, min_mentions),
        ambiguities=[ambiguity for found in ambiguities for ambiguity in found],
        agreement=list(agreement),
    )
