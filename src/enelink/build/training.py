"""The last stage: the recogniser and the ranker."""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from enelink.build import examples
from enelink.build.titles import TitleIndex
from enelink.classify import gazetteer
from enelink.corpus.documents import Document
from enelink.ene.hierarchy import CLASS_INDEX
from enelink.kb.names import NO_ARTICLE
from enelink.kb.writing import ArrayWriter
from enelink.linking.candidates.variants import bare
from enelink.linking.groups import COMMON, GROUP_OF
from enelink.linking.linker import Linker
from enelink.linking.ranking.model import to_arrays
from enelink.text.codes import Array
from enelink.text.language import Language
from enelink.training import ranker as ranker_training
from enelink.training import recogniser as recogniser_training
from enelink.training import sentences
from enelink.training.ranker import Link, LinkedPassage
from enelink.training.recogniser import Example, Weights

_EPOCHS_FROM_NOTHING, _EPOCHS_ADAPTING, _CORPUS_EPOCHS = 12, 2, 20
_SHIPPED_BESIDE_CORPUS = 0.1  # The share of the shipped sentences in an epoch with a user's corpus.


def _epochs(
    analyser: Language, linked: list[Example], corpus: list[Example], adapting: bool
) -> Iterator[list[Example]]:
    """The examples of each pass. The user's come last, so that their conventions win."""
    shipped = sentences.shipped_sentences() if analyser.has_data else []
    entries = gazetteer.shipped() if analyser.has_data else []
    swapper = sentences.NameSwapper(shipped, entries)
    everyday = [bare(entry.title) for entry in entries if GROUP_OF[CLASS_INDEX[entry.type]] >= COMMON]
    for _ in range(_EPOCHS_ADAPTING if adapting else _EPOCHS_FROM_NOTHING):
        swapped = [swapper.swap(example) for example in shipped * (1 if adapting else 2)]
        yield shipped + swapped + [swapper.query(everyday) for _ in range(len(shipped) // 2)] + linked
    if linked:  # Editors leave most names unlinked, so a last pass without their links restores recall.
        yield shipped + [swapper.swap(example) for example in shipped]
    swapper, sampler = sentences.NameSwapper(corpus, entries), random.Random(0)
    for _ in range(_CORPUS_EPOCHS if corpus else 0):
        some = sampler.sample(shipped, int(_SHIPPED_BESIDE_CORPUS * len(shipped)))
        yield corpus + [swapper.swap(example) for example in corpus] + some
    yield corpus


def _corpus_passages(corpus: Sequence[Document], index: TitleIndex, target: Array) -> Iterator[LinkedPassage]:
    """The documents that have links. There, a mention without one is NIL."""
    for document in corpus:
        if any(mention.title for mention in document.mentions):
            mentions = sorted(document.mentions, key=lambda mention: mention[:2])
            rows = np.append(target, NO_ARTICLE)[index.rows_of([mention.title or "" for mention in mentions])]
            yield LinkedPassage(
                document.text, [Link(*m[:2], row, {}) for m, row in zip(mentions, rows, strict=True)]
            )


def train_linker(
    writer: ArrayWriter,
    language_code: str,
    articles: Sequence[examples.Article],
    corpus: Sequence[Document],
    index: TitleIndex,
    start: Weights | None,
) -> dict[str, int]:
    """Store both models, going on from the recogniser `start` if given. Returns what they learned from."""
    arrays = writer.written()
    linker = Linker(arrays, language_code)
    linked = examples.link_sentences(articles, arrays)
    labelled = [example for document in corpus for example in sentences.examples_of(document)]
    epochs = _epochs(linker.language, linked, labelled, adapting=start is not None)
    weights = recogniser_training.train(epochs, linker.language, linker.lexicon, linker.folding, start)
    writer.add("recogniser", weights._asdict())
    passages = examples.linked_passages(articles, arrays["pages.types"][:, 0])
    passages += _corpus_passages(corpus, index, arrays["pages.target"])
    writer.add("ranker", to_arrays(ranker_training.train(Linker(writer.written(), language_code), passages)))
    return {
        "linked_sentences": len(linked),
        "corpus_documents": len(corpus),
        "ranked_links": sum(len(passage.links) for passage in passages),
    }
