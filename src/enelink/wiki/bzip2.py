"""Decompress any stretch of a bz2 file, without an index.

A bz2 block stands alone: it opens with a 48-bit mark, at any bit, and carries its own checksum. So
one block, given a stream's header and trailer, is a file that the decoder reads and checks.
"""

import io
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO

import indexed_bzip2
import numpy as np
from numba import njit
from numpy.typing import NDArray

BLOCK_MARK = 0x314159265359
END_MARK = 0x177245385090
# A block holds 900 kB, and hardly grows where it cannot be compressed.
LONGEST_BLOCK = 1_200_000
_MARK_BITS, _CHECKSUM_BITS, _HEADER_BITS = 48, 32, 32
_WINDOW = 4 * LONGEST_BLOCK


def blocks(file: BinaryIO, start: int) -> Iterator[tuple[int, bytes]]:
    """Each block from byte `start` on, as the byte where it begins and its bits as a bz2 file.

    Raises EOFError where the file is cut short, and ValueError where it is corrupt.
    """
    while True:
        file.seek(start)
        window = file.read(_WINDOW)
        marks = _find_marks(np.frombuffer(window, np.uint8)).tolist()
        for (first, is_block), (last, _) in pairwise(marks):
            if is_block:
                yield start + first // 8, _as_file(window, first, last)
            elif last != _stream_end(first) + _HEADER_BITS:
                raise ValueError("no block follows the end of a stream")
        if len(window) < _WINDOW:
            # With no mark in sight, `start` may lie within the last stream's trailer.
            whole = not marks[-1][1] and _stream_end(marks[-1][0]) == 8 * len(window) if marks else start > 0
            if not whole:
                raise EOFError
            return
        if len(marks) < 2:
            raise ValueError("a block has no end")
        start += marks[-1][0] // 8


def decompress(block: bytes) -> bytes:
    """The contents of what `blocks` gave. Raises ValueError where its checksum is wrong."""
    try:
        with indexed_bzip2.open(io.BytesIO(block), parallelization=1) as reader:
            return b"".join(iter(lambda: reader.read(1 << 20), b""))
    except (RuntimeError, OSError, EOFError, IndexError) as error:
        raise ValueError(error) from error


def _stream_end(mark: int) -> int:
    return (mark + _MARK_BITS + _CHECKSUM_BITS + 7) // 8 * 8


def _as_file(window: bytes, first: int, last: int) -> bytes:
    data = np.frombuffer(window, np.uint8)[first // 8 : last // 8 + 2]
    shift = first % 8
    aligned = data[:-1] * np.uint8(1 << shift) | data[1:] >> np.uint8(8 - shift)
    whole, spare = divmod(last - first, 8)
    # The checksum of a stream of one block is that block's.
    checksum = int.from_bytes(aligned[6:10].tobytes())
    trailer = (int(aligned[whole]) >> 8 - spare << _MARK_BITS | END_MARK) << _CHECKSUM_BITS | checksum
    return b"BZh9" + aligned[:whole].tobytes() + (trailer << 8 - spare).to_bytes(11)[: 10 + bool(spare)]


@njit(cache=True)
def _find_marks(data: NDArray[np.uint8]) -> NDArray[np.int64]:
    """A row for each mark: its bit, and 1 if a block starts there or 0 if a stream ends."""
    likely = np.zeros(1 << 16, np.bool_)
    for shift in range(8):
        likely[BLOCK_MARK << shift >> 8 & 0xFFFF] = likely[END_MARK << shift >> 8 & 0xFFFF] = True
    marks = np.empty((len(data) // 5 + 1, 2), np.int64)
    count = recent = 0
    for at in range(len(data)):
        recent = recent << 8 | data[at]
        if likely[recent >> 8 & 0xFFFF]:
            for shift in range(8):
                mark = recent >> shift & (1 << _MARK_BITS) - 1
                if mark in (BLOCK_MARK, END_MARK):
                    marks[count, 0] = 8 * (at + 1) - shift - _MARK_BITS
                    marks[count, 1] = mark == BLOCK_MARK
                    count += 1
    return marks[:count]
