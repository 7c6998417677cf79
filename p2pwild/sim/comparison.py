"""What a reveal scheme costs, and what it lets a cheat get away with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from p2pwild.node.wire import read_frame
from p2pwild.rules.events import Met
from p2pwild.rules.view import Meet
from p2pwild.sim.campaign import Recipe
from p2pwild.sim.host import Host
from p2pwild.sim.mistakes import Broken
from p2pwild.sim.plugins import find_cheat, find_scheme
from p2pwild.sim.world import World


@dataclass
class Sample:
    """One game's measurements."""

    flips_ms: list[float] = field(default_factory=list)
    meets: int = 0
    messages: int = 0
    bytes: int = 0
    attempts: int = 0
    got_away: int = 0
    failure: str | None = None


class Row(Struct, frozen=True, tag="comparison", tag_field="event"):
    """One scheme against one cheat on one network, over several games."""

    scheme: str
    cheat: str
    network: str
    games: int
    median_ms: float | None  # from the second offer's signing to an honest owner seeing both cards
    p95_ms: float | None
    messages_per_meet: float  # all that the table sent in its games, divided by its locked meets
    bytes_per_meet: float
    attempts: int
    saw_and_hid: int
    broken: int


def measure(job: tuple[Recipe, int]) -> Sample:
    recipe, seed = job
    sample = Sample()
    shown_at: dict[tuple[int, int], float] = {}  # by host and meet
    worlds: list[World] = []

    def count(sender: Host, to: Host, sent: float, received: float, frame: bytes) -> None:
        read = read_frame(frame)
        if read.game:
            sample.messages += len(read.messages)
            sample.bytes += len(frame)

    def look(host: Host) -> None:
        world, session = worlds[0], host.node and host.node.session
        if not session or host.number in world.scenario.cheaters:
            return
        view = session.view(None, world.now, early_cards=True)
        mine = set(session.numbers.values())
        meets: list[Met | Meet] = [*view.history[-len(view.seats) :], *view.meets]
        for meet in meets:
            if meet.cards and None not in meet.cards and mine.intersection(meet.seats):
                shown_at.setdefault((host.number, meet.number), world.now)

    def prepare(world: World) -> None:
        worlds.append(world)
        world.taps.append(count)
        world.after_step = look

    try:
        outcome = recipe.play(seed, prepare)
    except Broken as broken:
        return Sample(failure=f"{broken}\n    {recipe.command(seed)}")
    agreed_at = worlds[0].referees[outcome.table.game].agreed_at
    sample.flips_ms = [
        1000 * (at - agreed_at[n]) for (_, n), at in shown_at.items() if n in agreed_at
    ]
    sample.meets = outcome.table.board.meets_locked
    sample.attempts, sample.got_away = outcome.attempts, outcome.got_away
    return sample


def summarise(recipe: Recipe, samples: Sequence[Sample]) -> Row:
    flips = sorted(ms for sample in samples for ms in sample.flips_ms)
    meets = max(1, sum(sample.meets for sample in samples))

    def percentile(share: float) -> float | None:
        return round(flips[math.ceil(share * len(flips)) - 1], 1) if flips else None

    return Row(
        scheme=find_scheme(recipe.reveal).name,
        cheat="none" if recipe.cheat == "none" else find_cheat(recipe.cheat).name,
        network=recipe.network or "lan",
        games=len(samples),
        median_ms=percentile(0.5),
        p95_ms=percentile(0.95),
        messages_per_meet=round(sum(sample.messages for sample in samples) / meets, 1),
        bytes_per_meet=round(sum(sample.bytes for sample in samples) / meets),
        attempts=sum(sample.attempts for sample in samples),
        saw_and_hid=sum(sample.got_away for sample in samples),
        broken=sum(sample.failure is not None for sample in samples),
    )
