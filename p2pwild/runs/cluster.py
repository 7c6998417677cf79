"""The client's side of a run on a Dask cluster. Dask is an optional extra, so it is imported late.

The scheduler sees only bytes and one small function, and needs no p2pwild. The workers' side is
`cluster_worker`.
"""

import logging
import pickle
import re
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, wait
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any

from p2pwild.errors import Failure, UsageError
from p2pwild.plugins import shipping
from p2pwild.runs.children import Reply
from p2pwild.runs.cluster_worker import fingerprint

CONNECT_S = 10.0
WAIT_FOR_WORKERS_S = 30.0
CHECK_WORKERS_S = 5.0  # how often a waiting client asks whether any worker is left

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[\w:.%]+\]):(\d{1,5})", re.ASCII)


@contextmanager
def connect(address: str, work: Callable[[Any], Any], files: Iterable[str]) -> Iterator["_Cluster"]:
    # Given no address, Dask would start a cluster of its own, which listens on the network.
    match = _ADDRESS.fullmatch(address)
    if not match or not 0 < int(match[1]) < 65536:
        raise UsageError(f"{address!r} is not a scheduler's address, such as tcp://10.0.0.5:8786")
    run = pickle.dumps((work, shipping.pack(files)))
    with _client(address) as client, closing(_Cluster(client, run)) as cluster:
        yield cluster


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


class _Cluster:
    """Owns one run's tasks on a cluster."""

    def __init__(self, client: Any, run: bytes) -> None:
        self._client = client
        self._id = secrets.token_hex(16)
        self._call = _remote_call()
        with _losing_cluster():
            self.size = self._wait_for_workers()
            self._run = client.submit(bytes, run, pure=False)  # so it travels once to each worker

    def submit(self, jobs: Sequence[Any]) -> Callable[[], Reply]:
        arguments = (fingerprint(), self._id, self._run, pickle.dumps(jobs))
        with _losing_cluster():
            future = self._client.submit(self._call, "do", *arguments, pure=False)
        return partial(self._wait, future)

    def close(self) -> None:
        """If the workers cannot be told, they clear up by themselves in time."""
        with suppress(Exception):
            if self._client.status == "running":
                ending = (self._call, "end", self._id)
                self._client.run(*ending, on_error="ignore", callback_timeout=CONNECT_S)

    def _wait(self, future: Any) -> Reply:
        with _losing_cluster():
            while not future.done():
                with suppress(TimeoutError):
                    future.exception(timeout=CHECK_WORKERS_S)
                if not future.done():
                    self._wait_for_workers()
            answer = future.result()
        if isinstance(answer, str):
            raise UsageError(f"{answer}; install this very p2pwild on every worker")
        reply: Reply = pickle.loads(answer)
        return reply

    def _wait_for_workers(self) -> int:
        """Their threads."""
        try:
            self._client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_S)
        except TimeoutError:
            raise Failure(f"the cluster has had no worker for {WAIT_FOR_WORKERS_S:g} s") from None
        threads: int = sum(self._client.nthreads().values())
        return max(threads, 1)


@contextmanager
def _losing_cluster() -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError

    try:
        yield
    except KilledWorker:
        raise Failure("the cluster's workers keep dying; see their logs") from None
    except (CancelledError, ClosedClientError):
        raise Failure("the cluster failed: its scheduler has gone, or cancelled the run") from None
    except OSError as error:
        raise Failure(f"the cluster failed: {_first_line(error)}") from None


def _remote_call() -> Callable[..., bytes | str]:
    def p2pwild_games(name: str, *arguments: object) -> bytes | str:
        """Nested, so that it is pickled whole, and can say that a worker has no p2pwild."""
        import socket
        from importlib import import_module

        try:
            worker = import_module("p2pwild.runs.cluster_worker")
        except ImportError as error:
            return f"a worker on {socket.gethostname()} cannot import p2pwild ({error})"
        answer: bytes | str = getattr(worker, name)(*arguments)
        return answer

    return p2pwild_games
