"""Finding a key in a sorted array in constant time. `find` runs as plain Python and in kernels."""

import numpy as np

from enelink.text.arrays import Ints, Ints32
from enelink.text.keys import scatter

_KEY_BITS = 31  # The top bits of a scattered key choose its bucket.
_LOW_BITS = 63 - _KEY_BITS


def buckets_of(scattered: Ints) -> Ints32:
    """The directory of sorted, scattered keys: where each of its equal ranges of keys starts."""
    count = len(scattered) // 2 + 1
    bucket = ((scattered >> _LOW_BITS) * count) >> _KEY_BITS
    return np.concatenate([[0], np.bincount(bucket, minlength=count).cumsum()]).astype(np.int32)


def find(buckets: Ints32, keys: Ints, key: int) -> int:
    """The position of a key, or -1."""
    scattered = scatter(key)
    bucket = ((scattered >> _LOW_BITS) * (len(buckets) - 1)) >> _KEY_BITS
    for position in range(buckets[bucket], buckets[bucket + 1]):
        if keys[position] == scattered:
            return position
    return -1
