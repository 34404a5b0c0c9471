"""The knowledge base as users call it."""

import datetime
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from enelink.classify.threshold import DEFAULT_THRESHOLD
from enelink.corpus.documents import Document, as_document
from enelink.ene.hierarchy import CLASSES, LEAVES
from enelink.errors import EnelinkError
from enelink.kb import locations
from enelink.kb.catalogue import Catalogue
from enelink.kb.entities import Entity
from enelink.kb.store import Stored, open_stored
from enelink.linking.options import LINK_PRIORS, Options, branches, default_date
from enelink.linking.own.index import OwnEntity, OwnIndex

if TYPE_CHECKING:
    import pyarrow as pa

    from enelink.linking.methods import Methods

Types = str | Iterable[str] | None


class KnowledgeBase:
    """Types names and links texts. One object may be used from many threads."""

    def __init__(self, stored: Stored, own: OwnIndex | None = None, recogniser: str | None = None) -> None:
        self.stored = stored
        self.own_entities = own or OwnIndex()
        self.recogniser = recogniser
        self._catalogue = Catalogue(stored.arrays, stored.manifest["article_url"])

    @property
    def info(self) -> dict[str, Any]:
        """What the knowledge base holds, and what it was built from."""
        facts = {
            name: value for name, value in self.stored.manifest.items() if name not in ("arrays", "checksum")
        }
        return {"path": str(self.stored.folder)} | facts

    @cached_property
    def _methods(self) -> "Methods":
        from enelink.linking.linker import Linker
        from enelink.linking.methods import Methods

        linker = Linker(self.stored.arrays, self.stored.manifest["language"])
        if self.recogniser:
            from enelink.linking.mentions.transformer import TokenClassifier, TransformerRecogniser

            linker.recogniser = TransformerRecogniser(TokenClassifier(self.recogniser), linker.recogniser)
        return Methods(linker, self._catalogue, self.own_entities)

    def _as_entity(self, own: OwnEntity) -> Entity:
        if own.article and (row := self._catalogue.row_of(own.article)) is not None:
            return self._catalogue.entity(row)._replace(type=own.type, confidence=1.0, id=own.id)
        title = own.article or own.name
        return Entity(title, own.type, 1.0, None, None, None, "seed", None, "", None, False, id=own.id)

    def type_of(self, name: str) -> list[Entity]:
        """The articles that a name may mean, each with its type and that type's confidence.

        The page with exactly this title comes first, then the others from the likeliest. An unknown
        name gives an empty list.
        """
        entities = [self._catalogue.entity(row) for row in self._catalogue.meanings(name)]
        own = [self._as_entity(entity) for entity in self.own_entities.named(name)]
        return own + [entity for entity in entities if all(entity.url != it.url or not it.url for it in own)]

    def explain(self, title: str) -> list[tuple[str, float]]:
        """The features that spoke most for a title's type, with their weights. The starter has none."""
        from enelink.classify.explain import explain

        row, extra = self._catalogue.row_of(title), self.stored.group("classifier")
        return explain(extra, row) if extra and row is not None else []

    def entity(self, title: str) -> Entity | None:
        """The article or redirect with a title, or else one of your own entities by a name or alias."""
        if (row := self._catalogue.row_of(title)) is not None:
            return self._catalogue.entity(row)
        own = self.own_entities.named(title)
        return self._as_entity(own[0]) if own else None

    def entity_by_id(self, page_id: int) -> Entity | None:
        """The article or redirect with a page id."""
        row = self._catalogue.row_of_id(page_id) if page_id else None
        return None if row is None else self._catalogue.entity(row)

    def search(self, query: str, limit: int = 10) -> list[Entity]:
        """Your own entities and then articles, by a name, an alias or the beginning of a title."""
        own = [self._as_entity(entity) for entity in self.own_entities.search(query, limit)]
        return own + [self._catalogue.entity(row) for row in self._catalogue.search(query, limit - len(own))]

    def aliases(self) -> Iterator[tuple[str, str]]:
        """Pairs of an alias or a well-attested anchor, and the title of the article that it mostly means."""
        from enelink.classify import gazetteer
        from enelink.kb.aliases import aliases

        listed = ((alias, entry.title) for entry in gazetteer.shipped() for alias in entry.aliases)
        return aliases(self.stored, self._catalogue, listed)

    def dictionary(
        self, *, threshold: float = DEFAULT_THRESHOLD, all_classes: bool = False, types: Types = None
    ) -> Iterator["pa.RecordBatch"]:
        """The titles typed with at least a confidence. `all_classes` adds `Concept` and `Ignored`."""
        from enelink.kb.dictionary import batches

        if not 0 <= threshold <= 1:
            raise EnelinkError(f"the threshold is a confidence from 0 to 1, not {threshold}")
        return batches(self.stored, threshold, branches(types) or (CLASSES if all_classes else LEAVES))

    def link(
        self,
        text: str | Document,
        *,
        given: bool = False,
        method: str = "default",
        candidates: int = 0,
        types: Types = None,
        min_confidence: float = 0.0,
        date: datetime.date | str | None = None,
    ) -> Document:
        """Find, type and link the mentions of a text.

        `given` keeps a document's own spans, and takes their types as hints. `method` may be
        `dictionary`, `anchor-prior` or `typed-prior`. `candidates` adds so many of each mention's
        likeliest articles, and `types` keeps only the mentions under some nodes of the hierarchy.
        `min_confidence` drops the mentions below it. 明日 counts from a document's own date, else `date`.
        """
        return self.link_batch(
            [text], Options(given, method, candidates, branches(types), min_confidence, default_date(date))
        )[0]

    def _check(self, options: Options) -> None:
        if options.method in LINK_PRIORS and not len(self.stored.arrays["anchors.keys"]):
            raise EnelinkError(
                f"the method {options.method} goes by the counts of Wikipedia's links, and this knowledge "
                "base has none, so every answer would be NIL; use `dictionary`, or run `enelink build`"
            )

    def link_batch(self, texts: Iterable[str | Document], options: Options) -> list[Document]:
        """Link texts that fit in memory together, in this thread."""
        from enelink.linking.documents import link_documents

        self._check(options)
        documents = [as_document(text) for text in texts]
        return link_documents(self._methods, documents, options)

    def link_many(
        self,
        texts: Iterable[str | Document],
        *,
        workers: int = 1,
        scheduler: str | None = None,
        given: bool = False,
        method: str = "default",
        candidates: int = 0,
        types: Types = None,
        min_confidence: float = 0.0,
        date: datetime.date | str | None = None,
    ) -> Iterator[Document]:
        """`link` for a stream of texts, in order and in constant memory.

        The work goes to so many `workers` (processes), or to the Dask cluster at `scheduler`.
        """
        from enelink.streaming import link_stream

        if isinstance(texts, str):
            raise TypeError("link_many takes several texts; link takes one")
        options = Options(given, method, candidates, branches(types), min_confidence, default_date(date))
        return (
            document
            for batch in link_stream(self, texts, options, list, workers, scheduler)
            for document in batch
        )

    def match(
        self,
        rows: Iterable[str | Mapping[str, Any] | None],
        column: str | None = None,
        *,
        types: Types = None,
        min_confidence: float = 0.0,
        workers: int = 1,
    ) -> Iterator[dict[str, Any]]:
        """A stream of names, or of rows with a name under `column`, with `enelink_title` and so on added.

        `types` says what the names are, and a row's other cells are its context. Below `min_confidence`,
        the added fields are None.
        """
        from enelink.matching import match_rows

        return match_rows(self, rows, column, branches(types), min_confidence, workers)


@cache
def _announce_starter(titles: int) -> None:
    print(
        f"enelink: using the starter knowledge base ({titles:,} well-known titles); "
        "run `enelink build` for the whole of Wikipedia",
        file=sys.stderr,
    )


def load(
    path: str | os.PathLike[str] | None = None,
    *,
    entities: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None = None,
    encoding: str = "utf-8",
    recogniser: str | os.PathLike[str] | None = None,
) -> KnowledgeBase:
    """Open a knowledge base: `path`, else `$ENELINK_KB`, else the last one built, else the starter.

    `entities` is a table, or several, of your own entities and corrections, in `encoding`.
    `recogniser` is a Hugging Face token classifier, by its name or its folder, that finds the names instead.
    """
    stored, own = open_stored(locations.choose(path)), None
    if entities:
        from enelink.linking.own.reading import read_own_entities

        paths = [entities] if isinstance(entities, str | os.PathLike) else entities
        catalogue = Catalogue(stored.arrays, stored.manifest["article_url"])
        own = read_own_entities([Path(it) for it in paths], catalogue, encoding)
    if stored.manifest["starter"]:
        _announce_starter(stored.manifest["counts"]["articles"])
    return KnowledgeBase(stored, own, os.fspath(recogniser) if recogniser else None)
