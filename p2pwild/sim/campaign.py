"""Many simulated games, shared among processes. Each is fixed by its seed and a `Recipe`."""

import gc
import multiprocessing
import shlex
import signal
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple, TypeVar

from p2pwild.sim.coalition import usual_peers
from p2pwild.sim.mistakes import Broken
from p2pwild.sim.parts import WITHOUT
from p2pwild.sim.plugins import find_cheats, find_scheme
from p2pwild.sim.run import Outcome, simulate
from p2pwild.sim.scenario import NETWORKS, Scenario, draw_scenario
from p2pwild.sim.world import World

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Recipe:
    """The flags of `p2pwild simulate`. Whatever is None is drawn from the seed."""

    peers: int | None = None
    cheat: str | None = None
    reveal: str | None = None
    network: str | None = None
    calm: bool = False
    without: str | None = None

    def scenario(self, seed: int) -> Scenario:
        kinds = find_cheats(self.cheat) if self.cheat else ()
        it = draw_scenario(seed, self.peers or (usual_peers(kinds) if self.cheat else None))
        if self.cheat:
            it = it.with_cheats(kinds)
        if self.calm:
            seats = (1,) * len(it.seats) if len(it.seats) > 1 else it.seats
            it = replace(it, faults=(), network=NETWORKS["lan"], seats=seats, odd_moves=0.0)
        if self.network:
            it = replace(it, network=NETWORKS[self.network])
        if self.without:
            it = replace(it, parts=WITHOUT[self.without])
        return replace(it, scheme=find_scheme(self.reveal)) if self.reveal else it

    def play(self, seed: int, prepare: Callable[[World], None] = lambda world: None) -> Outcome:
        return simulate(self.scenario(seed), prepare)

    def command(self, seed: int) -> str:
        words = ["p2pwild", "simulate", "--seed", str(seed)]
        for field in fields(self):
            if value := getattr(self, field.name):
                words += [f"--{field.name}"] + ([] if value is True else [str(value)])
        return shlex.join(words)


class Report(NamedTuple):
    """What came of one seed."""

    seed: int
    facts: tuple[str, ...]  # what the game went through, for counting
    failure: str | None


def report(
    job: tuple[Recipe, int], prepare: Callable[[World], None] = lambda world: None
) -> Report:
    recipe, seed = job
    scenario = recipe.scenario(seed)
    facts = [f"peers: {len(scenario.seats)}", f"network: {scenario.network.name}"]
    facts += sorted({f"fault: {fault.kind}" for fault in scenario.faults})
    try:
        outcome = recipe.play(seed, prepare)
    except Broken as broken:
        return Report(seed, tuple(facts), str(broken))
    except Exception:
        return Report(seed, tuple(facts), traceback.format_exc(-6).strip())
    facts.append(f"ending: {outcome.result.ending if outcome.result else 'called off'}")
    if scenario.cheats:
        facts += [f"cheat: {scenario.cheats[-1].name}", f"verdict: {outcome.verdict}"]
    return Report(seed, tuple(facts), None)


def in_parallel(work: Callable[[T], R], jobs: Sequence[T], processes: int) -> Iterator[R]:
    """In the order of `jobs`."""
    processes = min(processes, len(jobs) // 2)
    if processes < 2:
        yield from map(work, jobs)
        return
    with multiprocessing.get_context("spawn").Pool(processes, _prepare_worker) as pool:
        yield from pool.imap(work, jobs)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.freeze()
    gc.set_threshold(100_000)  # a game keeps most of what it makes, so collecting finds little
