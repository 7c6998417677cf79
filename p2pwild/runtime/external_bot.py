"""Bots from outside p2pwild, a Python file or any program, in the seat of a headless peer.

Either kind runs in a process of its own, so the peer keeps voting whatever the bot does. When one
fails, `BadPlugin` is raised, and the caller leaves the game on purpose.
"""

import subprocess
from collections.abc import Awaitable, Callable, Sequence
from math import inf
from pathlib import Path
from random import Random

import msgspec
import trio

from p2pwild.bots.base import IDLE_S
from p2pwild.bots.difficulty import DIFFICULTIES
from p2pwild.bots.driver import ReactionTimer
from p2pwild.plugins import file_runner, json_lines
from p2pwild.plugins.bot_process import (
    MAX_ANSWER_S,
    MAX_EXIT_S,
    MAX_FIRST_ANSWER_S,
    MAX_PARTING_S,
    Program,
    open_program,
)
from p2pwild.plugins.loading import compile_file
from p2pwild.plugins.supervisor import TICK_S, BadPlugin
from p2pwild.rules.intents import Intent, Refused
from p2pwild.rules.view import View
from p2pwild.runtime.peer import Peer


def check_file(path: Path | str) -> None:
    """Load the file and make its bot, in a process of its own. Raises `BadPlugin`."""
    path = Path(path)
    compile_file(path)
    try:
        trial = subprocess.run(
            file_runner.command(path), input=b"", stdout=subprocess.PIPE, timeout=MAX_FIRST_ANSWER_S
        )
    except subprocess.TimeoutExpired:
        raise BadPlugin(f"{path} hung while it was being loaded") from None
    if trial.stdout:
        raise BadPlugin(msgspec.json.decode(trial.stdout, type=json_lines.Fail).why)
    if trial.returncode:
        raise BadPlugin(f"{path} exited with status {trial.returncode} while it was being loaded")


async def run_file(peer: Peer, path: Path | str) -> None:
    """Play the owner's seat with the bot in this file, until cancelled. Raises `BadPlugin`."""
    await _run(peer, str(path), file_runner.command(Path(path)))


async def run_program(peer: Peer, argv: Sequence[str]) -> None:
    """Play the owner's seat with this JSON-lines program, until cancelled. Raises `BadPlugin`."""
    await _run(peer, " ".join([Path(argv[0]).name, *argv[1:]]), argv)


async def _run(peer: Peer, name: str, argv: Sequence[str]) -> None:
    failures: list[BadPlugin] = []

    async def until_failure(task: Callable[[], Awaitable[None]]) -> None:
        try:
            await task()
        except BadPlugin as error:
            failures.append(error)  # Raised below, and so not wrapped in a group.
            nursery.cancel_scope.cancel()

    async with open_program(name, argv) as program:
        seat = _ExternalSeat(peer, program)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(until_failure, seat.listen)
                nursery.start_soon(until_failure, seat.play)
        finally:
            # Whoever waits for the result may cancel us before we have seen it ourselves.
            await seat.tell_if_over()
    raise failures[0]


class _ExternalSeat:
    """Connects a program to the peer's own seat. Owns its timer and the answer that it owes."""

    def __init__(self, peer: Peer, program: Program) -> None:
        self._peer = peer
        self._program = program
        self._timer = ReactionTimer(DIFFICULTIES["normal"].at_pace(peer.config.pace), Random())
        self._game: str | None = None
        self._last_view: View | None = None  # of a game whose end the program has yet to hear of
        self._answered: trio.Event | None = None
        self._answer: Intent | json_lines.Wait | None = None
        self._limit_s = MAX_FIRST_ANSWER_S

    async def listen(self) -> None:
        """Always listening, so that a failure is noticed at once, even in the lobby."""
        while True:
            answer = await self._program.receive()
            if self._answered is None or self._answered.is_set():
                raise self._program.out_of_turn()
            self._answer = answer
            self._answered.set()

    async def play(self) -> None:
        peer, timer = self._peer, self._timer
        seen = None
        while True:
            version = peer.version
            await self.tell_if_over()
            view = self._playable()
            wait_s = inf
            if view:
                if version != seen:
                    seen = version
                    timer.changed(view.now)
                wait_s = timer.due - view.now
                if wait_s <= 0:
                    await self._turn(view)
                    continue
            with trio.move_on_after(wait_s):
                await peer.changed(version)

    async def tell_if_over(self) -> None:
        if self._last_view is None:
            return
        game = self._peer.snapshot().game
        if game and game.id == self._game:
            self._last_view = game.view
            if game.summary is None:
                return
        view, self._last_view = self._last_view, None
        self._program.exit_s = MAX_PARTING_S
        with trio.move_on_after(MAX_EXIT_S, shield=True):
            await self._program.send(json_lines.GameOver(view))

    def _playable(self) -> View | None:
        game = self._peer.snapshot().game
        if game is None or game.paused or game.view.me is None or game.view.phase != "playing":
            return None
        if game.id != self._game:
            self._game = game.id
            self._timer.new_game()
        return game.view

    async def _turn(self, view: View) -> None:
        timer = self._timer
        if not timer.started:
            timer.start(view)
            self._last_view = view
            seed = json_lines.new_seed(Random())
            await self._program.send(json_lines.GameStart(json_lines.PROTOCOL, view, seed))
        if not timer.may_move(view):
            await trio.lowlevel.checkpoint()
            return
        answer = await self._ask(view)
        if answer is None or isinstance(answer, json_lines.Wait):
            timer.waits(view.now, view.now + (answer.seconds if answer else IDLE_S))
            return
        timer.moved(view.now)
        try:
            self._peer.play(answer)
        except Refused as refusal:
            timer.back_off()
            await self._program.send(json_lines.WasRefused(answer, refusal.reason, str(refusal)))

    async def _ask(self, view: View) -> Intent | json_lines.Wait | None:
        self._answered = answered = trio.Event()
        await self._program.send(json_lines.Play(view))
        # In steps, so that a peer that was itself suspended does not blame its bot.
        for _ in range(round(self._limit_s / TICK_S)):
            with trio.move_on_after(TICK_S):
                await answered.wait()
            if answered.is_set():
                self._limit_s = MAX_ANSWER_S
                return self._answer
        raise self._program.silent(self._limit_s)
