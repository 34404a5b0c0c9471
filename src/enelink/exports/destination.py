"""Where a result is written."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from enelink.build.workspace import atomic
from enelink.errors import EnelinkError


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` only if the block ends well.

    `-` is stdout. A pipe or a device cannot be replaced, so it is written to directly.
    """
    try:
        if path == Path("-"):
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif path.exists() and not path.is_file():
            with path.open("wb") as stream:
                yield stream
        else:
            with atomic(path.resolve()) as draft, draft.open("wb") as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise EnelinkError(f"cannot write {path}: {error.strerror or error}") from error
