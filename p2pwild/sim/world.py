"""A virtual clock and network, on which real nodes play, and faults strike."""

import heapq
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from itertools import combinations, count
from random import Random
from typing import Literal

from p2pwild.bots.catalogue import PEER_NAMES
from p2pwild.card_protocol.public import Table
from p2pwild.consensus.genesis import game_id
from p2pwild.consensus.messages import Message
from p2pwild.crypto.encoding import Malformed
from p2pwild.node.game import Game, Parts, Start
from p2pwild.node.held_frames import Frames
from p2pwild.node.wire import Frame, read_frame
from p2pwild.sim.cheat import CheatingGame
from p2pwild.sim.coalition import Coalition
from p2pwild.sim.host import Host, MemoryStore
from p2pwild.sim.mistakes import Broken, guarded
from p2pwild.sim.orders.hosted import Hosting
from p2pwild.sim.orders.referee import OrderReferee
from p2pwild.sim.parts import CachingIdentity, SignatureCache
from p2pwild.sim.referee import Referee, RefereedGame
from p2pwild.sim.scenario import Fault, Scenario

MAX_STEPS_AT_ONCE = 200  # by one host with no time passing; a live peer would be spinning
RECOVERY_S = 10.0  # after a fault has healed, before the network counts as healthy

Tap = Callable[[Host, Host, float, float, bytes], None]  # from, to, sent, received, frame
Loss = Literal["lost", "dropped", "link", "down"]  # by chance, silent fault, closed link or crash
LossTap = Callable[[Host, Host, float, bytes, Loss], None]  # from, to, sent, frame, why


@lru_cache(maxsize=64)
def _read_once(frame: bytes) -> Frame | bytes:
    """A broadcast is parsed once for all its readers. Each is left to refuse a malformed one."""
    try:
        return read_frame(frame)
    except Malformed:
        return frame


class World:
    """Owns the clock, the hosts, the links between them, and a referee for each game."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.now = 0.0
        self.rng = Random(f"network {scenario.seed}")
        rngs = [Random(f"host {n} of {scenario.seed}") for n in range(len(scenario.seats))]
        cache, schemes = SignatureCache(), {scenario.scheme.name: guarded(scenario.scheme)}
        self.parts = replace(scenario.parts, schemes=schemes, verify=cache.verify)
        self.hosts = [
            Host(n, CachingIdentity(rng.randbytes(32), cache), rng) for n, rng in enumerate(rngs)
        ]
        self.referees: dict[bytes, Referee] = {}
        self.coalitions: dict[bytes, Coalition] = {}  # by game, as are the referees
        self.taps: list[Tap] = []
        self.loss_taps: list[LossTap] = []
        self.fault_taps: list[Callable[[Fault], None]] = []  # told as each really strikes
        self.after_step: Callable[[Host], None] = lambda host: None
        self._queue: list[tuple[float, int, Callable[[], None]]] = []
        self._hostings: dict[bytes, Hosting] = {}  # by game, under another order than Simplex
        self._tickets = count()
        self._to_step: dict[Host, None] = {}
        self._routes: dict[tuple[Host, bytes], Host] = {}  # the links that are up
        self._cut: Counter[tuple[Host, Host]] = Counter()  # closed, and both ends know
        self._dropping: Counter[tuple[Host, Host]] = Counter()  # silently dropping, one way
        self._last_arrival: dict[tuple[Host, Host], float] = {}
        for host in self.hosts:
            self._boot(host)
        for fault in scenario.faults:
            self.at(fault.at_s, partial(self._start_fault, fault))

    def at(self, time: float, happen: Callable[[], None]) -> None:
        heapq.heappush(self._queue, (time, next(self._tickets), happen))

    def run(self, until: Callable[[], bool], limit_s: float) -> bool:
        """False if the time ran out first."""
        queue, steps = self._queue, 0
        while not until():
            while queue and queue[0][0] <= self.now:
                heapq.heappop(queue)[2]()
            due, self._to_step = self._to_step, {}
            for host in due:
                self._step(host)
            if not queue or queue[0][0] > limit_s:
                return until()
            steps = steps + 1 if queue[0][0] <= self.now else 0
            if steps > MAX_STEPS_AT_ONCE:
                raise Broken("No host", "a peer spins without waiting")
            self.now = max(self.now, queue[0][0])
        return True

    # Hosts

    def _boot(self, host: Host) -> None:
        host.boot(self.scenario, self.parts, partial(self._make_game, host), self.now)
        self._to_step[host] = None
        self._relink()

    def _make_game(self, host: Host, start: Start, parts: Parts) -> Game:
        cheaters, at = self.scenario.cheaters, game_id(start.signed.charter)
        if at not in self.referees:
            table = Table(start.signed.charter, parts)
            coalition = self.coalitions[at] = Coalition(PEER_NAMES[n] for n in cheaters)
            self.referees[at] = Referee(table, coalition.peers(table), self._excused)
            if order := self.scenario.order:
                referee = OrderReferee(order.name, table, coalition.peers(table), self._excused)
                self._hostings[at] = Hosting(order, referee, self.scenario.seed)
        if at in self._hostings:
            parts = replace(parts, consensus=self._hostings[at].consensus)
        game: Game
        if kind := cheaters.get(host.number):
            game = CheatingGame(kind, lambda _: None, start, parts, self.coalitions[at])
        else:
            game = RefereedGame(self.referees[at], start, parts)
            game.slow_disk = self.scenario.sync_s > 0
        if game.secrets:
            self.referees[at].secrets[game.secrets.peer] = game.secrets
        return game

    def _excused(self, key: bytes) -> bool:
        """Whether a fault could be why this key's peer is late: any recent one, or its own end."""
        number = next(host.number for host in self.hosts if host.identity.key == key)
        return self.scenario.harsh or any(
            number in fault.hosts
            if fault.kind in ("death", "leave")
            else 0 <= self.now - fault.at_s <= fault.for_s + RECOVERY_S
            for fault in self.scenario.faults
        )

    def _step(self, host: Host) -> None:
        node = host.node
        if node is None or self.now < host.paused_until:
            return
        game = node.running
        signed = game.consensus.next_seq if game else 0
        host.store.slow = self.scenario.sync_s > 0
        frames = node.step(self.now)
        if game and game.table.result:
            host.ended = game.table
        if host.store.slow:
            self._run_disk(host)
            self._show_referee(host, node.running or node.last, frames)
        if game and game.me is not None:
            for seq in range(signed, game.consensus.next_seq):
                self.referees[game.id].signed_at[game.me, seq] = self.now
        for key, frame in frames:
            self._send(host, self._routes[host, key], frame)
        wake_at = self._on_tick(max(self.now, node.deadline(self.now)))
        if wake_at != host.wake_at or wake_at <= self.now:
            host.wake_at = wake_at
            self.at(wake_at, partial(self._wake, host, wake_at))
        if isinstance(game, CheatingGame) and game.redialling:
            game.redialling = False
            self._break_links(self._cut, [(host, other) for other in self.hosts], self.now)
        self.after_step(host)

    def _show_referee(self, host: Host, game: Game | None, frames: Frames) -> None:
        """With a slow disk, only what has left a host, or is safe on its disk, counts."""
        if isinstance(game, RefereedGame):
            read = map(read_frame, dict.fromkeys(frame for _, frame in frames))
            sent = (it for frame in read if frame.game == game.id for it in frame.messages)
            game.show((it for it in sent if isinstance(it, Message)), not host.store.syncing)

    def _run_disk(self, host: Host) -> None:
        """As on a live peer, one sync runs at a time, for all that was asked before it began."""
        if host.store.syncing and not host.disk_busy:
            host.disk_busy = True
            done_at = self._on_tick(self.now + self.scenario.sync_s)
            self.at(done_at, partial(self._end_sync, host, host.store.asked))

    def _end_sync(self, host: Host, number: int) -> None:
        host.disk_busy = False
        host.store.end_sync(number)
        self._run_disk(host)
        self._to_step[host] = None

    def _wake(self, host: Host, time: float) -> None:
        if time in (host.wake_at, host.paused_until):
            self._to_step[host] = None

    def _on_tick(self, time: float) -> float:
        tick_s = self.scenario.network.tick_s
        return max(time, math.ceil(time / tick_s) * tick_s)

    # Links

    def _send(self, sender: Host, to: Host, frame: bytes) -> None:
        network, random = self.scenario.network, self.rng.random
        if (dropped := self._dropping.get((sender, to))) or random() < network.losses:
            self._lose(sender, to, self.now, frame, "dropped" if dropped else "lost")
            return
        for _ in range(2 if random() < network.duplicates else 1):
            spike_s = 0.1 + 0.2 * random() if random() < network.spikes else 0.0
            arrival = self._on_tick(
                self.now + network.delay_s + network.jitter_s * random() + spike_s
            )
            if not network.reorders:
                arrival = max(arrival, self._last_arrival.get((sender, to), 0.0))
                self._last_arrival[sender, to] = arrival
            lives = (sender.life, to.life)
            self.at(arrival, partial(self._deliver, sender, to, lives, self.now, frame))

    def _deliver(
        self, sender: Host, to: Host, lives: tuple[int, int], sent: float, frame: bytes
    ) -> None:
        if to.node is None or lives != (sender.life, to.life):
            self._lose(sender, to, sent, frame, "down")  # so a crash cuts a broadcast short
        elif self.now < to.paused_until:
            self.at(to.paused_until, partial(self._deliver, sender, to, lives, sent, frame))
        elif self._routes.get((to, sender.identity.key)) is sender:
            for tap in self.taps:
                tap(sender, to, sent, self.now, frame)
            if to.node.router.receive(sender.identity.key, _read_once(frame), self.now):
                self._to_step[to] = None
        else:
            self._lose(sender, to, sent, frame, "link")

    def _lose(self, sender: Host, to: Host, sent: float, frame: bytes, why: Loss) -> None:
        for tap in self.loss_taps:
            tap(sender, to, sent, frame, why)

    def _relink(self) -> None:
        wanted = {
            (a, b.identity.key): b
            for pair in combinations(self.hosts, 2)
            for a, b in (pair, pair[::-1])
            if a.node and b.node and a.number != b.number and not self._cut[a, b] + self._cut[b, a]
        }
        before, self._routes = self._routes, wanted
        for host, key in dict.fromkeys([*before, *wanted]):
            if host.node and before.get((host, key)) is not wanted.get((host, key)):
                router = host.node.router
                (router.link_up if (host, key) in wanted else router.link_down)(key)
                self._to_step[host] = None

    # Faults

    def _start_fault(self, fault: Fault) -> None:
        hosts = [self.hosts[number] for number in fault.hosts]
        others = [host for host in self.hosts if host not in hosts]
        until = self.now + fault.for_s
        match fault.kind:
            case "cut":
                self._break_links(self._cut, [(hosts[0], hosts[1])], until)
            case "one_way":
                self._break_links(self._dropping, [(hosts[0], hosts[1])], until)
            case "partition":
                across = [pair for a in hosts for b in others for pair in ((a, b), (b, a))]
                if fault.silent is None:
                    fault = replace(fault, silent=self.rng.choice((False, True)))
                self._break_links(self._dropping if fault.silent else self._cut, across, until)
            case "pause":
                hosts[0].paused_until = until = max(until, hosts[0].paused_until)
                self.at(until, partial(self._wake, hosts[0], until))
            case "crash" | "blackout":
                for host in hosts:
                    if not host.finished:  # a finished peer has no seat to come back to
                        self.crash(host)
                        self.at(until + self.rng.random() * 0.3, partial(self._restart, host))
            case "death" | "leave":
                for host in hosts:
                    self._remove_for_good(fault, host)
                return
            case "twins":
                if not self._start_twin(hosts, others, until):
                    return
        self._struck(fault)

    def _struck(self, fault: Fault) -> None:
        for tap in self.fault_taps:
            tap(fault)

    def _remove_for_good(self, fault: Fault, host: Host) -> None:
        """Set-up needs every peer, so nobody goes for good before all have been dealt."""
        if any(other.finished for other in self.hosts):
            return
        if host.node is None or not all(h.node and h.node.lobby.me.dealt for h in self.hosts):
            self.at(self.now + 0.5, partial(self._remove_for_good, fault, host))
            return
        self._struck(replace(fault, hosts=(host.number,)))
        if fault.kind == "death":
            self.crash(host)
        else:
            host.left = True
            host.node.leave(self.now)
            self._to_step[host] = None

    def _break_links(
        self, how: Counter[tuple[Host, Host]], pairs: list[tuple[Host, Host]], until: float
    ) -> None:
        def mend() -> None:
            how.subtract(pairs)
            self._relink()

        how.update(pairs)
        self._relink()
        self.at(until, mend)

    def crash(self, host: Host) -> None:
        host.crash()
        self._relink()

    def _restart(self, host: Host) -> None:
        host.down -= 1
        if not host.down:
            self._boot(host)

    def _start_twin(self, side: list[Host], others: list[Host], until: float) -> bool:
        cheater = others[-1]
        if not (cheater.node and cheater.node.lobby.me.dealt) or cheater.finished:
            return False
        store = MemoryStore(cheater.store.start, list(cheater.store.entries))
        twin = Host(cheater.number, cheater.identity, Random(self.rng.random()), store)
        self.hosts.append(twin)
        self.at(until, partial(self.crash, twin))
        self._break_links(self._cut, [(a, b) for a in (*side, twin) for b in others], until)
        self._boot(twin)
        return True
