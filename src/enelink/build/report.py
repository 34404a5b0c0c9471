"""How well a new knowledge base links the articles that its build held out."""

from collections.abc import Iterator
from typing import Any

import pyarrow.parquet as pq

from enelink.build.workspace import Workspace
from enelink.corpus.documents import Document, Mention
from enelink.kb.catalogue import Catalogue
from enelink.kb.store import Arrays
from enelink.linking.documents import link_documents
from enelink.linking.groups import UNLINKED
from enelink.linking.linker import Linker
from enelink.linking.methods import Methods
from enelink.linking.options import Options
from enelink.linking.own.index import OwnIndex

_CHARACTERS_AN_ARTICLE = 5000  # So that a few long articles do not decide the figure.
_MIN_LINKS = 30
_METHODS = ("default", "dictionary")


def _held_out_articles(workspace: Workspace, catalogue: Catalogue) -> Iterator[Document]:
    """Each with its first link to each article that is of a type that gets linked."""
    pages = catalogue.pages
    for part in workspace.parts("held_out"):
        for page in pq.read_table(part).to_pylist():
            text = page["text"][:_CHARACTERS_AN_ARTICLE]
            mentions: dict[str, Mention] = {}
            for link in page["links"]:
                row = catalogue.row_of(link["target"])
                if row is None or not 0 <= link["start"] < link["end"] <= len(text):
                    continue
                article = pages["target"].item(row)
                if not (pages["disambiguation"][article] or UNLINKED[pages["types"][article, 0]]):
                    title = catalogue.titles[article]
                    mentions.setdefault(
                        title, Mention(link["start"], link["end"], link["anchor"], title=title)
                    )
            if mentions:
                yield Document(text, list(mentions.values()))


def link_scores(workspace: Workspace, arrays: Arrays, language_code: str) -> dict[str, Any]:
    """Each method's accuracy on the links of the articles kept out of the counts and of training."""
    catalogue = Catalogue(arrays, None)
    articles = list(_held_out_articles(workspace, catalogue))
    gold = [mention for article in articles for mention in article.mentions]
    piped = [at for at, mention in enumerate(gold) if mention.text != mention.title]
    scores: dict[str, Any] = {"articles": len(articles), "links": len(gold), "other_text_links": len(piped)}
    if len(gold) < _MIN_LINKS:
        return scores
    methods = Methods(Linker(arrays, language_code), catalogue, OwnIndex([]))
    spans = [Document(it.text, [mention._replace(title=None) for mention in it.mentions]) for it in articles]
    for method in _METHODS:
        linked = link_documents(methods, spans, Options(given=True, method=method))
        found = (mention for article in linked for mention in article.mentions)
        right = [got.title == want.title for got, want in zip(found, gold, strict=True)]
        scores[method] = {
            "accuracy": round(sum(right) / len(right), 4),
            "other_text_accuracy": round(sum(right[at] for at in piped) / len(piped), 4) if piped else None,
        }
    return scores
