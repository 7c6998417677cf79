"""Runs many independent jobs on a Dask cluster. Dask is an optional extra, so it is imported late.

The scheduler sees only bytes and one small function, and needs no p2pwild. A worker plays each
batch in a new process: its threads would share one core and one `random`, it would keep an earlier
run's plug-ins, and a bot that hangs would take it down.
"""

import hashlib
import logging
import multiprocessing
import pickle
import re
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, wait
from functools import cache
from pathlib import Path
from typing import Any

from p2pwild.errors import Failure, UsageError
from p2pwild.plugins import shipping
from p2pwild.runs.processes import in_processes, submitted

CONNECT_S = 10.0
WAIT_FOR_WORKERS_S = 30.0
CHECK_WORKERS_S = 5.0  # how often a waiting client asks whether any worker is left
MAX_BATCH = 24  # enough to repay a process's start, and soon over if the run is stopped
AHEAD = 4  # batches for each thread

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[\w:.%]+\]):(\d{1,5})", re.ASCII)


def on_cluster(
    address: str, work: Callable[[Any], Any], jobs: Sequence[Any], files: list[str]
) -> Iterator[Any]:
    # Given no address, Dask would start a cluster of its own, which listens on the network.
    match = _ADDRESS.fullmatch(address)
    if not match or not 0 < int(match[1]) < 65536:
        raise UsageError(f"{address!r} is not a scheduler's address, such as tcp://10.0.0.5:8786")
    run = pickle.dumps((work, shipping.pack(files)))
    with _client(address) as client:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            yield from _results(client, run, [pickle.dumps(job) for job in jobs])
        except KilledWorker:
            raise Failure("the cluster's workers keep dying; see their logs") from None
        except (CancelledError, ClosedClientError):
            gone = "its scheduler has gone, or cancelled the run"
            raise Failure(f"the cluster failed: {gone}") from None
        except OSError as error:
            raise Failure(f"the cluster failed: {_first_line(error)}") from None


def _results(client: Any, run: bytes, jobs: list[bytes]) -> Iterator[Any]:
    def p2pwild_games(sent: tuple[str, bytes], jobs: list[bytes]) -> bytes | str:
        """Nested, so that it is pickled whole, and can say that a worker has no p2pwild."""
        try:
            from p2pwild.runs.cluster import on_worker
        except ImportError as error:
            return f"a worker on {socket.gethostname()} cannot import p2pwild ({error})"
        return on_worker(*sent, jobs)

    ahead = AHEAD * _threads(client)
    batch = max(1, min(MAX_BATCH, len(jobs) // ahead))
    sent = client.submit(tuple, [fingerprint(), run], pure=False)  # so it travels only once
    pool = client.get_executor(pure=False)
    for future in submitted(pool, p2pwild_games, sent, jobs, batch, ahead):
        while not wait([future], CHECK_WORKERS_S).done:
            _threads(client)
        if isinstance(answer := future.result(), str):
            raise UsageError(f"{answer}; install this very p2pwild on every worker")
        if isinstance(results := pickle.loads(answer), Exception):
            raise results
        yield from results


def _threads(client: Any) -> int:
    try:
        client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_S)
    except TimeoutError:
        raise Failure(f"the cluster has had no worker for {WAIT_FOR_WORKERS_S:g} s") from None
    return max(int(sum(client.nthreads().values())), 1)


def _client(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        how = 'pip install ".[dask]" in a clone of p2pwild'
        raise UsageError(f"--scheduler needs Dask: {how}") from None
    for name in ("distributed", "distributed.client"):  # each failure gets one line from us
        logging.getLogger(name).setLevel(logging.CRITICAL)
    make: Any = distributed.Client
    made: Future[Any] = Future()

    def dial() -> None:
        try:
            made.set_result(make(address, timeout=CONNECT_S, set_as_default=False))
        except Exception as error:
            made.set_exception(error)

    # Dask's own time-out does not cover a port that answers and then says nothing.
    threading.Thread(target=dial, daemon=True).start()
    if not wait([made], CONNECT_S + 2).done:
        why = "something else listens there, such as its dashboard"
    elif error := made.exception():
        why = _first_line(error)
    else:
        return made.result()
    raise UsageError(f"cannot reach a Dask scheduler at {address}: {why}")


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


@cache
def fingerprint() -> str:
    """Of the code that decides results. A version number would miss an experimenter's edits."""
    package, digest = Path(__file__).parent.parent, hashlib.sha256()
    names = (path.relative_to(package).as_posix() for path in package.rglob("*"))
    for name in sorted(name for name in names if name.endswith((".py", ".toml"))):
        digest.update((package / name).read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()


def on_worker(clients_code: str, run: bytes, jobs: list[bytes]) -> bytes | str:
    """The results or the error, pickled, or why this worker is of no use."""
    from distributed import get_worker

    if clients_code != fingerprint():
        return f"a worker on {socket.gethostname()} has other p2pwild code than this machine"
    multiprocessing.current_process().daemon = False  # or it could have no children
    work, shipment = pickle.loads(run)
    scratch = get_worker().local_directory  # which Dask clears even after a crash
    with tempfile.TemporaryDirectory("", "p2pwild-", scratch, ignore_cleanup_errors=True) as folder:
        copies = shipping.unpack(shipment, Path(folder))
        try:
            return pickle.dumps(list(in_processes(work, list(map(pickle.loads, jobs)), 1, copies)))
        except (Failure, UsageError) as error:
            return pickle.dumps(error)
