"""Documents of any length as batches of passages of a bounded size."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from enelink.corpus.annotated import check_layers
from enelink.corpus.documents import VALUE_FIELDS, Document, Mention, carried
from enelink.errors import EnelinkError
from enelink.linking.answers import Passage
from enelink.linking.mentions.analysis import cut_points
from enelink.linking.methods import Methods
from enelink.linking.options import Options
from enelink.linking.values.document_dates import date_of

# Context, such as the full name that a short one follows, reaches over this many characters.
PASSAGE = 30_000
_MOST_SPANS = 5_000  # Given spans that are ranked at once. Each needs a few kilobytes.
_LONGEST_SPAN = 2_000  # Of a longer given span, which is no name, only this much is read.


def _checked(document: Document) -> list[Mention]:
    """A document's mentions in text order."""
    for mention in document.mentions:
        if not 0 <= mention.start < mention.end <= len(document.text):
            problem = f"is empty or outside the text of {len(document.text)} characters"
        elif mention.text and mention.text != document.text[mention.start : mention.end]:
            problem = f"holds {document.text[mention.start : mention.end]!r}, not {mention.text!r}"
        else:
            continue
        where = f"document {document.id!r}: " if document.id is not None else ""
        raise EnelinkError(f"{where}the span {mention.start}-{mention.end} {problem}")
    if len(document.mentions) < 2:
        return document.mentions
    check_layers((mention.end - mention.start for mention in document.mentions), document.text)
    return sorted(document.mentions, key=lambda mention: mention[:2])


def _passages(document: Document, given: bool) -> Iterator[Passage]:
    """A document cut between sentences. A passage runs on to the end of the given spans that start in it."""
    mentions, start, first = _checked(document) if given else [], 0, 0
    if len(document.text) <= _LONGEST_SPAN and len(mentions) <= _MOST_SPANS:  # Most are, and need no cut.
        if mentions or not given:
            yield Passage(document.text, 0, mentions)
        return
    for end in cut_points(document.text, PASSAGE):
        if not given:
            yield Passage(document.text[start:end], start)
        last = bisect_left(mentions, (end,), first)
        for at in range(first, last, _MOST_SPANS):
            spans = [
                m if m.end - m.start <= _LONGEST_SPAN else m._replace(end=m.start + _LONGEST_SPAN)
                for m in mentions[at : min(at + _MOST_SPANS, last)]
            ]
            yield Passage(document.text[start : max(end, *[span.end for span in spans])], start, spans)
        start, first = end, last


def link_documents(methods: Methods, documents: Sequence[Document], options: Options) -> list[Document]:
    """Link documents together, which is quicker than one by one and gives the same."""
    found: list[list[Mention]] = [[] for _ in documents]
    owners: list[int] = []
    passages: list[Passage] = []

    def flush() -> None:
        for owner, mentions in zip(owners, methods.link(passages, options), strict=True):
            found[owner] += mentions
        owners.clear()
        passages.clear()

    size = 0
    for owner, document in enumerate(documents):
        written = date_of(document.extra, options.date) if document.extra else options.date
        for passage in _passages(document, options.given):
            own_size = max(len(passage.text), len(passage.given) * PASSAGE // _MOST_SPANS)
            if (size := size + own_size) > PASSAGE and passages:
                flush()
                size = own_size
            owners.append(owner)
            passages.append(passage._replace(written=written) if written else passage)
    flush()
    if options.given:
        found = [
            _in_given_order(document, mentions) for document, mentions in zip(documents, found, strict=True)
        ]
    if options.leaves:
        found = [[mention for mention in mentions if mention.type in options.leaves] for mentions in found]
    if least := options.min_confidence:
        found = [
            [mention for mention in mentions if (mention.confidence or 0) >= least] for mentions in found
        ]
    return [
        Document(document.text, mentions, document.id, document.extra)
        for document, mentions in zip(documents, found, strict=True)
    ]


def _in_given_order(document: Document, linked: list[Mention]) -> list[Mention]:
    if len(linked) < 2:
        return linked and [_with_own_fields(linked[0], document.mentions[0], document.text)]
    places = sorted(range(len(document.mentions)), key=lambda at: document.mentions[at][:2])
    ordered = (mention for _, mention in sorted(zip(places, linked, strict=True)))
    return [_with_own_fields(*pair, document.text) for pair in zip(ordered, document.mentions, strict=True)]


def _with_own_fields(linked: Mention, given: Mention, text: str) -> Mention:
    """An answer with the whole of the given span, and with the user's own fields, such as a note."""
    if linked.end != given.end:
        linked = linked._replace(end=given.end, text=text[given.start : given.end])
    values = {name: value for name in VALUE_FIELDS if (value := getattr(given, name)) is not None}
    if not (given.extra or given.id or given.url or values):
        return linked
    linked = linked._replace(id=linked.id or given.id)
    own = {"id": given.id} if given.id not in (None, linked.id) else {}
    if given.url not in (None, linked.url) and given.title is None:  # Else it is part of an earlier answer.
        own["url"] = given.url
    if linked.value is None:
        linked = linked._replace(**values)
    own |= {name: value for name, value in values.items() if value != getattr(linked, name)}
    return linked._replace(extra=carried(own | (given.extra or {}), linked.to_record()) or None)
