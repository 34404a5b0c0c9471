"""Passages as the methods read them (see `text/cleaning.py`), and their mentions back in the original."""

from enelink.corpus.documents import Mention
from enelink.linking.answers import Passage
from enelink.text.cleaning import Cleaned, clean


def as_read(passage: Passage) -> tuple[Passage, Cleaned | None]:
    """The passage to link, and what leads back from it. With None, it is the same passage."""
    cleaned = clean(passage.text)
    if cleaned.text == passage.text:
        return passage, None
    spans = [cleaned.cleaned_span(m.start - passage.offset, m.end - passage.offset) for m in passage.given]
    if any(start >= end for start, end in spans):  # The user means the markup itself.
        return passage, None
    given = [m._replace(start=start, end=end) for m, (start, end) in zip(passage.given, spans, strict=True)]
    return passage._replace(text=cleaned.text, offset=0, given=given), cleaned


def as_written(passage: Passage, cleaned: Cleaned, mentions: list[Mention]) -> list[Mention]:
    """The mentions of a cleaned passage, with the offsets and text that they have in the original."""
    shift, text = passage.offset, passage.text
    spans = [(m.start - shift, m.end - shift) for m in passage.given] or [
        cleaned.original_span(m.start, m.end) for m in mentions
    ]
    return [
        Mention(start + shift, end + shift, text[start:end], *mention[3:])
        for mention, (start, end) in zip(mentions, spans, strict=True)
    ]
