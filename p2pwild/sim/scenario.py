"""The table, network, faults and cheat of one simulated game, all drawn from one seed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Literal

from p2pwild.card_protocol.reveal import SCHEMES, Reveal
from p2pwild.consensus.committee import quorum
from p2pwild.node.game import Parts
from p2pwild.rules.cards import MAX_SEATS, MIN_SEATS
from p2pwild.rules.charter import STRONG_REVEAL, Options
from p2pwild.rules.deck import built_in_deck
from p2pwild.sim.cheat import Cheat
from p2pwild.sim.cheats import LONERS
from p2pwild.sim.coalition import seated
from p2pwild.sim.orders.order import Order

FaultKind = Literal[
    "cut", "one_way", "partition", "pause", "crash", "blackout", "death", "leave", "twins"
]

_PEER_WEIGHTS = (4, 26, 41, 23, 3, 1, 1, 1)  # small tables are quick, and their quorums thin
_SYNCS_S = (0.0,) * 8 + (0.02, 0.1)  # on a slow disk, a crash can strike in the middle of a sync
_LASTING_FAULTS: tuple[FaultKind, ...] = ("death", "death", "leave")
_PASSING_FAULTS: tuple[FaultKind, ...] = (
    "cut",
    "one_way",
    "partition",
    "pause",
    "crash",
    "crash",
    "blackout",
)


@dataclass(frozen=True)
class Network:
    """One-way delays in seconds. Links keep their order, like TCP, unless `reorders`."""

    name: str
    delay_s: float
    jitter_s: float = 0.0
    spikes: float = 0.0  # the share of frames that are 100 to 300 ms late
    reorders: bool = False
    duplicates: float = 0.0
    losses: float = 0.0
    tick_s: float = 0.0001  # frames that arrive within one tick are handled together


NETWORKS = {
    network.name: network
    for network in (
        Network("lan", 0.002),
        Network("wifi", 0.002, 0.002, spikes=0.02),
        Network("slow", 0.02, 0.04, spikes=0.02, tick_s=0.04),
        Network("wild", 0.01, 0.08, 0.03, reorders=True, duplicates=0.03, losses=0.02, tick_s=0.04),
    )
}


@dataclass(frozen=True)
class Fault:
    """`hosts` are a link's two ends, one side of a partition, or whoever stops.

    "death" is a crash for good, and "leave" is on purpose. With "twins", the cheating host runs
    twice, one copy on each side of a partition, and so makes double votes of every kind.
    """

    kind: FaultKind
    at_s: float
    for_s: float
    hosts: tuple[int, ...]
    silent: bool | None = None  # a partition drops frames with no warning; None lets the seed say


@dataclass(frozen=True)
class Scenario:
    """The table, network, faults and cheats of one game."""

    seed: int
    seats: tuple[int, ...]  # of each host
    network: Network = NETWORKS["lan"]
    faults: tuple[Fault, ...] = ()
    cheats: tuple[type[Cheat], ...] = ()  # of the last hosts, which are one coalition
    scheme: Reveal = SCHEMES[STRONG_REVEAL]
    options: Options = field(default_factory=Options)
    pace_s: float = 0.1
    odd_moves: float = 0.0  # the share of moves that are a discard, a self-flip or a withdrawal
    parts: Parts = field(default_factory=Parts)
    order: type[Order] | None = None  # in place of Simplex
    harsh: bool = False  # its network or faults are worse than the promise of progress covers
    sync_s: float = 0.0  # how long each sync of a journal takes

    @property
    def twins(self) -> bool:
        return any(fault.kind == "twins" for fault in self.faults)

    @property
    def cheaters(self) -> dict[int, type[Cheat]]:
        """By host. Twins run the honest code, and cheat only by being two."""
        kinds = self.cheats or ((Cheat,) if self.twins else ())
        return dict(enumerate(kinds, len(self.seats) - len(kinds)))

    def with_cheats(self, kinds: Sequence[type[Cheat]]) -> "Scenario":
        """In place of the drawn cheat. The drawn faults left room for that, and not for these."""
        passing = tuple(f for f in self.faults if f.kind not in ("death", "leave", "twins"))
        return replace(self, cheats=seated(kinds, len(self.seats)), faults=passing)


def draw_scenario(seed: int, peers: int | None = None) -> Scenario:
    """Faults always, and a cheat in about half of the games."""
    rng = Random(f"scenario {seed}")
    drawn = rng.choices(range(1, MAX_SEATS + 1), _PEER_WEIGHTS)[0]
    peers = peers or drawn
    seats = [1] * peers
    while sum(seats) < MIN_SEATS or (sum(seats) < MAX_SEATS and rng.random() < 0.15):
        seats[rng.randrange(peers)] += 1
    options = Options(rng.random() < 0.5, built_in_deck() if rng.random() < 0.3 else ())
    network = NETWORKS[rng.choice(("wifi", "slow", "slow", "slow", "wild", "wild", "wild"))]
    network = replace(network, tick_s=max(network.tick_s, 0.005))  # fewer, fuller steps
    dishonesty = rng.random() if peers > 1 else 1.0
    cheats = (rng.choice(list(LONERS.values())),) if dishonesty < 0.5 else ()
    twins = 0.5 <= dishonesty < 0.56 and peers > 2
    faults = [draw_fault(rng, peers) for _ in range(rng.randint(1, 4))]
    if twins:
        side = rng.sample(range(peers - 1), (peers - 1) // 2)
        faults = [Fault("twins", rng.uniform(1, 3), rng.uniform(0.5, 4), tuple(side))]
    elif peers - 1 - len(cheats) >= quorum(peers) and rng.random() < 0.2:
        faults.append(Fault(rng.choice(_LASTING_FAULTS), rng.uniform(0, 4), 0, (0,)))
    elif peers > 2 and not cheats and rng.random() < 0.25:  # too many go home for a quorum to stay
        healed_at = max(fault.at_s + fault.for_s for fault in faults) + 2
        leavers = tuple(range(rng.randint(peers - quorum(peers) + 1, peers - 1)))
        faults.append(Fault("leave", healed_at + rng.uniform(0, 3), 0, leavers))
    odd_moves = rng.choice((0.0, 0.2, 0.4, 0.4))
    drawn_so_far = Scenario(seed, tuple(seats), network, tuple(faults), cheats, options=options)
    return replace(drawn_so_far, odd_moves=odd_moves, sync_s=rng.choice(_SYNCS_S))


def draw_fault(rng: Random, peers: int) -> Fault:
    """One that passes."""
    kind = rng.choice(_PASSING_FAULTS) if peers > 1 else "crash"
    size = {
        "cut": 2,
        "one_way": 2,
        "partition": rng.randint(1, max(1, peers // 2)),
        "blackout": peers,
    }
    # Some strike during the lobby and set-up, and some last long enough for duties to lapse.
    at_s = rng.uniform(0, 1) if rng.random() < 0.2 else rng.uniform(0.5, 6)
    for_s = rng.uniform(5, 9) if rng.random() < 0.25 else rng.uniform(0.05, 2)
    return Fault(kind, at_s, for_s, tuple(rng.sample(range(peers), size.get(kind, 1))))
