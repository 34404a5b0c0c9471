"""Reading knowledge bases of earlier formats. Each step works in memory, and no stored file is changed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
Manifest = dict[str, Any]

# Format 1 stored the ranker's weights by position, in this order.
_RANKER_FEATURES_1 = """
title redirect bare alias opening listed reading loose stem last first ends team head tail edition respelt
shortened same_last same_first starts_with ends_with antecedent nearest abbreviates dated of_topic nil
nil_link_share nil_links nil_person nil_antecedent nil_abbreviates nil_titled nil_named nil_known
nil_in_raw_text nil_length nil_many_weak_candidates prior link_share links linked variant_links inlinks
inlinks_if_short in_gazetteer written_as_title short_beside_named short partial mention_in_title
title_in_mention all_mention_in_title all_title_in_mention likeness mention_left_over both_left_over
same_ending same_beginning kanji_ending_lost length unlike_title written_as_whole_title beside_title
in_gazetteer_if_short links_go_elsewhere group_fit group_fit_if_short type_confidence person place
common_noun concept ignored hint_fits hint_conflicts hint_prefers_rival outcued cued team_in_report
passage_terms sentence_terms title_in_passage title_in_sentence title_not_in_passage whole_title_in_passage
title_uses links_to_entities linked_from_entities named_elsewhere country_in_passage beside_common_noun
too_specific specific_in_country year_absent year_in_passage year_nearest year_in_sentence person_follows
unnamed_follows address_ends_with person_by_part same_first_and_last
"""
# It also did not record the tables that it was built with, which were these.
_TABLES_1 = {
    "classes": 1760646354,
    "linking/groups.tsv": 653922706,
    "ja/linking/roles.tsv": 2169131710,
    "ja/linking/spellings.tsv": 446574712,
    "ja/linking/cues.tsv": 4179398767,
}
_RENAMED_IN_2 = {"context.homes": "context.country_row", "context.famous": "context.in_gazetteer"}


def _from_1(manifest: Manifest, arrays: Arrays) -> tuple[Manifest, Arrays]:
    arrays = {_RENAMED_IN_2.get(name, name): array for name, array in arrays.items()}
    arrays["ranker.features"] = np.frombuffer(_RANKER_FEATURES_1.encode(), np.uint8)
    # Its recogniser was a whole model. Japanese now has the network, so that model stays only if a user's
    # corpus taught it, and then has the larger say.
    if manifest["language"] == "ja" and not manifest["counts"]["corpus_documents"]:
        del arrays["recogniser.spans"], arrays["recogniser.leaves"]
    else:
        arrays["recogniser.calibration"] = np.array([0.7, 0, 0.7], np.float32)
        arrays["recogniser.network_share"] = np.array([0.4], np.float32)
    return manifest | {"tables": _TABLES_1}, arrays


# The step from each version to the next.
_STEPS: dict[int, Callable[[Manifest, Arrays], tuple[Manifest, Arrays]]] = {1: _from_1}


def migrate(manifest: Manifest, arrays: Arrays) -> tuple[Manifest, Arrays]:
    """A knowledge base as the current format has it. `format_version` stays the one on the disk."""
    version = manifest["format_version"]
    while version in _STEPS:
        manifest, arrays = _STEPS[version](manifest, arrays)
        version += 1
    return manifest, arrays
