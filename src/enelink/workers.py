"""The processes that do a job's tasks: a local pool, or a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from typing import Any

from enelink.errors import EnelinkError, Retryable, import_extra

_SECONDS_TO_CONNECT = 10


class WorkersFailed(Retryable):
    """A worker or the scheduler failed."""


def start_worker(*lifelines: Connection) -> None:
    """Leave Ctrl-C to the parent. End when it does, however it ends, or when it closes a lifeline."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            wait([parent.sentinel, *lifelines])
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _start_pool_worker(lifeline: Connection) -> None:
    # Read by BLAS and Arrow as they load. With a thread for each core in each worker, they only contend.
    os.environ["OMP_NUM_THREADS"] = "1"
    start_worker(lifeline)


class _Pool(ProcessPoolExecutor):
    def submit(self, /, *arguments: Any, **options: Any) -> Future[Any]:
        """A worker that starts here inherits the mask, which keeps Ctrl-C from it until `start_worker`."""
        if not hasattr(signal, "pthread_sigmask"):
            return super().submit(*arguments, **options)
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return super().submit(*arguments, **options)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _local(workers: int, abandon: bool) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    with theirs, ours, _Pool(workers, context, _start_pool_worker, (theirs,)) as pool:
        try:
            yield pool
        except BrokenProcessPool as error:
            raise WorkersFailed(
                "a worker process died, perhaps for lack of memory; try fewer --workers"
            ) from error
        finally:
            if abandon:
                ours.close()
            pool.shutdown(cancel_futures=not abandon)


@contextmanager
def _cluster(scheduler: str, notify: Callable[[str], None]) -> Iterator[Executor]:
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkersFailed(f"{scheduler}: no Dask scheduler answers there") from error
    # The client would log a traceback for each try to reach a scheduler that is gone.
    with distributed.utils.silence_logging_cmgr(logging.CRITICAL), client:
        if not client.nthreads():
            notify(f"waiting for workers to join {scheduler}")
        try:
            yield client.get_executor(pure=False)
        except distributed.KilledWorker as error:
            raise WorkersFailed(
                f"{scheduler}: one task ended several workers, perhaps for lack of memory; "
                "raise their --memory-limit"
            ) from error
        except CancelledError as error:
            raise WorkersFailed(f"{scheduler}: the connection to the scheduler was lost") from error


@contextmanager
def executor(
    workers: int,
    scheduler: str | None = None,
    *,
    abandon: bool = False,
    notify: Callable[[str], None] = lambda notice: None,
) -> Iterator[Executor | None]:
    """An executor for the cluster at `scheduler`, or with so many processes. One worker needs none.

    With `abandon`, leaving ends the running tasks at once. It suits only tasks that return nothing: the
    pool would wait for ever for the rest of a result that was half sent.
    """
    if workers < 1:
        raise EnelinkError("the number of workers is at least 1")
    if workers == 1 and not scheduler:
        yield None
        return
    with _cluster(scheduler, notify) if scheduler else _local(workers, abandon) as pool:
        yield pool
