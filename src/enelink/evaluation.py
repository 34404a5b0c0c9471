"""Scoring a knowledge base against gold types and gold mentions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from enelink.api import KnowledgeBase
from enelink.classify.labels import Label
from enelink.classify.threshold import DEFAULT_THRESHOLD
from enelink.corpus import files, jsonl, reading, scores
from enelink.corpus.documents import Document, Mention
from enelink.corpus.scores import Report, share
from enelink.ene.hierarchy import at_level
from enelink.errors import EnelinkError
from enelink.linking.options import ALL_CANDIDATES

_DEEPEST = 9


def lists_titles(path: Path, encoding: str) -> bool:
    """Whether a gold file holds typed titles, and not documents."""
    format_ = "brat" if path.is_dir() else reading.suffix_format(path)
    if format_ not in (None, "text", "jsonl"):
        return format_ in ("csv", "tsv", "xlsx", "markdown", "html")
    first = next((line for _, line in files.read_lines(path, encoding) if line.strip()), "")
    if not jsonl.opens_a_record(first):
        return "\t" in first and "<" not in first
    _, record = next(jsonl.read_objects(path, files.read_lines(path, encoding)), (0, {}))
    return "mentions" not in record and ("text" not in record or "type" in record)


def _type_summary(answers: Sequence[tuple[float, bool]], threshold: float) -> Report:
    kept = [right for confidence, right in answers if confidence >= threshold]
    return {
        "titles": len(answers),
        "accuracy": share(sum(right for _, right in answers), len(answers)),
        "accuracy_at_threshold": share(sum(kept), len(kept)),
        "coverage_at_threshold": share(len(kept), len(answers)),
        "calibration_error": scores.calibration_error(answers),
    }


def evaluate_types(
    kb: KnowledgeBase,
    labels: Iterable[Label],
    *,
    level: int | None = None,
    threshold: float = DEFAULT_THRESHOLD,
) -> Report:
    """Score the labelled titles that the knowledge base has. Any of a title's labels is right."""
    gold: dict[str, list[Label]] = defaultdict(list)
    for label in labels:
        if label.types:
            gold[label.name].append(label)
    groups: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    wanted, predicted, right = Counter[str](), Counter[str](), Counter[str]()
    seeds = 0
    for name, own in gold.items():
        if entity := kb.entity(name):
            answer = at_level(entity.type, level or _DEEPEST)
            allowed = [
                at_level(leaf, level or _DEEPEST) for label in own for leaf in (*label.types, *label.also)
            ]
            wanted[answer if answer in allowed else allowed[0]] += 1
            predicted[answer] += 1
            right[answer] += answer in allowed
            seeds += entity.source == "seed"
            groups[own[0].group or ""].append((entity.confidence, answer in allowed))
    if not groups:
        raise EnelinkError("none of the labelled titles is in the knowledge base")
    return _type_summary([answer for group in groups.values() for answer in group], threshold) | {
        "threshold": threshold,
        "titles_that_were_seeds": seeds,
        "titles_not_in_knowledge_base": len(gold) - wanted.total(),
        "by_sample": {name: _type_summary(group, threshold) for name, group in groups.items() if name},
        "by_type": {
            t: scores.f_measure(right[t], predicted[t], wanted[t])
            for t, _ in (wanted + predicted).most_common()
        },
    }


def _after_redirects(kb: KnowledgeBase, mention: Mention) -> Mention:
    """A gold mention with the title that the knowledge base would give for its article."""
    entity = kb.entity(mention.title) if mention.title else kb.entity_by_id(mention.page_id or 0)
    return mention._replace(title=entity.redirect_to or entity.title) if entity else mention


def evaluate_links(
    kb: KnowledgeBase,
    gold: Iterable[Document],
    *,
    method: str = "default",
    against: str | None = None,
    level: int | None = None,
    proper_only: bool = False,
) -> Report:
    """Score a method on raw text and, if the gold data has links, on its given spans.

    `against` names a second method: the report then lists what `method` repairs and breaks.
    """
    documents = [Document(d.text, [_after_redirects(kb, m) for m in d.mentions], d.id) for d in gold]
    if not any(document.mentions for document in documents):
        raise EnelinkError("the gold data has no mentions")
    report: Report = {"method": method, "documents": len(documents)}
    if any(mention.title for document in documents for mention in document.mentions):
        required = [
            Document(d.text, [m for m in d.mentions if m.type != scores.OPTIONAL], d.id) for d in documents
        ]
        linked = list(kb.link_many(required, given=True, method=method, candidates=ALL_CANDIDATES))
        report["given_spans"] = scores.given_scores(required, linked, level)
        if against:
            before = list(kb.link_many(required, given=True, method=against))
            accuracy = scores.given_scores(required, before)["accuracy"]
            report["against"] = {"method": against, "accuracy": accuracy} | scores.changes(
                required, before, linked, level
            )
    elif against:
        raise EnelinkError("two methods are compared by their links, and the gold data has none")
    found = list(kb.link_many(documents, method=method))
    return report | {"end_to_end": scores.end_to_end_scores(documents, found, level, proper_only)}
