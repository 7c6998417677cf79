"""Runs many independent jobs: in this process, in several, or on a Dask cluster."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import TypeVar

from p2pwild.errors import UsageError
from p2pwild.runs.cluster import on_cluster
from p2pwild.runs.processes import in_processes

MAX_JOBS = 60

T = TypeVar("T")
R = TypeVar("R")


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
    """Results come in the order of the jobs. Close the generator to stop early.

    `work` and the jobs must pickle. `files` are the user's that they load, as typed. With any
    files, the jobs never run in this process.
    """
    files, size = list(files), min(processes or cores(), MAX_JOBS, len(jobs) // 2)
    if scheduler is not None:
        if processes:
            raise UsageError("--jobs is for this machine; with --scheduler, the cluster decides")
        yield from on_cluster(scheduler, work, jobs, files)
    elif size > 1 or files:
        yield from in_processes(work, jobs, max(size, 1), {})
    else:
        yield from map(work, jobs)
