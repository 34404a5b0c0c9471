"""Whether a candidate lies in the places that the text names."""

from enum import auto

import numpy as np

from enelink.kb.names import NO_ARTICLE, Names
from enelink.linking.articles import Articles
from enelink.linking.candidates.places import COUNTRY, LEVELS, PROVINCE, TITLE_ROOM, fill_containers
from enelink.linking.candidates.sources import ROW, Mentions
from enelink.linking.groups import CORPORATION, FACILITY, GROUP_OF
from enelink.text.arrays import Columns, Floats, Ints
from enelink.text.kernels import kernel


class F(Columns):
    """The address is the place in or just before the mention. Other mentions name the nearby areas."""

    has_address = auto()
    foreign_address = auto()
    inside_address = auto()
    outside_address = auto()
    in_country_of_address = auto()
    outside_country_of_address = auto()
    is_address = auto()  # The candidate is that place itself, or one around it.
    near_area = auto()  # It shares a province or a smaller area with a nearby one.
    far_from_areas = auto()
    country_nearby = auto()
    other_country_nearby = auto()
    only_foreign_nearby = auto()  # Its sentence names foreign places, and the home country nowhere.
    at_home = auto()


_BEFORE, _AFTER = 6, 3  # Mentions.


@kernel()
def _compare(own: Ints, other: Ints, row: int) -> int:
    """1 if two rows of containers share an area within a country, -1 if they differ in one, else 0."""
    verdict = 0
    for level in range(PROVINCE, LEVELS):
        if own[level] != NO_ARTICLE and other[level] != NO_ARTICLE and own[level] != row:
            if own[level] != other[level]:
                return -1
            verdict = 1
    return verdict


@kernel()
def describe(
    out: Floats,
    articles: Articles,
    names: Names,
    folding: Ints,
    mentions: Mentions,
    candidates: Ints,
    starts: Ints,
    places: tuple[Ints, Ints, int],
) -> None:
    """Fill in the row of each candidate. `places` is from `add_by_places`, with the home country's row."""
    (addresses, areas, home), offsets = places, mentions.offsets
    own, title = np.empty(LEVELS, np.int64), np.empty(TITLE_ROOM, np.uint32)
    nearby = np.empty(_BEFORE + _AFTER, np.int64)
    for passage in range(len(mentions.passages) - 1):
        first, last = mentions.passages[passage], mentions.passages[passage + 1]
        for mention in range(first, last):
            address, sentence = addresses[mention], mentions.sentences[offsets[mention, 0], 0]
            count, foreign, domestic = 0, False, False
            for other in range(max(first, mention - _BEFORE), min(last, mention + _AFTER + 1)):
                if other != mention and areas[other].max() != NO_ARTICLE:
                    nearby[count], count = other, count + 1
                    if mentions.sentences[offsets[other, 0], 0] == sentence:
                        foreign |= areas[other, COUNTRY] not in (NO_ARTICLE, home)
                        domestic |= areas[other, COUNTRY] == home != NO_ARTICLE
            has_address = address.max() != NO_ARTICLE
            for at in range(1, starts[mention + 1] - starts[mention] if count or has_address else 0):
                x, row = out[starts[mention] + at], candidates[mention, at, ROW]
                x[F.has_address], x[F.only_foreign_nearby] = has_address, foreign and not domestic
                x[F.foreign_address] = address[COUNTRY] not in (NO_ARTICLE, home)
                if not CORPORATION <= GROUP_OF[articles.types[row, 0]] <= FACILITY:
                    continue
                fill_containers(own, articles, names, folding, row, title)
                country, verdict = (
                    own[COUNTRY] if own[COUNTRY] != row else NO_ARTICLE,
                    _compare(own, address, row),
                )
                x[F.inside_address], x[F.outside_address] = verdict > 0, verdict < 0
                for level in range(LEVELS):
                    x[F.is_address] += address[level] == row
                if country != NO_ARTICLE:
                    x[F.at_home] = country == home
                    x[F.in_country_of_address] = address[COUNTRY] == country
                    x[F.outside_country_of_address] = address[COUNTRY] not in (NO_ARTICLE, country)
                near = far = same_country = other_country = False
                for other in nearby[:count]:
                    verdict = _compare(own, areas[other], row)
                    shares_province = own[PROVINCE] == areas[other, PROVINCE] and own[PROVINCE] not in (
                        NO_ARTICLE,
                        row,
                    )
                    near, far = near or verdict > 0 or shares_province, far or verdict < 0
                    if country != NO_ARTICLE and areas[other, COUNTRY] != NO_ARTICLE:
                        same_country |= areas[other, COUNTRY] == country
                        other_country |= areas[other, COUNTRY] != country
                x[F.near_area], x[F.far_from_areas] = near, far and not near
                x[F.country_nearby], x[F.other_country_nearby] = (
                    same_country,
                    other_country and not same_country,
                )
