"""Runs many independent jobs: in this process, in several, or on a Dask cluster.

Results come in the order of the jobs, wherever they ran.
"""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol, TypeVar

from p2pwild.errors import UsageError
from p2pwild.runs.children import Children, Reply, abort

__all__ = ["MAX_JOBS", "Pool", "abort", "cores", "run_all"]

MAX_JOBS = 60
MAX_BATCH = 8  # jobs sent together
BATCHES_A_PROCESS = 16  # at least, if the jobs allow, so that all end at about one time
AHEAD = 8  # batches in hand for each process, so that one slow game does not idle the rest

T = TypeVar("T")
R = TypeVar("R")


class Pool(Protocol):
    """Somewhere to run jobs."""

    @property
    def size(self) -> int:
        """How many batches it can run at once."""

    def submit(self, jobs: Sequence[Any]) -> Callable[[], Reply]:
        """Start a batch. Calling the result waits for it."""


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def run_all(
    work: Callable[[T], R],
    jobs: Sequence[T],
    processes: int | None,
    scheduler: str | None = None,
    files: Iterable[str] = (),
) -> Generator[R, None, None]:
    """`work` and the jobs must pickle. `files` are the user's that they load, as typed.

    With any files, the jobs never run in this process. Close the generator to stop early.
    """
    files = list(files)
    size = min(processes or cores(), MAX_JOBS, len(jobs) // 2)
    opening: AbstractContextManager[Pool]
    if scheduler is not None:
        if processes:
            raise UsageError("--jobs is for this machine; with --scheduler, the cluster decides")
        from p2pwild.runs.cluster import connect

        opening = connect(scheduler, work, files)
    elif size > 1 or files:
        opening = _local(work, max(size, 1))
    else:
        yield from map(work, jobs)
        return
    with opening as pool:
        for results, error in _replies(pool, jobs):
            yield from results
            if error:
                raise error


def _replies(pool: Pool, jobs: Sequence[Any]) -> Iterator[Reply]:
    batch = max(1, min(MAX_BATCH, len(jobs) // (pool.size * BATCHES_A_PROCESS)))
    started: deque[Callable[[], Reply]] = deque()
    for first in range(0, len(jobs), batch):
        started.append(pool.submit(jobs[first : first + batch]))
        if len(started) >= pool.size * AHEAD:
            yield started.popleft()()
    while started:
        yield started.popleft()()


class _LocalPool:
    """A thread for each child process, which waits on its pipe."""

    def __init__(self, children: Children, threads: ThreadPoolExecutor, size: int) -> None:
        self._children, self._threads, self.size = children, threads, size

    def submit(self, jobs: Sequence[Any]) -> Callable[[], Reply]:
        return self._threads.submit(self._children.do, jobs).result


@contextmanager
def _local(work: Callable[[Any], Any], size: int) -> Iterator[Pool]:
    children = Children(work, {})
    with ThreadPoolExecutor(size) as threads:
        try:
            yield _LocalPool(children, threads, size)
        finally:
            children.close()
