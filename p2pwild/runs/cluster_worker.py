"""A Dask worker's side of a run: it keeps the run's files and child processes between tasks.

No game is played in the worker's own process. Its threads would share one core and one `random`,
and it would keep an earlier run's plug-ins.
"""

import hashlib
import pickle
import socket
import tempfile
import threading
from collections import deque
from functools import cache
from pathlib import Path

from p2pwild.errors import Failure
from p2pwild.plugins import shipping
from p2pwild.runs.children import Children, Reply

MAX_IDLE_S = 120.0  # before a run is cleared up, in case its client has died
MAX_ENDED = 256

_lock = threading.Lock()
_runs: dict[str, "_Run"] = {}
_ended: deque[str] = deque(maxlen=MAX_ENDED)  # a stopped run may still have tasks on their way


@cache
def fingerprint() -> str:
    """Of the code that decides results. A version number would miss an experimenter's edits."""
    package, digest = Path(__file__).parent.parent, hashlib.sha256()
    names = (path.relative_to(package).as_posix() for path in package.rglob("*"))
    for name in sorted(name for name in names if name.endswith((".py", ".toml"))):
        digest.update((package / name).read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()


class _Run:
    """Owns one run's copies of files, its child processes, and the timer that clears them up."""

    def __init__(self, packed: bytes) -> None:
        from distributed import get_worker

        work, shipment = pickle.loads(packed)
        self.folder = tempfile.TemporaryDirectory(
            prefix="p2pwild-",
            dir=get_worker().local_directory,  # which Dask clears even after a crash
            ignore_cleanup_errors=True,
        )
        self.children = Children(work, shipping.unpack(shipment, Path(self.folder.name)))
        self.busy = 0  # tasks
        self.timer: threading.Timer | None = None

    def close(self) -> None:
        if self.timer:
            self.timer.cancel()
        self.children.close()
        self.folder.cleanup()


def do(client_code: str, run_id: str, packed: bytes, jobs: bytes) -> bytes | str:
    """A pickled `Reply`, or why this worker is of no use."""
    if client_code != fingerprint():
        return f"a worker on {socket.gethostname()} has other p2pwild code than this machine"
    with _lock:
        if run_id in _ended:
            return pickle.dumps(Reply([], Failure("the run was stopped")))
        run = _runs[run_id] = _runs.get(run_id) or _Run(packed)
        run.busy += 1
    try:
        return pickle.dumps(run.children.do(pickle.loads(jobs)))
    finally:
        with _lock:
            run.busy -= 1
            if run.timer:
                run.timer.cancel()
            if _runs.get(run_id) is run:
                run.timer = threading.Timer(MAX_IDLE_S, end, (run_id, True))
                run.timer.daemon = True
                run.timer.start()


def end(run_id: str, only_if_idle: bool = False) -> bytes:
    with _lock:
        if not only_if_idle:
            _ended.append(run_id)
        run = _runs.get(run_id)
        if run is None or (only_if_idle and run.busy):
            return b""
        del _runs[run_id]
    run.close()
    return b""
