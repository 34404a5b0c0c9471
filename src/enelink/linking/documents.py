"""Documents of any length as batches of passages of a bounded size."""

from collections.abc import Iterable, Iterator, Sequence

from enelink.corpus.documents import Document, Mention
from enelink.errors import EnelinkError
from enelink.linking.answers import Passage
from enelink.linking.mentions.analysis import cut_points
from enelink.linking.methods import Methods
from enelink.linking.options import Options

# Context, such as the full name that a short one follows, reaches over this many characters.
PASSAGE = 30_000


def _checked(document: Document) -> list[Mention]:
    """A document's mentions in text order."""
    for mention in document.mentions:
        where = f"document {document.id!r}: " if document.id is not None else ""
        if not 0 <= mention.start < mention.end <= len(document.text):
            problem = f"is empty or outside the text of {len(document.text)} characters"
        elif mention.text and mention.text != document.text[mention.start : mention.end]:
            problem = f"holds {document.text[mention.start : mention.end]!r}, not {mention.text!r}"
        else:
            continue
        raise EnelinkError(f"{where}the span {mention.start}-{mention.end} {problem}")
    return sorted(document.mentions, key=lambda mention: mention[:2])


def _passages(document: Document, given: bool) -> Iterator[Passage]:
    """A document cut between sentences, and never inside a given span."""
    mentions, start, first, last, reach = _checked(document) if given else [], 0, 0, 0, 0
    for end in cut_points(document.text, PASSAGE):
        while last < len(mentions) and mentions[last].start < end:
            reach, last = max(reach, mentions[last].end), last + 1
        if reach <= end:
            yield Passage(document.text[start:end], start, mentions[first:last])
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
        for passage in _passages(document, options.given):
            if (size := size + len(passage.text)) > PASSAGE and passages:
                flush()
                size = len(passage.text)
            owners.append(owner)
            passages.append(passage)
    flush()
    if options.given:
        found = [
            _in_given_order(document, mentions) for document, mentions in zip(documents, found, strict=True)
        ]
    if options.leaves:
        found = [[mention for mention in mentions if mention.type in options.leaves] for mentions in found]
    return [
        Document(document.text, mentions, document.id)
        for document, mentions in zip(documents, found, strict=True)
    ]


def _in_given_order(document: Document, linked: Iterable[Mention]) -> list[Mention]:
    places = sorted(range(len(document.mentions)), key=lambda at: document.mentions[at][:2])
    return [mention for _, mention in sorted(zip(places, linked, strict=True))]
