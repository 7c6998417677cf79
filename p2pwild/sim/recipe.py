"""A `Recipe` says which games to simulate. Each game is then fixed by its seed."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from p2pwild.errors import UsageError
from p2pwild.plugins.classes import split_spec
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.sim.advantage import Advantage, advantage
from p2pwild.sim.catalogue import CheatSpec, SchemeSpec, find_cheats, find_scheme
from p2pwild.sim.cheats.seating import usual_peers
from p2pwild.sim.game_report import Account, account
from p2pwild.sim.games.parts import WITHOUT
from p2pwild.sim.games.run import Outcome, Stuck, simulate
from p2pwild.sim.games.scenario import Scenario, draw_scenario, too_harsh
from p2pwild.sim.games.stage import Stage
from p2pwild.sim.mistakes import Broken
from p2pwild.sim.orders.catalogue import OrderSpec, find_order
from p2pwild.sim.replaying import obstacle, typed
from p2pwild.sim.traces.recorder import recording
from p2pwild.sim.world import networks as conditions
from p2pwild.sim.world import script
from p2pwild.sim.world.faults import Fault
from p2pwild.sim.world.networks import NETWORKS
from p2pwild.sim.world.shrinking import shrink

Prepare = Callable[[Stage], None]

_OF_SIMPLEX = ("rule-6", "author-billing")


@dataclass(frozen=True)
class Recipe:
    """The flags of `p2pwild simulate`. Whatever is None is drawn from the seed."""

    peers: int | None = None
    cheat: CheatSpec | Sequence[CheatSpec] | None = None
    reveal: SchemeSpec | None = None
    network: str | None = None
    calm: bool = False
    without: str | None = None
    order: OrderSpec | None = None
    delay: float | str | None = None  # in ms, like jitter
    jitter: float | str | None = None
    loss: float | str | None = None
    faults: str | Path | Sequence[str] | None = None  # kept as the script's lines

    def __post_init__(self) -> None:
        if self.faults is not None:  # read now, so that it travels to other processes
            object.__setattr__(self, "faults", script.lines_of(self.faults))
        if isinstance(self.cheat, list):
            object.__setattr__(self, "cheat", tuple(self.cheat))

    def scenario(self, seed: int) -> Scenario:
        if self.peers and not (isinstance(self.peers, int) and 0 < self.peers <= MAX_SEATS):
            raise UsageError(f"peers must be a whole number from 1 to {MAX_SEATS}")
        kinds = find_cheats(self.cheat) if self.cheat else ()
        chosen = self.cheat or self.faults is not None
        it = draw_scenario(seed, self.peers or (usual_peers(kinds) if chosen else None))
        if self.cheat:
            it = it.with_cheats(kinds)
        if self.calm:
            seats = (1,) * len(it.seats) if len(it.seats) > 1 else it.seats
            calm = NETWORKS["lan"]
            it = replace(it, faults=(), network=calm, seats=seats, odd_moves=0.0, sync_s=0.0)
        figures = self.delay, self.jitter, self.loss
        if self.network or figures != (None, None, None):
            it = replace(it, network=conditions.find_network(self.network, *figures))
        if self.faults is not None:
            it = replace(it, faults=script.read(script.lines_of(self.faults), len(it.seats)))
        return replace(self._with_parts(it), harsh=too_harsh(it) is not None)

    def _with_parts(self, it: Scenario) -> Scenario:
        if self.order and (order := find_order(self.order)):
            it = replace(it, order=order, sync_s=0.0)  # an order's notes are durable at once
        if self.without:
            if self.without not in WITHOUT:
                known = ", ".join(WITHOUT)
                raise UsageError(f"there is no safeguard {self.without!r}; choose from {known}")
            if it.order and self.without in _OF_SIMPLEX:
                raise UsageError(f"{self.without} is part of Simplex, and so needs --order simplex")
            it = replace(it, parts=WITHOUT[self.without])
        return replace(it, scheme=find_scheme(self.reveal)) if self.reveal else it

    def play(
        self, seed: int, prepare: Prepare = lambda world: None, *, trace: str | Path | None = None
    ) -> Outcome:
        """One game. Its trace is written even if it raises `Broken`."""
        if trace is None:
            return simulate(self.scenario(seed), prepare)
        with recording(Path(trace), self.command(seed)) as recorder:

            def both(world: Stage) -> None:
                prepare(world)
                recorder.watch(world)

            return simulate(self.scenario(seed), both)

    def advantage(self, games: int = 30) -> Advantage:
        """What its cheats gain over honest play, in the games of the first seeds."""
        return advantage(self.scenario(seed) for seed in range(games))

    def shrink(self, seed: int) -> "Recipe":
        """This recipe, with the fewest faults under which the seed still fails in the same way."""
        scenario = self.scenario(seed)

        def scripted(faults: Sequence[Fault]) -> Recipe:
            return replace(self, peers=len(scenario.seats), faults=[*map(script.write, faults)])

        failure = _failure(scenario)
        if failure is None:
            raise UsageError(f"seed {seed} keeps every promise, so there is nothing to shrink")
        return scripted(
            shrink(scenario.faults, lambda it: _failure(scripted(it).scenario(seed)) == failure)
        )

    def command(self, seed: int) -> str:
        """The command that plays this game. A comment on it says if anything is in the way."""
        words = ["p2pwild", "simulate", "--seed", str(seed)]
        for field in fields(self):
            value, flag = getattr(self, field.name), f"--{field.name}"
            if field.name == "faults" and value is not None:
                words += [flag, "; ".join(map(script.write, self.scenario(seed).faults)) or "none"]
            elif value is True:
                words.append(flag)
            elif value is not None and value is not False:
                words += [word for it in _listed(value) for word in (flag, typed(it))]
        obstacles = filter(None, map(obstacle, _plugins(self)))
        return "  # ".join([shlex.join(words), *dict.fromkeys(obstacles)])


def files_of(recipe: Recipe) -> list[str]:
    """The experimenter's own, as typed."""
    files = (split_spec(it)[0] for it in _plugins(recipe) if isinstance(it, str))
    return [it for it in files if it.endswith(".py")]


def _plugins(recipe: Recipe) -> list[object]:
    return [it for it in (*_listed(recipe.cheat), recipe.reveal, recipe.order) if it is not None]


def _listed(value: object) -> tuple[object, ...]:
    return value if isinstance(value, tuple) else (value,)


def _failure(scenario: Scenario) -> str | None:
    """The promise that the game breaks, or the kind of error that it ends in."""
    try:
        simulate(scenario)
    except Broken as broken:
        return broken.promise
    except Stuck:
        return None
    except Exception as error:
        return type(error).__name__
    return None


def report(job: tuple[Recipe, int], prepare: Prepare = lambda world: None) -> Account:
    """What came of one seed."""
    recipe, seed = job
    scenario = recipe.scenario(seed)
    facts = [f"peers: {len(scenario.seats)}", f"network: {conditions.describe(scenario.network)}"]
    facts += sorted({f"fault: {fault.kind}" for fault in scenario.faults})
    facts += [f"syncs: {scenario.sync_s * 1000:g} ms"] if scenario.sync_s else []
    optional = {"mating bonus": scenario.options.mating_bonus, "Objectives": scenario.options.deck}
    facts += [f"rules: {rule}" for rule, on in optional.items() if on]
    if why := too_harsh(scenario):
        facts.append(f"progress: not demanded, since {why}")
    found = account(scenario, prepare, baseline=bool(recipe.cheat))
    return found._replace(facts=(*facts, *found.facts))
