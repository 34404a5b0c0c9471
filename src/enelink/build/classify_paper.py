"""The stages of the paper's method: features of the seeds, a regression for each class, then every page."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from enelink.build.classify_input import Chunk, Rows, read_pages, without_cycle_collection
from enelink.build.classify_output import MODEL, Typed, gather_answers, write_answers
from enelink.build.columns import write_array, write_table
from enelink.build.workspace import Workspace, atomic
from enelink.classify import paper
from enelink.classify.category_graph import Paths, paths_to_root
from enelink.classify.linear import LinearModel, Vocabulary
from enelink.classify.paper_features import Resources, paper_features
from enelink.classify.seeds import SeedDictionary, Seeds
from enelink.ene.hierarchy import CLASS_INDEX, CLASSES
from enelink.text.language import language

# Twice the paper's training set, whose learning curve was already flat.
MAX_EXAMPLES = 100_000
_BLOCKS = np.array_split(np.arange(len(CLASSES)), 8)


def category_paths(workspace: Workspace, language_code: str) -> Paths:
    """The way from each of a wiki's categories to its root. Empty if the dump has no category pages."""
    parents: dict[str, list[str]] = {}
    for part in workspace.parts("categories"):
        table = pq.read_table(part)
        parents.update(zip(table["title"].to_pylist(), table["categories"].to_pylist(), strict=True))
    return paths_to_root(parents, language(language_code).root_category)


def lexicon_of(dictionary: SeedDictionary) -> dict[str, str]:
    return {label.name: label.types[0] for label in dictionary.labels if len(label.types) == 1}


@lru_cache(maxsize=1)
def _resources(workspace: Path, folder: Path, language_code: str) -> Resources:
    """Read once in each worker."""
    lexicon = dict(zip(*pq.read_table(folder / "lexicon.parquet").to_pydict().values(), strict=True))
    return Resources(language_code, lexicon, category_paths(Workspace(workspace), language_code))


def _features(
    chunk: Chunk, folder: Path, language_code: str, wanted: Rows | None = None
) -> tuple[Rows, pa.Table]:
    with without_cycle_collection():
        pages = read_pages(chunk, wanted)
        features = paper_features(list(pages.values()), _resources(chunk.folder, folder, language_code))
    return np.array(list(pages), np.int64), features


def _describe_seeds(
    path: Path, chunk: Chunk, folder: Path, language_code: str, without: Sequence[str]
) -> None:
    labels = np.load(folder / "labels.npy", mmap_mode="r")
    wanted = np.load(folder / "sample.npy")
    rows, features = _features(chunk, folder, language_code, wanted)
    examples = features.drop_columns(list(without)).append_column("label", pa.array(labels[rows]))
    write_table(path, examples.filter(pa.array(np.isin(rows, wanted))))


def _examples(folder: Path) -> tuple[pa.Table, Vocabulary]:
    examples = pa.concat_tables(pq.ParquetFile(path).read() for path in Workspace(folder).parts("examples"))
    return examples, Vocabulary.of(examples.drop_columns("label"))


def _fit(path: Path, folder: Path, classes: list[int]) -> None:
    examples, vocabulary = _examples(folder)
    encoded = vocabulary.encode(examples, balanced=False)
    write_array(path, paper.fit_classes(encoded, examples["label"].to_numpy(), classes))


def _predict(path: Path, chunk: Chunk, folder: Path, language_code: str, origin: int) -> None:
    rows, features = _features(chunk, folder, language_code)
    model = LinearModel.load(folder / "model.arrow")
    encoded = model.vocabulary.encode(features, balanced=False)
    probabilities = paper.probabilities(model, encoded)
    labels = np.load(folder / "labels.npy", mmap_mode="r")[rows]
    seeded = labels >= 0
    probabilities[seeded] = np.eye(len(CLASSES))[labels[seeded]]
    contributions = model.contributions(encoded, probabilities.argmax(axis=1))
    write_answers(path, rows, probabilities, contributions, np.where(seeded, origin, MODEL))


def write_seeds(folder: Path, size: int, dictionary: SeedDictionary, seeds: Seeds) -> None:
    """Write what the tasks read: the lexicon, each row's seed or -1, and the rows to train on."""
    lexicon = lexicon_of(dictionary)
    write_table(folder / "lexicon.parquet", pa.table({"name": list(lexicon), "type": list(lexicon.values())}))
    labels = np.full(size, -1, np.int16)
    labels[list(seeds.types)] = [CLASS_INDEX[types[0]] for types in seeds.types.values()]
    write_array(folder / "labels.npy", labels)
    write_array(folder / "sample.npy", np.random.default_rng(0).permutation(list(seeds.types))[:MAX_EXAMPLES])


def run(
    workspace: Workspace,
    chunks: list[Chunk],
    folder: Path,
    language_code: str,
    without: Sequence[str],
    origin: int,
) -> Typed:
    """Train on the seeds that `write_seeds` left in `folder`, from `origin`, and type every page."""
    _resources.cache_clear()
    tasks = [(chunk.file(folder / "examples"), chunk, folder, language_code, without) for chunk in chunks]
    workspace.run("Describing the seeds", _describe_seeds, tasks)
    blocks = [(folder / "weights" / f"{block[0]:03}.npy", folder, block.tolist()) for block in _BLOCKS]
    workspace.run("Training the classifier", _fit, blocks)
    vocabulary = _examples(folder)[1]
    if not (folder / "model.arrow").exists():
        with atomic(folder / "model.arrow") as temporary:
            LinearModel(vocabulary, np.hstack([np.load(block[0]) for block in blocks])).save(temporary)
    answers = [
        (chunk.file(folder / "answers", ".npz"), chunk, folder, language_code, origin) for chunk in chunks
    ]
    workspace.run("Typing the pages", _predict, answers)
    _resources.cache_clear()
    return gather_answers([task[0] for task in answers], chunks[-1].end, vocabulary.names())
