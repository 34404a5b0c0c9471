"""The one exception that users are meant to see, and notices."""

import importlib
import sys
from collections.abc import Mapping
from types import ModuleType


class EnelinkError(Exception):
    """Bad input or a bad state. The message names the file and the cause, and needs no traceback."""


class Retryable(EnelinkError):
    """The fault does not lie with the input, so the same command may succeed later."""


def notify(notice: str) -> None:
    """Tell the user, on stderr, of something that does not stop the work."""
    print(f"enelink: {notice}", file=sys.stderr)


def announce_losses(format_: str, lost: Mapping[str, int]) -> None:
    """Say what a format could not hold, with counts."""
    for thing, count in lost.items():
        print(f"{format_} cannot hold {thing}: {count:,} left out", file=sys.stderr)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that only an optional extra installs, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise EnelinkError(
            f"this needs {error.name}, which is not installed: pip install 'enelink[{extra}]'"
        ) from error


def is_interrupt(error: BaseException | None) -> bool:
    """Ctrl-C while a kernel returns its arrays comes out of numba as the cause of a `SystemError`."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or is_interrupt(error.__cause__))
