"""Run a function over a stream of tasks: in this process, on all cores, or on a Dask cluster."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from lumiscout.errors import LumiscoutError, UsageError, require_extra

Task = TypeVar("Task")
Result = TypeVar("Result")
CONNECT_SECONDS = 10
WORKER_SECONDS = 120
"""How long a cluster may take to start its first worker."""


@dataclass(frozen=True)
class Executor:
    """Where work runs: `workers` processes (default: one per core), or the Dask `scheduler` address."""

    workers: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise UsageError(f"workers must be at least 1, not {self.workers}")

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Generator[Result, None, None]:
        """Results in the order of the tasks. Only a few tasks are held at a time."""
        tasks = iter(tasks)
        first = list(islice(tasks, 2))
        workers = self.workers or _cores()
        if self.scheduler is None and (workers == 1 or len(first) < 2):
            yield from map(partial(_on_one_thread, function), chain(first, tasks))
            return
        with _cluster(self.scheduler) if self.scheduler else _processes(workers) as (submit, slots):
            pending: deque[Any] = deque()
            for task in chain(first, tasks):
                pending.append(submit(function, task))
                if len(pending) >= 2 * slots:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


def _on_one_thread(function: Callable[[Task], Result], task: Task) -> Result:
    """As in a worker, so that sums are rounded alike however many workers there are."""
    with threadpool_limits(1):
        return function(task)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent alone answers Ctrl-C


@contextmanager
def _processes(workers: int) -> Iterator[tuple[Callable[..., Any], int]]:
    # Unlike multiprocessing, loky needs no __main__ guard in the caller's script or notebook.
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, env=one_thread)
    try:
        yield pool.submit, workers
    except BrokenProcessPool as error:
        raise LumiscoutError("a worker process died, most likely out of memory: use fewer workers") from error
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Callable[..., Any], int]]:
    require_extra("dask", "distributed")
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LumiscoutError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError as error:
            raise LumiscoutError(f"the Dask scheduler at {address} has no workers: start one") from error
        try:
            yield partial(client.submit, pure=False), max(sum(client.nthreads().values()), 2)
        except KilledWorker as error:
            raise LumiscoutError("Dask workers keep dying on one task, most likely out of memory") from error
        except CancelledError as error:
            raise LumiscoutError(f"the connection to the Dask scheduler at {address} was lost") from error
