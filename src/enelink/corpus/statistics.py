"""The measures that describe a linked corpus."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from enelink.corpus.agreement import Agreement
from enelink.corpus.annotated import Annotated, is_linked
from enelink.corpus.answers import Identities, is_excluded
from enelink.corpus.documents import Mention
from enelink.corpus.entity_counts import EntityCount, EntityCounter, Pair
from enelink.corpus.standoff import Link
from enelink.corpus.team.copies import Progress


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
class AnnotatorProgress:
    """A person's `begun` and `finished` documents, and the mentions `answered` and `open` in them."""

    annotator: str
    begun: int
    finished: int
    answered: int
    open: int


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
    entities: list[EntityCount]
    pairs: list[Pair]
    disputes: int
    progress: list[AnnotatorProgress]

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


def _type_rates(totals: Counter[str], links: Counter[str], least: int) -> list[TypeRate]:
    rates = [TypeRate(name, n, links[name], links[name] / n) for name, n in totals.items() if n >= least]
    return sorted(rates, key=lambda rate: (-rate.link_rate, -rate.mentions, rate.type))


def _link(mention: Mention) -> Link:
    return Link(mention.title, mention.page_id, mention.qid)


def _differently_answered(mentions: list[Mention]) -> list[Mention]:
    """The mentions of the strings whose answers are not all written alike. They may still be the same."""
    answers = Counter(text for text, _ in {(mention.text, _link(mention)) for mention in mentions})
    return [mention for mention in mentions if answers[mention.text] > 1]


def _progress(annotator: str, begun: list[Progress]) -> AnnotatorProgress:
    finished, answered = sum(p.finished for p in begun), sum(p.answered for p in begun)
    return AnnotatorProgress(annotator, len(begun), finished, answered, sum(p.open for p in begun))


def describe(
    corpus: Iterable[Annotated],
    *,
    min_mentions: int = 100,
    top: int = 10,
    agreement: Sequence[Agreement] = (),
) -> Statistics:
    """Describe a corpus, as a stream.

    Link rates are given for the types with at least `min_mentions`, and the `top` entities of each type.
    """
    documents = answered = unanswered = excluded = disputes = 0
    progress: dict[str, list[Progress]] = {}
    totals, linked, strings, links = Counter[str](), Counter[str](), set[str](), dict[Link, None]()
    doubtful: list[tuple[str | int, list[Mention]]] = []
    counter = EntityCounter()
    for annotated in corpus:
        disputes += annotated.disputes
        for annotator, in_document in annotated.progress.items():
            progress.setdefault(annotator, []).append(in_document)
        document = annotated.document
        wanted = [pair for pair in enumerate(document.mentions) if not is_excluded(pair[1].type)]
        counted = [mention for index, mention in wanted if index not in annotated.unanswered]
        documents += 1
        answered += bool(counted)
        excluded += len(document.mentions) - len(wanted)
        unanswered += len(wanted) - len(counted)
        id_ = f"line {annotated.line}" if document.id is None else document.id
        counter.add(id_, document.text, counted)
        if differing := _differently_answered(counted):
            doubtful.append((id_, differing))
        for mention in counted:
            totals[mention.type or "(none)"] += 1
            strings.add(mention.text)
            if is_linked(mention):
                linked[mention.type or "(none)"] += 1
                links[_link(mention)] = None
    identities = Identities(links)
    ambiguities = [found for id_, mentions in doubtful if (found := _ambiguities(id_, mentions, identities))]
    one_sense = answered - len(ambiguities)
    commonest = counter.commonest(top)
    return Statistics(
        documents=documents,
        mentions=totals.total(),
        links=linked.total(),
        nils=totals.total() - linked.total(),
        unanswered=unanswered,
        excluded=excluded,
        distinct_mentions=len(strings),
        distinct_entities=len(set(map(identities.of, links))),
        answered_documents=answered,
        one_sense_documents=one_sense,
        one_sense_rate=one_sense / answered if answered else None,
        types=_type_rates(totals, linked, min_mentions),
        ambiguities=[ambiguity for found in ambiguities for ambiguity in found],
        agreement=list(agreement),
        entities=commonest.entities,
        pairs=commonest.pairs,
        disputes=disputes,
        progress=[_progress(annotator, progress[annotator]) for annotator in sorted(progress)],
    )
