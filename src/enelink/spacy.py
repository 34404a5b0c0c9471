"""The spaCy component: `nlp.add_pipe("enelink")`.

spaCy imports this module through its entry point whenever it makes a pipeline, so the import stays light.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import add, itemgetter
from typing import Any

import numpy
from spacy.attrs import IDX, LENGTH, ORTH, SENT_START, SPACY
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

import enelink
from enelink.corpus.documents import Candidate, Document, Mention
from enelink.linking.options import Options, branches, default_date

NIL = "NIL"  # As spaCy's own entity linker writes it.
_NAME = "enelink"
_NO_SENTENCE_START = 2**64 - 1  # SENT_START's -1, as spaCy's unsigned arrays hold it.


class Component:
    """Links the entities that a `Doc` has, or finds them first if nothing has looked for any."""

    def __init__(
        self,
        kb: str | None,
        entities: str | list[str] | None,
        encoding: str,
        given: bool | None,
        options: Options,
    ) -> None:
        self._settings = kb, entities, encoding, given, options
        self._kb = enelink.load(kb, entities=entities, encoding=encoding)
        self._given = given
        self._options = options

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process maps the knowledge base for itself.
        return Component, self._settings

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        """Link a batch at a time, which is quicker than one by one and gives the same."""
        for batch in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            self._annotate(batch)
            yield from batch

    def _annotate(self, docs: Iterable[Doc]) -> None:
        raw: list[Doc] = []
        recognised: list[Doc] = []
        for doc in docs:
            given = doc.has_annotation("ENT_IOB") if self._given is None else self._given
            (recognised if given else raw).append(doc)
        if raw:
            for doc, linked in zip(raw, self._kb.link_batch(map(_as_raw, raw), self._options), strict=True):
                _set_entities(doc, linked.mentions)
        if recognised:
            options = replace(self._options, given=True)
            for doc, linked in zip(
                recognised, self._kb.link_batch(map(_as_given, recognised), options), strict=True
            ):
                _set_links(doc, linked.mentions)


@Language.factory(
    _NAME,
    default_config={
        "kb": None,
        "entities": None,
        "encoding": "utf-8",
        "given": None,
        "method": "default",
        "candidates": 0,
        "types": None,
        "min_confidence": 0.0,
        "date": None,
    },
    assigns=["doc.ents", "token.ent_iob", "token.ent_type", "token.ent_kb_id"],
    retokenizes=True,
)
def make_component(
    nlp: Language,
    name: str,
    kb: str | None,
    entities: str | list[str] | None,
    encoding: str,
    given: bool | None,
    method: str,
    candidates: int,
    types: str | list[str] | None,
    min_confidence: float,
    date: str | None,
) -> Component:
    """The settings of `enelink.load` and `KnowledgeBase.link`. `given=None` decides for each `Doc`."""
    options = Options(False, method, candidates, branches(types), min_confidence, default_date(date))
    return Component(kb, entities, encoding, given, options)


def _text(doc: Doc) -> str:
    """`doc.text`, without the cost of making an object for each token."""
    words, spaces = doc.to_array([ORTH, SPACY]).T.tolist()
    text: Iterable[Any] = map(doc.vocab.strings.__getitem__, words)
    return "".join(map(add, text, map(("", " ").__getitem__, spaces)) if any(spaces) else text)


def _as_raw(doc: Doc) -> Document:
    date = doc._.enelink_date
    return Document(_text(doc), extra={} if date is None else {"date": date})


def _as_given(doc: Doc) -> Document:
    spans = [Mention(ent.start_char, ent.end_char, "", ent.label_) for ent in doc.ents]
    return replace(_as_raw(doc), mentions=spans)


def _kb_id(mention: Mention) -> str:
    return mention.id or mention.title or NIL


def _keep(doc: Doc, mentions: Sequence[Mention]) -> None:
    # Plain tuples, since `user_data` goes through msgpack to disk and to other processes.
    doc.user_data[_NAME] = list(map(tuple, mentions))


def _set_links(doc: Doc, mentions: Sequence[Mention]) -> None:
    """Give the entities that are there their articles. Their spans and labels stay."""
    links = {mention.start: _kb_id(mention) for mention in mentions}
    for entity in doc.ents:
        if link := links.get(entity.start_char):
            for token in entity:
                token.ent_kb_id_ = link
    _keep(doc, mentions)


def _token_offsets(doc: Doc) -> tuple[list[int], list[int]]:
    starts, lengths = doc.to_array([IDX, LENGTH]).T.tolist()
    return starts, list(map(add, starts, lengths))


def _set_entities(doc: Doc, mentions: Sequence[Mention]) -> None:
    """Make mentions the entities, splitting any token that one starts or ends in."""
    starts, ends = _token_offsets(doc)
    cuts: dict[int, set[int]] = {}
    for mention in mentions:
        for offset in mention[:2]:
            token = bisect_left(starts, offset) - 1
            if token >= 0 and offset < ends[token]:
                cuts.setdefault(token, set()).add(offset - starts[token])
    if cuts:
        _split(doc, cuts)
        starts, ends = _token_offsets(doc)
    doc.set_ents(
        [
            Span(doc, bisect_right(ends, m.start), bisect_left(starts, m.end), m.type or "", kb_id=_kb_id(m))
            for m in mentions
        ]
    )
    _keep(doc, mentions)


def _split(doc: Doc, cuts: dict[int, set[int]]) -> None:
    """Split tokens, by their position, at offsets into them. The last piece takes over a token's head."""
    parsed = doc.has_annotation("DEP")
    sentence_starts = dict(doc.to_array([IDX, SENT_START]).tolist())
    with doc.retokenize() as retokenizer:
        for position in sorted(cuts, reverse=True):
            token, offsets = doc[position], sorted(cuts[position])
            pieces = [token.text[start:end] for start, end in pairwise([0, *offsets, len(token)])]
            heads: list[Any] = [(token, len(offsets) if parsed else piece) for piece in range(len(pieces))]
            if token.head != token:
                heads[-1] = token.head
            retokenizer.split(token, pieces, heads)
            # The Japanese tokenizer keeps a list with an item for each token.
            if sub_tokens := doc.user_data.get("sub_tokens"):
                sub_tokens[position : position + 1] = [None] * len(pieces)
    if not parsed:
        # Splitting works sentences out from the parse, and without one it marks the whole text as a sentence.
        of_piece = 0 if 0 in sentence_starts.values() else _NO_SENTENCE_START
        restored = [sentence_starts.get(start, of_piece) for start in doc.to_array(IDX).tolist()]
        column: Any = numpy.array(restored, numpy.uint64)
        doc.from_array([SENT_START], column)


def _restored(fields: Sequence[Any]) -> Mention:
    mention = Mention(*fields)
    if mention.candidates is None:
        return mention
    return mention._replace(candidates=tuple(Candidate(*candidate) for candidate in mention.candidates))


def _document(doc: Doc) -> Document:
    return Document(doc.text, [_restored(fields) for fields in doc.user_data.get(_NAME, ())])


def _mention(span: Span) -> Mention | None:
    kept = span.doc.user_data.get(_NAME, ())
    at = bisect_left(kept, span.start_char, key=itemgetter(0))
    return (
        _restored(kept[at])
        if at < len(kept) and (*kept[at][:2],) == (span.start_char, span.end_char)
        else None
    )


Doc.set_extension(_NAME, getter=_document, force=True)
Doc.set_extension(f"{_NAME}_date", default=None, force=True)
Span.set_extension(_NAME, getter=_mention, force=True)
