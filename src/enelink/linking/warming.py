"""Loading or compiling the kernels of every way to link, so that no later text waits for them."""

from collections.abc import Callable
from contextlib import suppress

from enelink.corpus.documents import Document, Mention
from enelink.errors import EnelinkError
from enelink.linking.options import METHODS, Options

# It has a year, brackets, quotes and a common noun, and is long enough to have a topic.
_TEXT = "2020年5月、東京の田中さんは日本銀行（日銀）で100円を払い、弁護士と「ホゲ社」を訪ねた。" * 3
_SAMPLE = Document(_TEXT, [Mention(8, 10, "東京", "City")])


def warm(link_batch: Callable[[list[Document], Options], object]) -> None:
    """Link a sample by each method, raw and with given spans."""
    for method in METHODS:
        for given in (False, True):
            with suppress(EnelinkError):  # The starter refuses the methods that need counts of links.
                link_batch([_SAMPLE], Options(given, method, candidates=1))
