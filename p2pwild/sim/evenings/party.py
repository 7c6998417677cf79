"""Laptops with people at them, and all that can happen to those people in an evening."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from random import Random

import msgspec

from p2pwild.bots.catalogue import PEER_NAMES
from p2pwild.evening.local_players import OWNER, LocalPlayers
from p2pwild.lobby.consent import Consent
from p2pwild.lobby.friends import Friends
from p2pwild.lobby.presence import MAX_GUESTS
from p2pwild.node import commands as cmd
from p2pwild.node.node import Node
from p2pwild.rules.charter import Options, Player
from p2pwild.rules.intents import Intent, Refused
from p2pwild.sim.evenings.habits import choose
from p2pwild.sim.games.scenario import Scenario
from p2pwild.sim.games.stage import Stage
from p2pwild.sim.mistakes import Broken
from p2pwild.sim.world.faults import draw_fault
from p2pwild.sim.world.host import Host
from p2pwild.views.snapshot import Snapshot
from p2pwild.views.snapshots import Snapshots

TABLE = "Den"
LOOK_EVERY_S = 0.4
GIVE_UP_AFTER_S = 15.0  # of a pause
RESTART_S = 0.3  # the longest that a laptop takes to start again, once a fault has passed

# A screen shows moves before they are final, and a hand while it is being dealt or given up.
_TOO_EARLY_OR_LATE = ("not_dealt", "not_playing", "not_seated")


class Laptops(Stage):
    """Owns what its people know: who dozes, who went home, and when each evening began."""

    def __init__(self, scenario: Scenario) -> None:
        self.playing = True  # or everybody is talking, and nobody touches a screen
        self.healed_at = 0.0
        self.dozing: set[str] = set()  # by name, and no two people here share one
        self.switched_off: list[Host] = []
        self.fresh_starts: dict[Host, int] = {}  # how many records it had at its last new evening
        self._screens: dict[Host, Snapshots] = {}
        self._gone_guests: list[tuple[Host, str]] = []
        self._guest_numbers = count(1)
        self._paused_since: dict[Host, float] = {}
        self._people = Random(f"people {scenario.seed}")
        super().__init__(scenario)
        self.at(0.0, self._look)

    def _start(self, host: Host) -> Node:
        owner = Player(OWNER, PEER_NAMES[host.number], host.number, "person")
        node = self._node_of(host, LocalPlayers(owner, host.rng, None), Consent(Options(), None))
        if not host.disk.start and (not host.disk.evening or host.disk.evening.at_table):
            node.command(cmd.SitDown(TABLE), self.now)
        self._screens[host] = Snapshots(node, Friends())
        return node

    def _would_return(self, host: Host) -> bool:
        return True

    # People and their screens

    def people(self, host: Host) -> tuple[Player, ...]:
        return host.status.players if host.status else ()

    def screen(self, host: Host, player: str = OWNER) -> Snapshot:
        return self._screens[host].of(player, self.now)

    @property
    def laptops(self) -> list[Host]:
        """Those that are on, and not frozen."""
        return [it for it in self.hosts if it.node and self.now >= it.paused_until]

    @property
    def at_table(self) -> list[Host]:
        return [it for it in self.laptops if self.screen(it).lobby]

    def do(self, host: Host, step: Intent | cmd.Command | cmd.Notice, player: str = OWNER) -> None:
        if host.node is None:
            raise ValueError("that laptop is off")
        self.touch(host)
        try:
            if isinstance(step, Intent):
                host.node.play(player, step, self.now)
            else:
                host.node.command(step, self.now)
        except Refused as refused:
            if refused.reason not in _TOO_EARLY_OR_LATE:
                name = PEER_NAMES[host.number]
                raise Broken("A next step", f"{name}'s screen offered {step}: {refused}") from None

    def _look(self) -> None:
        self.at(self.now + LOOK_EVERY_S, self._look)
        for host in self.laptops:
            for person in self.people(host):
                asleep = person.name in self.dozing
                if host.status and asleep != (person.id in host.status.dozing):
                    self.do(host, cmd.SetDozing(person.id, asleep))
                elif self.playing and not asleep:
                    self._act(host, person.id)

    def _act(self, host: Host, player: str) -> None:
        seen = self.screen(host, player)
        if player == OWNER and not (seen.game and seen.game.paused):
            self._paused_since.pop(host, None)
        elif player == OWNER:
            if self.now - self._paused_since.setdefault(host, self.now) > GIVE_UP_AFTER_S:
                self.do(host, cmd.GiveUp())
            return
        if step := choose(seen, self._people):
            self.do(host, step, player)

    # What can happen

    def happenings(self) -> Iterator[tuple[int, Callable[[Host], None], list[Host]]]:
        """Each with its weight, and the laptops that it could happen to now."""
        on, seated = self.laptops, self.at_table
        free = [it for it in seated if not it.running]
        yield 3, self.guest_arrives, [it for it in on if len(self.people(it)) <= MAX_GUESTS]
        yield 1, self.guest_leaves, [it for it in on if len(self.people(it)) > 1]
        yield 2, self.somebody_dozes_or_wakes, on
        yield 2, self.somebody_sits_out_or_in, on
        yield 2, self.rules_change, [it for it in free if self._has_say(it)]
        yield 1, self.laptop_is_left_off_or_taken_back, [it for it in free if not it.number]
        yield 1, self.laptop_leaves, seated
        yield 1, self.new_evening, free
        yield 6, self.laptop_joins, [it for it in on if it not in seated]
        yield 1, self.laptop_is_switched_off, on if len(on) > 2 else []
        yield 4, self.laptop_is_switched_on, self.switched_off
        yield 4, self.fault_strikes, self.hosts[:1]

    def _has_say(self, host: Host) -> bool:
        return bool((lobby := self.screen(host).lobby) and lobby.has_say)

    def guest_arrives(self, host: Host) -> None:
        """Some have been here before."""
        name = next((name for at, name in self._gone_guests if at is host), None)
        if name and all(it.name != name for it in self.people(host)):
            self._gone_guests.remove((host, name))
        else:
            name = f"Guest {next(self._guest_numbers)}"
        self.do(host, cmd.AddGuest(name))

    def guest_leaves(self, host: Host) -> None:
        guest = self._people.choice(self.people(host)[1:])
        self.do(host, cmd.RemovePlayer(guest.id))
        self._gone_guests.append((host, guest.name))

    def somebody_dozes_or_wakes(self, host: Host) -> None:
        self.dozing = set() if self.dozing else {self._people.choice(self.people(host)).name}

    def somebody_sits_out_or_in(self, host: Host) -> None:
        out = self._sitting_out(host)
        player = self._people.choice(out or [it.id for it in self.people(host)])
        self.do(host, cmd.SitOut(not out, player))

    def _sitting_out(self, host: Host) -> list[str]:
        next_steps = {it.id: self.screen(host, it.id).next_step for it in self.people(host)}
        return [who for who, it in next_steps.items() if it and it.place == "watching"]

    def rules_change(self, host: Host) -> None:
        if lobby := self.screen(host).lobby:
            rule = self._people.choice(("mating_bonus", "spectators"))
            changed = {rule: not getattr(lobby.options, rule)}
            self.do(host, cmd.SetOptions(msgspec.structs.replace(lobby.options, **changed)))

    def laptop_is_left_off_or_taken_back(self, host: Host) -> None:
        """By one laptop only: two that leave each other off rightly see different rosters."""
        lobby = self.screen(host).lobby
        others = [it for it in (lobby.peers if lobby else ()) if not it.is_me]
        if pool := [it for it in others if it.left_off_by_me] or others:
            other = self._people.choice(pool)
            self.do(host, cmd.LeaveOff(other.key, not other.left_off_by_me))

    def laptop_leaves(self, host: Host) -> None:
        self.do(host, cmd.Leave())

    def new_evening(self, host: Host) -> None:
        self.do(host, cmd.NewEvening())
        self.fresh_starts[host] = len(host.disk.records)
        self._gone_guests = [it for it in self._gone_guests if it[0] is not host]

    def laptop_joins(self, host: Host) -> None:
        self.do(host, cmd.Join(TABLE))

    def laptop_is_switched_off(self, host: Host) -> None:
        self.switched_off.append(host)
        self.crash(host)

    def laptop_is_switched_on(self, host: Host) -> None:
        self.switched_off.remove(host)
        self.restart(host)

    def fault_strikes(self, _: Host) -> None:
        fault = replace(draw_fault(self._people, len(self.hosts)), at_s=self.now)
        self.healed_at = max(self.healed_at, self.now + fault.for_s + RESTART_S)
        self.strike(fault)

    def everybody_comes_back(self) -> None:
        """To the table, awake and wanting a seat."""
        self.dozing.clear()
        for host in list(self.switched_off):
            self.laptop_is_switched_on(host)
        for host in self.laptops:
            if host not in self.at_table:
                self.laptop_joins(host)
            for player in self._sitting_out(host):
                self.do(host, cmd.SitOut(False, player))
