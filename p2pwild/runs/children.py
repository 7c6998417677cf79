"""The processes that do a run's jobs, on this machine or beside a cluster's worker.

They are plain subprocesses, since a Dask worker may not use `multiprocessing`, and a pool could
neither end a hung one nor get its report. Each is new for its run, and has a fixed hash seed, so
that a plug-in which walks through a set plays alike in all of them.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, NamedTuple

from p2pwild.errors import Failure, UsageError
from p2pwild.plugins.shipping import use_copies
from p2pwild.plugins.supervisor import prepare_child_process

MAX_EXIT_S = 1.0  # for an idle child to end what it has started itself

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_replies: list[IO[bytes]] = []  # in a child, its pipe to the parent
_replying = threading.Lock()


class Reply(NamedTuple):
    """The results of some jobs, as far as the first that raised an error."""

    results: list[Any]
    error: Exception | None = None


class Children:
    """Owns the processes of one run. Each thread that calls `do` has one to itself meanwhile."""

    def __init__(self, work: Callable[[Any], Any], copies: dict[str, str]) -> None:
        self._greeting = pickle.dumps(copies) + pickle.dumps(work)
        self._lock = threading.Lock()
        self._all: list[subprocess.Popen[bytes]] = []
        self._idle: list[subprocess.Popen[bytes]] = []
        self._closed = False

    def do(self, jobs: Sequence[Any]) -> Reply:
        with self._lock:
            if self._closed:
                return Reply([], Failure("the run was stopped"))
            child, greeting = (self._idle.pop(), b"") if self._idle else self._start()
        assert child.stdin and child.stdout
        try:
            child.stdin.write(greeting + pickle.dumps(jobs))
            child.stdin.flush()
            reply: Reply = pickle.load(child.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            return Reply([], Failure("a process that was playing the games died"))
        if reply.error is None:
            with self._lock:
                self._idle.append(child)
        return reply

    def close(self) -> None:
        with self._lock:
            self._closed = True
            children, idle, self._all = self._all, list(self._idle), []
        for child in children:
            if child not in idle:
                _kill_tree(child.pid)
            with suppress(OSError):
                assert child.stdin
                child.stdin.close()
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(MAX_EXIT_S)
            if child.returncode is None or sys.platform != "win32":  # a group outlives its leader
                _kill_tree(child.pid)
            child.kill()
            child.wait()
            assert child.stdout
            child.stdout.close()

    def _start(self) -> tuple["subprocess.Popen[bytes]", bytes]:
        child = subprocess.Popen(
            [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONHASHSEED": "0"},
            start_new_session=True,  # so that a bot's program can be ended with it
        )
        self._all.append(child)
        return child, self._greeting


def _kill_tree(pid: int) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True)
        else:
            os.killpg(pid, signal.SIGKILL)


def serve() -> None:
    """A child's whole life. It ends when its parent closes the pipe, or has gone."""
    pipe = os.fdopen(os.dup(0), "rb")
    _replies.append(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # a plug-in that reads must not eat a job
    prepare_child_process()
    with suppress(EOFError, OSError):
        use_copies(pickle.load(pipe))
        work = pickle.load(pipe)
        batches: SimpleQueue[Sequence[Any] | None] = SimpleQueue()
        threading.Thread(target=_listen, args=(pipe, batches), daemon=True).start()
        gc.freeze()
        gc.set_threshold(100_000)  # a game keeps most of what it makes, so collecting finds little
        for jobs in iter(batches.get, None):
            _send(_attempt(work, jobs))


def _listen(pipe: IO[bytes], batches: "SimpleQueue[Sequence[Any] | None]") -> None:
    """On a thread, so that even a child whose job never ends goes when its parent has."""
    try:
        with suppress(EOFError, OSError):
            while True:
                batches.put(pickle.load(pipe))
    finally:
        batches.put(None)
        time.sleep(MAX_EXIT_S)
        _kill_tree(os.getpid())


def abort(report: str) -> None:
    """From any thread of a child that is about to exit: fail the run with this report."""
    _send(Reply([], Failure(report)))


def _attempt(work: Callable[[Any], Any], jobs: Sequence[Any]) -> Reply:
    results = []
    try:
        for job in jobs:
            results.append(work(job))
    except (Failure, UsageError) as error:
        return Reply(results, _portable(error))
    except Exception:
        return Reply(results, RuntimeError(f"in a child process:\n{traceback.format_exc()}"))
    return Reply(results)


def _portable(error: Failure | UsageError) -> Exception:
    """An exception whose class takes other arguments than its message cannot be unpickled."""
    with suppress(Exception):
        if str(pickle.loads(pickle.dumps(error))) == str(error):
            return error
    return (Failure if isinstance(error, Failure) else UsageError)(str(error))


def _send(reply: Reply) -> None:
    with _replying:
        _replies[0].write(pickle.dumps(reply))
        _replies[0].flush()
