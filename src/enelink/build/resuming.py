"""The work folder of a build: one build at a time has it, and only the same build goes on from it."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from enelink import data
from enelink.errors import EnelinkError, Retryable, is_interrupt


def fingerprint(settings: str, files: Iterable[Path]) -> str:
    """A name that changes with the settings, the files or the program, so that work is never misused."""
    digest = hashlib.sha256(settings.encode(errors="backslashreplace"))
    for root in files:
        for path in (root, *sorted(filter(Path.is_file, root.rglob("*")))):
            status = path.stat()
            digest.update(
                repr((path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode()
            )
    for path in sorted(data.FOLDER.parent.rglob("*")):
        if path.suffix in (".py", ".tsv", ".txt"):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def work_root(out: Path) -> Path:
    """Where the builds into `out` work. It is beside `out`, so that the result arrives by a rename."""
    return out.with_name(f".{out.name}.build")


@contextmanager
def _alone(out: Path, notify: Callable[[str], None]) -> Iterator[None]:
    lock = FileLock(out.with_name(f".{out.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        notify(f"waiting for another build into {out}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def work_folder(out: Path, name: Callable[[], str], notify: Callable[[str], None]) -> Iterator[Path]:
    """The folder of the build whose fingerprint is `name()`. It is kept only if that can go on later."""
    out.parent.mkdir(parents=True, exist_ok=True)
    root = work_root(out)
    kept = f"Finished work is kept in {root}: the same command goes on from it"
    with _alone(out, notify):
        folder = root / name()
        if folder.exists():
            notify("going on from the work of a build that was stopped")
            for half_written in filter(Path.is_file, list(folder.rglob(".*"))):
                half_written.unlink(missing_ok=True)
        else:
            shutil.rmtree(root, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            yield folder
        except (OSError, Retryable) as error:
            raise EnelinkError(f"{error}. {kept}") from error
        except MemoryError as error:
            raise EnelinkError(f"out of memory; try fewer --workers. {kept}") from error
        except (KeyboardInterrupt, SystemError) as error:
            if not is_interrupt(error):
                raise
            notify(f"stopped. {kept}")
            raise KeyboardInterrupt from None
        except EnelinkError:  # The input is at fault, and mending it changes the fingerprint.
            shutil.rmtree(root, ignore_errors=True)
            raise
        shutil.rmtree(root, ignore_errors=True)
