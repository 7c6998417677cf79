"""Plays one scenario to its end, and judges it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from p2pwild.card_protocol.public import Table
from p2pwild.card_protocol.record import Reader
from p2pwild.card_protocol.record_lines import BadRecord
from p2pwild.rules.charter import STRONG_REVEAL
from p2pwild.rules.events import Result
from p2pwild.sim.cheat import Verdict
from p2pwild.sim.host import Host
from p2pwild.sim.referee import Broken, Referee
from p2pwild.sim.scenario import Scenario
from p2pwild.sim.verdicts import verdict_on
from p2pwild.sim.world import World

TIME_LIMIT_S = 400.0

logging.getLogger("p2pwild").addHandler(logging.NullHandler())  # cheats get a lot dropped


@dataclass(frozen=True)
class Outcome:
    """How a simulated game ended, and how its cheat fared."""

    table: Table  # an honest peer's, at the end
    record: bytes | None  # that peer's; None if the set-up was called off
    verdict: Verdict | None  # on the cheat, if there was one
    attempts: int
    peeks: int  # meets in which the cheat read its partner's card
    got_away: int  # those in which it also kept its own hidden, and was not expelled
    seconds: float  # on the virtual clock

    @property
    def result(self) -> Result | None:
        return self.table.result


def simulate(scenario: Scenario, prepare: Callable[[World], None] = lambda world: None) -> Outcome:
    """Raises `Broken` if a promise did not hold, or if the game did not end once faults healed."""
    world = World(scenario)
    prepare(world)
    honest = [host for host in world.hosts if host.number != scenario.cheater]
    healed_at = max((fault.at_s + fault.for_s + 0.3 for fault in scenario.faults), default=0.0)

    def over() -> bool:
        # With no fault left to end, a host that is down is dead for good.
        waited_for = [h for h in honest if not h.left and (h.node or world.now <= healed_at)]
        done = all(host.finished and not _unaware_of_fork(world, host) for host in waited_for)
        return done or _called_off(honest) is not None

    if not world.run(over, TIME_LIMIT_S):
        raise Broken("No host", f"the game is stuck: {'; '.join(map(_describe, world.hosts))}")
    return _judge(world, [host for host in honest if not host.left])


def _unaware_of_fork(world: World, host: Host) -> bool:
    """Even a finished peer must learn of a fork. It is told once, so that needs reliable links."""
    game = host.node and host.node.last
    if not game or world.scenario.network.losses:
        return False
    return world.referees[game.id].forked and not game.forked


def _called_off(honest: list[Host]) -> Table | None:
    """The table of a set-up that a conviction voided. Its peers would wait for a new player."""
    tables = (host.node.last.table for host in honest if host.node and host.node.last)
    return next((table for table in tables if table.void and table.expelled), None)


def _judge(world: World, honest: list[Host]) -> Outcome:
    scenario = world.scenario
    done = [
        (h.node.last.table, h.store.record) for h in honest if h.node and h.node.last and h.finished
    ]
    void = _called_off(honest)
    table, lines = (void, None) if void else done[0]
    referee = world.referees[table.game]
    cheats = [cheat for game, cheat in world.cheats if game == table.game]
    seen = {number for cheat in cheats for number in cheat.seen}
    got_away = referee.got_away(seen)
    if lines and table.result:
        _check_endings(referee, [table.result for table, _ in done if table.result])
        try:
            again = Reader(map(bytes.decode, lines), world.parts).check()
        except BadRecord as error:
            raise Broken("Accountable", f"an honest peer's record is {error}") from None
        if again != table.result:
            raise Broken("Accountable", "the record gives another result than the game did")
    if got_away and scenario.scheme.name == STRONG_REVEAL and not referee.forked:
        raise Broken("Fair meet", f"the cheat saw a card in meet {got_away[0]}, and hid its own")
    return Outcome(
        table,
        b"".join(lines) if lines else None,
        None if referee.cheater is None else verdict_on(table, referee.cheater),
        sum(cheat.attempts for cheat in cheats),
        len(seen),
        len(got_away),
        world.now,
    )


def _check_endings(referee: Referee, results: list[Result]) -> None:
    endings = {result.ending for result in results}
    if referee.forked:
        if "forked" not in endings:
            raise Broken("One history", "the log forked, and nobody stopped with proof")
    elif len(referee.table.peers) == 3 and referee.cheater is not None and endings == {"forked"}:
        pass  # both stopped on the proof before either had taken the other branch
    elif len(referee.table.peers) == 2 and referee.cheater is not None and endings == {"abandoned"}:
        pass  # of two peers, either can void the game
    elif len(set(results)) > 1:
        raise Broken("One history", f"honest peers end differently: {sorted(endings)}")
    elif not results[0].finished:
        raise Broken("No host", f"a connected quorum ended with '{results[0].ending}'")


def _describe(host: Host) -> str:
    game = host.node and host.node.running
    if not game:
        state = "down" if host.node is None else "finished" if host.finished else "in the lobby"
        return f"host {host.number} is {state}"
    owed = [(duty.kind, duty.peer) for duty in game.table.duties()]
    where = f"view {game.consensus.view}, final {game.consensus.chain.final_view}"
    return f"host {host.number} is peer {game.me}, {game.table.phase}, {where}, owed {owed}"
