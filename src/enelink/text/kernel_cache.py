"""numba's cache, behind the kernels that were compiled when the package was built.

numba's own cache goes by the time of each source file, which installing changes, so that the first text would
wait half a minute. The shipped kernels go by the sources' contents instead. numba still passes over those of
another processor, Python or numba.
"""

import sys
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any

from numba.core import caching

from enelink import data
from enelink.errors import notify

FOLDER = data.FOLDER / "compiled"
# A kernel is compiled with the kernels that it calls and the tables that it reads.
_SOURCES = (
    "text/**/*.py",
    "kb/*.py",
    "ene/*.py",
    "linking/**/*.py",
    "training/*.py",
    "data/*.tsv",
    "data/linking/*",
)


@cache
def _digest() -> int:
    files = sorted(path for pattern in _SOURCES for path in data.FOLDER.parent.glob(pattern))
    return zlib.crc32(b"".join(path.read_bytes() for path in files))


class _Locator(caching.InTreeCacheLocator):
    def get_cache_path(self) -> str:
        return str(FOLDER)

    def get_source_stamp(self) -> int:
        return _digest()

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function, file)  # Unlike numba's own, the folder need not be writable.


class _Files(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012


class _Shipped(caching.FunctionCache):
    _impl_class = _Files


@cache
def _announce_compiling() -> None:
    if sys.stderr.isatty():
        notify("compiling for this machine, which takes a minute the first time")


class KernelCache(caching.FunctionCache):
    """The cache of one kernel. While `packaging`, what is compiled goes into the package."""

    packaging = False

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._shipped = _Shipped(function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = self._shipped.load_overload(signature, context)
        if compiled is None and not self.packaging:
            compiled = super().load_overload(signature, context)
            if compiled is None:
                _announce_compiling()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self.packaging:
            self._shipped.save_overload(signature, compiled)
        else:
            super().save_overload(signature, compiled)
