"""The window that a command runs in: closing it stops the command as Ctrl-C does."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

CTRL_CLOSE_EVENT = 2

if sys.platform == "win32":
    import ctypes
    import threading
    from ctypes import wintypes

    @contextmanager
    def closing_interrupts() -> Iterator[None]:
        """Windows ends the process when the handler returns, or after 5 s, so the handler waits."""
        done = threading.Event()

        def handle(event: int) -> bool:
            if event != CTRL_CLOSE_EVENT:
                return False
            signal.raise_signal(signal.SIGINT)
            return done.wait()

        handler = ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.DWORD)(handle)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
        try:
            yield
        finally:
            done.set()
            ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, False)

else:

    @contextmanager
    def closing_interrupts() -> Iterator[None]:
        """Writing to a terminal that has gone is an error, so what is left to say goes nowhere."""
        shown = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]

        def handle(*_: object) -> None:
            signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the shell and the system each send one
            with open(os.devnull, "wb") as nowhere:
                for descriptor in shown:
                    os.dup2(nowhere.fileno(), descriptor)
            signal.raise_signal(signal.SIGINT)

        before = signal.getsignal(signal.SIGHUP)
        if before is not signal.SIG_IGN:  # as under nohup
            signal.signal(signal.SIGHUP, handle)
        try:
            yield
        finally:
            if signal.getsignal(signal.SIGHUP) is handle:
                signal.signal(signal.SIGHUP, before)
