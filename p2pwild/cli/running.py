"""Runs a command's trio code: Ctrl-C becomes a cancellation, and expected errors one line."""

import gc
import logging
import signal
import sys
from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from p2pwild.cli.window import closing_interrupts
from p2pwild.errors import Failure, UsageError
from p2pwild.net.limits import DESCRIPTORS

T = TypeVar("T")


def log_to_stderr() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("p2pwild: %(message)s"))
    logging.getLogger("p2pwild").addHandler(handler)


def _allow_descriptors() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, DESCRIPTORS)), hard))


def run_until_interrupted(work: Callable[[], Awaitable[T]]) -> T | None:
    """None if Ctrl-C stopped it, or its window was closed."""

    async def interruptible() -> T | None:
        with trio.open_signal_receiver(signal.SIGINT) as presses:
            async with trio.open_nursery() as nursery:

                async def stop_on_press() -> None:
                    await anext(presses)
                    nursery.cancel_scope.cancel()

                nursery.start_soon(stop_on_press)
                result = await work()
                nursery.cancel_scope.cancel()
                return result
        return None

    logging.getLogger("p2pwild").addHandler(logging.NullHandler())
    _allow_descriptors()
    gc.freeze()  # what has been imported stays for good, so spare the collector the walk
    try:
        with closing_interrupts():
            return trio.run(interruptible)
    except BaseExceptionGroup as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, UsageError | Failure | BrokenPipeError | KeyboardInterrupt):
            raise error from None
        raise
