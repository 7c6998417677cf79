"""Laptops with people at them, and all that can happen to those people in an evening."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from random import Random

import msgspec

from p2pwild.bots.catalogue import PEER_NAMES
from p2pwild.consensus.genesis import game_id
from p2pwild.crypto.encoding import encode
from p2pwild.evening.local_players import OWNER, LocalPlayers
from p2pwild.lobby.consent import Consent
from p2pwild.lobby.friends import Friends
from p2pwild.lobby.presence import MAX_GUESTS, Announcement, Presence, Unchanged
from p2pwild.node import commands as cmd
from p2pwild.node.node import Node
from p2pwild.node.wire import Frame, Wire, read_frame
from p2pwild.rules.charter import Options, Player
from p2pwild.rules.intents import Intent, Refused
from p2pwild.sim.evenings.habits import choose
from p2pwild.sim.evenings.rogues import MAX_OVERHEARD, Rogue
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
# A click may also come while the roster changes under it, or as its laptop sits down.
_TOO_EARLY_OR_LATE = ("not_dealt", "not_playing", "not_seated", "roster_changed", "checking")

Happening = tuple[int, Callable[[Host], None], list[Host]]


class Laptops(Stage):
    """Owns what its people know: who dozes, who went home, and who is not to be trusted."""

    def __init__(self, scenario: Scenario, rogue: type[Rogue] | None = None) -> None:
        """The last laptop is the `rogue`'s, as it is the scenario's cheat's."""
        self.playing = True  # or everybody is talking, and nobody touches a screen
        self.healed_at = 0.0
        self.dozing: set[str] = set()  # by name, and no two people here share one
        self.switched_off: list[Host] = []
        self.walked_out: set[tuple[Host, bytes]] = set()  # of these games, on purpose
        self.votes_to_end = False
        self.shunning = False  # everybody leaves the rogue off
        self.rogues: dict[Host, Rogue] = {}
        self._lies: tuple[Presence, Announcement] | None = None  # the rogue's last
        self._screens: dict[Host, Snapshots] = {}
        self._gone_guests: list[tuple[Host, str]] = []
        self._guest_numbers = count(1)
        self._paused_since: dict[Host, float] = {}
        self._people = Random(f"people {scenario.seed}")
        super().__init__(scenario)
        self.honest = self.hosts[:-1] if rogue or scenario.cheaters else list(self.hosts)
        if rogue:
            self.rogues[self.hosts[-1]] = rogue(Random(f"rogue {scenario.seed}"))
            self.taps.append(self._overhear)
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

    def is_still_in(self, host: Host, game: bytes) -> bool:
        start = host.disk.start
        stayed = (host, game) not in self.walked_out and game not in host.disk.records
        return stayed and start is not None and game_id(start.charter.charter) == game

    # The rogue's hooks

    def _send(self, sender: Host, to: Host, frame: bytes) -> None:
        rogue = self.rogues.get(sender)
        if rogue and rogue.lying and sender.status and (read := read_frame(frame)).game is None:
            lie = rogue.announce(sender.status.me)
            if not self._lies or self._lies[0] != lie:
                counter = 2**32 + int(self.now * 1000)
                signature = sender.identity.sign(lie.statement(counter))
                self._lies = lie, Announcement(lie, counter, signature)
            rest = (it for it in read.messages if not _speaks_for(sender, it))
            frame = encode(Frame(None, (self._lies[1], *rest, *rogue.relay())))
        super()._send(sender, to, frame)

    def _overhear(self, _: Host, to: Host, sent: float, received: float, frame: bytes) -> None:
        if (rogue := self.rogues.get(to)) and len(rogue.overheard) < MAX_OVERHEARD:
            rogue.overheard += (it for it in read_frame(frame).messages if type(it) is Announcement)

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
        if isinstance(step, cmd.Leave | cmd.GiveUp | cmd.RemovePlayer) and host.running:
            self.walked_out.add((host, host.running.id))
        try:
            if isinstance(step, Intent):
                host.node.play(player, step, self.now)
            else:
                host.node.command(step, self.now)
        except Refused as refused:
            if refused.reason not in _TOO_EARLY_OR_LATE and host in self.honest:
                name = PEER_NAMES[host.number]
                raise Broken("A next step", f"{name}'s screen offered {step}: {refused}") from None

    def _look(self) -> None:
        self.at(self.now + LOOK_EVERY_S, self._look)
        for host in self.laptops:
            rogue = self.rogues.get(host)
            lies = rogue is not None and rogue.lying
            if rogue and lies and (step := rogue.turn(self.screen(host))):
                self.do(host, step)
            elif self.shunning and host in self.honest and not host.running:
                self._shun(host)
            for person in self.people(host):
                asleep = person.name in self.dozing
                if host.status and asleep != (person.id in host.status.dozing):
                    self.do(host, cmd.SetDozing(person.id, asleep))
                elif (self.playing or lies) and not asleep:
                    self._act(host, person.id)

    def _shun(self, host: Host) -> None:
        """Leave off the dishonest, and nobody else."""
        lobby, honest = self.screen(host).lobby, {it.identity.key.hex() for it in self.honest}
        for peer in lobby.peers if lobby else ():
            if peer.left_off_by_me == (peer.key in honest):
                self.do(host, cmd.LeaveOff(peer.key, not peer.left_off_by_me))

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

    def happenings(self) -> Iterator[Happening]:
        """Each with its weight, and the laptops that it could happen to now."""
        on, seated = self.laptops, self.at_table
        free = [it for it in seated if not it.running]
        yield 3, self.guest_arrives, [it for it in on if len(self.people(it)) <= MAX_GUESTS]
        yield 1, self.guest_leaves, [it for it in on if len(self.people(it)) > 1]
        yield 2, self.somebody_dozes_or_wakes, on
        yield 2, self.somebody_sits_out_or_in, on
        yield 2, self.rules_change, [it for it in free if self._has_say(it)]
        yield 1, self.match_length_changes, [it for it in free if self._has_say(it)]
        yield 1, self.somebody_votes_to_end_the_match, [it for it in free if self._may_end(it)]
        yield 1, self.somebody_pauses, [it for it in seated if self._may_pause(it)]
        yield 1, self.laptop_is_left_off_or_taken_back, [it for it in free if not it.number]
        yield 1, self.laptop_leaves, seated
        yield 1, self.new_evening, free
        yield 1, self.laptop_is_switched_off, on if len(on) > 2 else []
        yield 4, self.somebody_gives_up, [it for it in on if it.status and it.status.paused]
        yield 4, self.fault_strikes, self.hosts[:1]
        yield 1, self.rogue_stops_lying, [it for it in self.rogues if self.rogues[it].lying]
        yield from self.arrivals()

    def arrivals(self) -> Iterator[Happening]:
        """Those that must change no match, total or rule."""
        yield 6, self.laptop_joins, [it for it in self.laptops if it not in self.at_table]
        yield 4, self.laptop_is_switched_on, self.switched_off
        yield 4, self.rogue_starts_lying, [it for it in self.rogues if not self.rogues[it].lying]

    def _may_end(self, host: Host) -> bool:
        seen = self.screen(host)
        return self._has_say(host) and bool(seen.match and seen.match.games and not _game_on(seen))

    def _may_pause(self, host: Host) -> bool:
        return bool((game := self.screen(host).game) and game.may_pause and game.paused_by is None)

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

    def match_length_changes(self, host: Host) -> None:
        self.do(host, cmd.SetMatch(self._people.randrange(4)))

    def somebody_votes_to_end_the_match(self, host: Host) -> None:
        self.votes_to_end = True
        self.do(host, cmd.EndMatch())

    def somebody_gives_up(self, host: Host) -> None:
        self.do(host, cmd.GiveUp())

    def somebody_pauses(self, host: Host) -> None:
        self.do(host, cmd.SetPaused())

    def rogue_starts_lying(self, host: Host) -> None:
        self.rogues[host].lying = True

    def rogue_stops_lying(self, host: Host) -> None:
        self.rogues[host].lying = False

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
        """To the table, awake, wanting a seat, and with no more patience for a cheat."""
        self.dozing.clear()
        self.shunning = True
        if len(self.honest) == 1 and len(self.people(self.honest[0])) == 1:
            self.guest_arrives(self.honest[0])
        for host in list(self.switched_off):
            self.laptop_is_switched_on(host)
        for host in self.laptops:
            if host not in self.at_table:
                self.laptop_joins(host)
            for player in self._sitting_out(host):
                self.do(host, cmd.SitOut(False, player))


def _speaks_for(host: Host, message: Wire) -> bool:
    own = isinstance(message, Announcement) and message.presence.key == host.identity.key
    return own or isinstance(message, Unchanged)


def _game_on(seen: Snapshot) -> bool:
    return bool(seen.lobby and any("playing" in it.places for it in seen.lobby.peers))
