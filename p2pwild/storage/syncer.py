"""Writes and syncs in a thread, so that a slow disk holds up neither drawing nor reading."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

# A disk whose last write was this quick is waited for this long, since the thread could not even
# start while its caller ran on.
QUICK_SYNC_S = 0.002

T = TypeVar("T")


class Syncer(Generic[T]):
    """Owns the thread, and the items on their way to the disk. Requests are numbered from 1.

    Requests that come during one write share the next. `write` is the thread's alone until `wait`
    or `close` has returned. After it has failed once, no request is ever done.
    """

    def __init__(self, write: Callable[[list[T]], None], on_done: Callable[[], None]) -> None:
        """`on_done` is called in the thread, after each write that nobody is waiting for."""
        self.asked = 0
        self._write = write
        self._on_done = on_done
        self._done = 0
        self._items: list[T] = []
        self._error: Exception | None = None
        self._waited_for = self._closing = self._quick = False
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None

    @property
    def done(self) -> int:
        """The last request that is on disk. Raises what `write` raised."""
        if self._error:
            raise self._error
        return self._done

    def start(self, items: Sequence[T]) -> None:
        with self._changed:
            idle = self._done == self.asked
            self._items += items
            self.asked += 1
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="disk", daemon=True)
                self._thread.start()
            self._changed.notify_all()
            if idle and self._quick:
                self.wait(QUICK_SYNC_S)

    def wait(self, limit_s: float | None = None) -> None:
        """Until all that was asked is on disk. Raises what `write` raised."""
        with self._changed:
            self._waited_for = True
            try:
                self._changed.wait_for(lambda: self.done == self.asked, limit_s)
            finally:
                self._waited_for = False

    def close(self) -> None:
        """Let the write under way finish, and drop the rest, on which nothing sent rests."""
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        if self._thread:
            self._thread.join()

    def _run(self) -> None:
        while not self._error:
            with self._changed:
                self._changed.wait_for(lambda: self._closing or self._done < self.asked)
                if self._closing:
                    return
                items, self._items, asked = self._items, [], self.asked
            error, began = None, time.perf_counter()
            try:
                self._write(items)
            except Exception as failure:  # raised again on the caller's thread
                error = failure
            with self._changed:
                self._error, self._done = error, self._done if error else asked
                self._quick = time.perf_counter() - began < QUICK_SYNC_S
                self._changed.notify_all()
                unattended = not self._waited_for
            if unattended:
                self._on_done()
