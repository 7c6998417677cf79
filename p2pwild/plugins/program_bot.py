"""A JSON-lines program as a tournament's `Bot`.

As at a live table, it has a new process for each game. Simulated time stands still while it thinks,
so a program that takes its chances from the `seed` that it is sent gives the same results each run.
"""

import os
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeVar

import trio

from p2pwild.bots.base import IDLE_S, Bot
from p2pwild.plugins import bot_process, json_lines
from p2pwild.plugins.bot_process import GaveUp, Program, open_program
from p2pwild.plugins.supervisor import TICK_S, BadPlugin
from p2pwild.rules.intents import Intent, Refused
from p2pwild.rules.view import View

_T = TypeVar("_T")


class ProgramBot(Bot):
    """Owns a program's side of one game. Raises `BadPlugin` if the program fails in any way."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._limit_s = bot_process.MAX_FIRST_ANSWER_S
        self._wait_s = IDLE_S

    def start(self, view: View) -> None:
        self._tell(json_lines.GameStart(json_lines.PROTOCOL, view, json_lines.new_seed(self.rng)))

    def play(self, view: View) -> Intent | None:
        answer = _on_loop(self._ask, view)
        if answer is None or isinstance(answer, json_lines.Wait):
            self._wait_s = answer.seconds if answer else IDLE_S
            return None
        return answer

    def wake_at(self, view: View) -> float:
        return view.now + self._wait_s

    def refused(self, intent: Intent, refusal: Refused) -> None:
        self._tell(json_lines.WasRefused(intent, refusal.reason, str(refusal)))

    def game_over(self, view: View) -> None:
        self._tell(json_lines.GameOver(view))
        _on_loop(self._part)

    def _tell(self, message: json_lines.Message) -> None:
        _on_loop(self._program.send, message)

    async def _ask(self, view: View) -> Intent | json_lines.Wait | None:
        program, limit_s = self._program, self._limit_s
        self._limit_s = bot_process.MAX_ANSWER_S
        await program.send(json_lines.Play(view))
        for wait_s in limit_s, TICK_S:  # twice, in case it was this process that was suspended
            with trio.move_on_after(wait_s):
                try:
                    return await program.receive()
                except GaveUp as why:
                    raise BadPlugin(f"{program.name} gave up: {why}") from None
        raise program.silent(limit_s)

    async def _part(self) -> None:
        """An answer that is left over means that those before it went to the wrong views."""
        program = self._program
        with trio.move_on_after(bot_process.MAX_PARTING_S):
            for answer in await program.last_words():
                if isinstance(answer, json_lines.Fail):
                    raise BadPlugin(f"{program.name} gave up: {answer.why}")
                raise program.out_of_turn()
            return
        raise BadPlugin(
            f"{program.name} was still running after the game: exit when the input closes"
        )


@contextmanager
def running(name: str, argv: Sequence[str]) -> Iterator[ProgramBot]:
    """Start the program, and end it afterwards whatever has happened."""
    # A program in Python that walks through a set then plays alike each time.
    opening = open_program(name, argv, os.environ | {"PYTHONHASHSEED": "0"})
    stack = AsyncExitStack()
    try:
        yield ProgramBot(_on_loop(stack.enter_async_context, opening))
    finally:
        _on_loop(stack.aclose)


def _on_loop(function: Callable[..., Awaitable[_T]], *args: Any) -> _T:
    return trio.from_thread.run(function, *args, trio_token=_loop())


@cache
def _loop() -> trio.lowlevel.TrioToken:
    """Trio in a thread of its own, since it can put a time limit on a pipe on every system."""
    tokens: SimpleQueue[trio.lowlevel.TrioToken] = SimpleQueue()

    async def serve() -> None:
        tokens.put(trio.lowlevel.current_trio_token())
        await trio.sleep_forever()

    threading.Thread(target=trio.run, args=(serve,), daemon=True).start()
    return tokens.get()
