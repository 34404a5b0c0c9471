"""Decompress any stretch of a bz2 file, without an index.

A bz2 block stands alone: it opens with a 48-bit mark, at any bit, and carries its own checksum. So
one block, given a stream's header and trailer, is a file that the decoder reads and checks.
Compressed data can hold the same 48 bits by chance, so only a checksum shows that a mark is a true one.
"""

import io
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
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
_TRAILER_BYTES = 16
_WINDOW = 4 * LONGEST_BLOCK
# A block may end at any of this many marks after its own, since some may be there by chance.
_ENDS_TRIED = 4


def blocks(file: BinaryIO, start: int) -> Iterator[tuple[int, bytes]]:
    """Each block from byte `start` on, as the byte where it begins and its contents.

    Raises EOFError where the file is cut short, and ValueError where it is corrupt. From the middle of a
    file, a damaged first block is skipped like a chance mark: whoever reads up to it reports it.
    """
    # The bit of the file where the next mark must be, once a checksum has shown where the true ones are.
    expected = None if start else _HEADER_BITS
    while True:
        file.seek(start)
        window = file.read(_WINDOW)
        is_last, offset = len(window) < _WINDOW, 8 * start
        marks = _find_marks(np.frombuffer(window, np.uint8)).tolist()
        for number, (bit, opens_block) in enumerate(marks):
            if expected not in (None, offset + bit):
                continue
            if not opens_block:
                if expected is not None:
                    expected = offset + _stream_end(bit) + _HEADER_BITS
                continue
            ends = [end for end, _ in marks[number + 1 : number + 1 + _ENDS_TRIED]]
            if block := _decompress(window, bit, ends):
                expected = offset + block[0]
                yield start + bit // 8, block[1]
        if is_last:
            break
        if expected is None or not start < expected // 8 < start + _WINDOW + _TRAILER_BYTES:
            raise ValueError("a block does not decompress")
        start = min(expected // 8, start + _WINDOW - _TRAILER_BYTES)
    if expected == offset + 8 * len(window) + _HEADER_BITS:
        return
    # With no mark in sight, `start` may lie within the last stream's trailer.
    has_trailer = not marks[-1][1] and _stream_end(marks[-1][0]) == 8 * len(window) if marks else start > 0
    if not has_trailer:
        raise EOFError
    if expected is not None:
        raise ValueError("a block does not decompress")


def last_blocks(file: BinaryIO) -> bytes:
    """The contents of the last few blocks. Raises as `blocks` does."""
    start = file.seek(max(0, file.seek(0, io.SEEK_END) - 2 * LONGEST_BLOCK))
    marks = _find_marks(np.frombuffer(file.read(), np.uint8))
    openings = marks[marks[:, 1] == 1, 0].tolist()
    if len(openings) > _ENDS_TRIED:
        start += openings[-_ENDS_TRIED] // 8
    last = deque((contents for _, contents in blocks(file, start)), maxlen=2)
    if openings and not last:
        raise ValueError("a block does not decompress")
    return b"".join(last)


def _decompress(window: bytes, first: int, ends: list[int]) -> tuple[int, bytes] | None:
    """The end and contents of the block at bit `first`, if its checksum is right with one of these ends."""
    for end in ends:
        with (
            suppress(RuntimeError, OSError, EOFError, IndexError, ValueError),
            indexed_bzip2.open(io.BytesIO(_as_file(window, first, end)), parallelization=1) as reader,
        ):
            return end, b"".join(iter(partial(reader.read, 1 << 20), b""))
    return None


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
                bit = 8 * (at + 1) - shift - _MARK_BITS
                # The marks open with zeros, so one that starts just before the data would match too.
                if mark in (BLOCK_MARK, END_MARK) and bit >= 0:
                    marks[count, 0] = bit
                    marks[count, 1] = mark == BLOCK_MARK
                    count += 1
    return marks[:count]
