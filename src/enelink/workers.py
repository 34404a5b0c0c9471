"""The processes that do a job's tasks: a local pool, or a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from enelink.errors import EnelinkError, import_extra


def all_cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start_worker() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


@contextmanager
def executor(workers: int, scheduler: str | None = None) -> Iterator[Executor | None]:
    """An executor for the cluster at `scheduler`, or with so many processes. One worker needs none."""
    if workers < 1:
        raise EnelinkError("the number of workers is at least 1")
    if scheduler:
        distributed = import_extra("distributed", "cluster")
        try:
            client = distributed.Client(scheduler, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise EnelinkError(f"{scheduler}: no Dask scheduler answers there") from error
        with client:
            yield client.get_executor(pure=False)
    elif workers == 1:
        yield None
    else:
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), start_worker)
        try:
            yield pool
        except BrokenProcessPool as error:
            raise EnelinkError(
                "a worker process died, perhaps for lack of memory; try fewer --workers"
            ) from error
        finally:
            pool.shutdown(cancel_futures=True)
