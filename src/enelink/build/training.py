"""The last stage: the recogniser and the ranker."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from enelink.build import examples
from enelink.build.listed_names import CORPUS_LINKS
from enelink.build.ranker_choices import choices_on_workers
from enelink.build.titles import TitleIndex
from enelink.build.workspace import WorkerPool
from enelink.corpus.documents import Document, Mention
from enelink.kb.names import NO_ARTICLE
from enelink.kb.writing import ArrayWriter
from enelink.linking.answers import Passage
from enelink.linking.cleaned import as_read
from enelink.linking.linker import Linker
from enelink.linking.ranking.model import to_arrays
from enelink.linking.taught import teach
from enelink.text.arrays import Ints32
from enelink.training import ranker as ranker_training
from enelink.training import sentences
from enelink.training.ranker_examples import Link, LinkedPassage
from enelink.training.recogniser_adapting import adapt, untrained_weights


def _corpus_passages(
    corpus: Sequence[Document], index: TitleIndex, target: Ints32
) -> Iterator[LinkedPassage]:
    """The documents that have links. There, a mention without one is NIL."""
    for document in corpus:
        if any(mention.title for mention in document.mentions):
            mentions = sorted(document.mentions, key=lambda mention: mention[:2])
            rows = np.append(target, NO_ARTICLE)[index.rows_of([mention.title or "" for mention in mentions])]
            links = [
                Link(mention.start, mention.end, row, {row: CORPUS_LINKS} if row != NO_ARTICLE else {})
                for mention, row in zip(mentions, rows.tolist(), strict=True)
            ]
            yield LinkedPassage(document.text, links)


def _as_read(passage: LinkedPassage) -> tuple[str, dict[tuple[int, int], int]]:
    """A text as the linker will see it once cleaned, with the row of each span."""
    read, _ = as_read(Passage(passage.text, 0, [Mention(link.start, link.end, "") for link in passage.links]))
    return read.text, {span[:2]: link.row for span, link in zip(read.given, passage.links, strict=True)}


def train_linker(
    writer: ArrayWriter,
    language_code: str,
    articles: Sequence[examples.Article],
    corpus: Sequence[Document],
    index: TitleIndex,
    worker_pool: WorkerPool,
) -> dict[str, int]:
    """Store both models. Returns what they learned from."""
    arrays = writer.written()
    linker = Linker(arrays, language_code)
    linked = examples.link_sentences(articles, arrays, cased=not linker.language.has_data)
    labelled = [example for document in corpus for example in sentences.examples_of(document)]
    weights, learned = adapt(linker.with_layer(untrained_weights()), linked, labelled)
    if weights:
        writer.add("recogniser", weights._asdict())
    passages = examples.linked_passages(articles, arrays["pages.types"][:, 0])
    if corrected := list(_corpus_passages(corpus, index, arrays["pages.target"])):
        taught = teach(map(_as_read, corrected))
        writer.add("taught", taught._asdict())
    passages += corrected
    choose = partial(choices_on_workers, worker_pool, writer, language_code)
    adapted = ranker_training.adapt(Linker(writer.written(), language_code), passages, choose).weights
    if adapted:
        writer.add("ranker", to_arrays(adapted))
    return {
        "linked_sentences": learned,
        "adapted_rankers": int(adapted is not None),
        "corpus_documents": len(corpus),
        "ranked_links": sum(len(passage.links) for passage in passages),
    }
