"""Sharing a tournament's games among processes, which are spawned the same way on every system."""

import multiprocessing
import os
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from p2pwild.bots.loading import load_bot
from p2pwild.bots.standings import Totals
from p2pwild.bots.supervisor import BadBot, SupervisedBot, Supervisor, prepare_child_process
from p2pwild.bots.tournament import FileBots, Plan, play_games

MAX_JOBS = 60  # Windows cannot wait for more pipes than about this
BATCH = 25
MIN_GAMES_A_JOB = 100  # fewer do not repay the start of a process

_Pipe = Any  # its class differs by system
_Done = tuple[int, list[Totals], float]  # games, their totals, and their CPU time


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def run(plan: Plan, jobs: int, progress: Callable[[int], object]) -> tuple[list[Totals], float]:
    """Each entrant's totals, and the CPU seconds that the games took. Raises `BadBot`."""
    games = range(plan.games)
    batches = (games[first : first + BATCH] for first in games[::BATCH])
    jobs = max(min(jobs, MAX_JOBS, plan.games // MIN_GAMES_A_JOB), 1)
    if jobs == 1 and not plan.files:
        results: Generator[_Done, None, None] = (_play(plan, batch, {}) for batch in batches)
    else:
        results = _in_workers(plan, batches, jobs)
    totals, cpu_s = [Totals() for _ in plan.rows], 0.0
    with closing(results):
        for played, parts, spent_s in results:
            for total, part in zip(totals, parts, strict=True):
                total.add(part)
            cpu_s += spent_s
            progress(played)
    return totals, cpu_s


def _play(plan: Plan, games: range, files: FileBots) -> _Done:
    began = time.process_time()
    return len(games), play_games(plan, games, files), time.process_time() - began


def _in_workers(plan: Plan, batches: Iterator[range], jobs: int) -> Generator[_Done, None, None]:
    # A pool would do, but it can neither end a hung worker nor get its error report.
    with ExitStack() as stack:
        busy = [_spawn(plan, stack) for _ in range(jobs)]
        try:
            for pipe in busy:
                pipe.send(next(batches))
            while busy:
                ready: list[_Pipe] = wait(busy)
                for pipe in ready:
                    done = pipe.recv()
                    if isinstance(done, str):
                        raise BadBot(done)
                    yield done
                    if batch := next(batches, None):
                        pipe.send(batch)
                    else:
                        busy.remove(pipe)
        except (EOFError, OSError):
            raise BadBot("a process that was playing the games died") from None


def _spawn(plan: Plan, stack: ExitStack) -> _Pipe:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_work, args=(plan, theirs), daemon=True)
    # Else a bot that walks through a set of creatures would play differently in every process.
    before = os.environ.get("PYTHONHASHSEED")
    os.environ["PYTHONHASHSEED"] = "0"
    try:
        process.start()
    finally:
        if before is None:
            del os.environ["PYTHONHASHSEED"]
        else:
            os.environ["PYTHONHASHSEED"] = before
    theirs.close()
    stack.callback(ours.close)
    stack.callback(process.join)
    stack.callback(process.kill)
    return ours


def _work(plan: Plan, pipe: _Pipe) -> None:
    prepare_child_process()
    files: dict[str, Callable[[], SupervisedBot]] = {}
    with suppress(EOFError, OSError):  # The parent has gone.
        games = pipe.recv()
        try:
            if plan.files:
                supervisor = Supervisor(pipe.send, exit_if_blocked=True)
                for name in plan.files:
                    kind = load_bot(Path(name), supervisor)
                    files[name] = partial(SupervisedBot, supervisor, name, kind)
            while True:
                pipe.send(_play(plan, games, files))
                games = pipe.recv()
        except BadBot as error:
            pipe.send(str(error))
