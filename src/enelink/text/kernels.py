"""The decorator of the linker's kernels. numba compiles them, unless a process has next to nothing to link.

Importing numba and loading compiled code takes most of a second.
Plain Python links one sentence in a fraction of that, from the same source and with the same answers.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np

from enelink.text.keys import MASK, multiply_add, scatter

Function = TypeVar("Function", bound=Callable[..., Any])

# Up to this many characters, plain Python is the quicker.
WORTH_COMPILING = 400
_interpreted = False

# Kernels pass constants and narrow integers through this, or numba would compile a callee for each.
as_int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
# Likewise, a flag that is passed on starts as this: numba gives the literal False a type of its own.
FALSE: bool = np.False_  # type: ignore[assignment]


def interpret() -> None:
    """Leave the kernels as plain Python. Call it before importing any, in a process that will do no more."""
    global _interpreted
    _interpreted = True


@cache
def _numba() -> Any:
    import numba.extending

    @numba.extending.overload(multiply_add)
    def unsigned(key, factor, term):  # type: ignore[no-untyped-def]
        # Signed overflow is undefined in a kernel, and the compiler would drop the mask.
        return lambda key, factor, term: np.int64(np.uint64(key) * np.uint64(factor) + np.uint64(term)) & MASK

    numba.extending.register_jitable(scatter)
    return numba


def kernel(**options: bool) -> Callable[[Function], Function]:
    """`numba.njit`, with its cache."""

    def compiled(function: Function) -> Function:
        from enelink.text.kernel_cache import KernelCache

        dispatcher = _numba().njit(**options)(function)
        dispatcher._cache = KernelCache(function)  # What `cache=True` does, with numba's own class.
        return dispatcher  # type: ignore[no-any-return]

    return (lambda function: function) if _interpreted else compiled


def kernel_or(plain: Callable[..., Any]) -> Callable[[Function], Function]:
    """`kernel` for a loop that plain Python leaves to another function."""
    return (lambda function: cast("Any", plain)) if _interpreted else kernel(fastmath=True)


def share(function: Callable[..., Any]) -> None:
    """Let kernels call a function that is also used as plain Python."""
    if not _interpreted:
        _numba().extending.register_jitable(function)
