"""Checks an evening's screens against its records, against each other, and for a way forward."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import astuple

from p2pwild.bots.catalogue import PEER_NAMES
from p2pwild.card_protocol.record import Reader
from p2pwild.sim.evenings.party import Laptops
from p2pwild.sim.mistakes import Broken
from p2pwild.sim.world.host import Host
from p2pwild.views.snapshot import LobbyView, Snapshot

# Faults of protocol 2, whose totals are hearsay. They are counted, and do not stop an evening.
EXPECTED = {
    "new-evening": "one laptop's new evening changes the totals on the others",
    "missed-ending": "a laptop that missed a game's end shows other totals than its record gives",
}

_Sums = tuple[int, ...]  # games, wins, points, meets and true calls


class Finding(NamedTuple):
    """Something wrong on a screen, and the name of the expected fault that explains it, if any."""

    broken: Broken
    expected: str | None = None


class _Played(NamedTuple):
    """A finished game, from its record."""

    earned: dict[str, _Sums]  # by name
    laptops: dict[str, Host]  # of each name
    holders: dict[Host, int]  # who has the record, and as which of its own


class EveningReferee:
    """Owns what the records on the laptops' disks say."""

    def __init__(self, party: Laptops) -> None:
        self._party = party
        self._games: dict[bytes, _Played] = {}
        self._read = dict.fromkeys(party.hosts, 0)

    @property
    def games(self) -> list[_Played]:
        """In the order in which they began."""
        self._read_records()
        return [self._games[it] for it in self._party.referees if it in self._games]

    def _read_records(self) -> None:
        by_key = {host.identity.key: host for host in self._party.hosts}
        for host, read in self._read.items():
            self._read[host] = len(host.disk.records)
            for number, lines in enumerate(list(host.disk.records.values())[read:], read):
                reader = Reader(map(bytes.decode, lines), self._party.parts)
                result, table = reader.check(), reader.table
                if not result.finished:
                    continue
                seats = [(seat.player.name, seat.number, seat) for seat in table.board.seats]
                earned: dict[str, _Sums] = {
                    name: (1, n in result.winners, result.scores[n], seat.meets, seat.honest)
                    for name, n, seat in seats
                    if n not in (result.left or ())
                }
                laptops = {it: by_key[table.charter.keys[table.owners[n]]] for it, n, _ in seats}
                game = self._games.setdefault(table.game, _Played(earned, laptops, {}))
                if game.earned != earned:
                    raise Broken("One history", "two records of one game give different results")
                game.holders[host] = number

    def faults(self, healed: bool) -> Iterator[Finding]:
        """Once the network has `healed`, screens must also be up to date."""
        party = self._party
        for host in party.laptops:
            yield from self._check_totals(host, healed)
            for person in party.people(host):
                if why := _dead_end(party.screen(host, person.id)):
                    yield Finding(Broken("A next step", f"{person.name} {why}"))
        for a, b in combinations(party.at_table if healed else (), 2):
            yield from self._check_agreement(a, b)

    def _check_totals(self, host: Host, healed: bool) -> Iterator[Finding]:
        """A total sums an unbroken run of its player's games, with all that this laptop played."""
        seen, since = self._party.screen(host), self._party.fresh_starts.get(host, 0)
        shown = {it.player.name: astuple(it.player.tally) for it in seen.evening.totals}
        games = self.games
        for name in sorted({name for game in games for name in game.earned}.union(shown)):
            own = [game for game in games if name in game.earned]
            due = [n for n, game in enumerate(own) if game.holders.get(host, -1) >= since]
            here = healed and seen.lobby and name in _places(seen.lobby)
            if here and own and own[-1].laptops[name] not in self._party.fresh_starts:
                due.append(len(own) - 1)
            runs = (
                own[first:last]
                for first in range(min(due, default=len(own)) + 1)
                for last in range(max(due, default=first - 1) + 1, len(own) + 1)
            )
            if shown.get(name, ()) not in (_sum(name, run) for run in runs):
                how = f"{PEER_NAMES[host.number]}'s screen gives {name} {shown.get(name)}"
                broken = Broken("True totals", f"{how}, which no run of the records adds up to")
                yield Finding(broken, self._excuse(name, host))

    def _excuse(self, name: str, *viewers: Host) -> str | None:
        for game in (it for it in self.games if name in it.earned):
            laptop = game.laptops[name]
            if any(it in self._party.fresh_starts for it in {laptop} - {*viewers} or viewers[1:]):
                return "new-evening"
            if {laptop, *viewers}.intersection(game.laptops.values()) - game.holders.keys():
                return "missed-ending"
        return None

    def _check_agreement(self, a: Host, b: Host) -> Iterator[Finding]:
        first, second = screens = self._party.screen(a), self._party.screen(b)
        if not (first.lobby and second.lobby):
            return
        who = f"{PEER_NAMES[a.number]} and {PEER_NAMES[b.number]}"
        facts = {"rosters": [_places(it) for it in (first.lobby, second.lobby)]}
        if "playing" not in facts["rosters"][0].values():
            facts["rules"] = [{"rules": it.options} for it in (first.lobby, second.lobby)]
            if first.lobby.has_say and second.lobby.has_say:  # or one has a match of its own
                facts["standings"] = [_standings(it) for it in screens]
        for what, (one, other) in facts.items():
            if one != other:
                yield Finding(Broken("One evening", f"{who} see different {what}: {one}, {other}"))
        totals = [{it.player.name: it.player.tally for it in s.evening.totals} for s in screens]
        for name in facts["rosters"][0]:
            if totals[0].get(name) != totals[1].get(name):
                broken = Broken("One evening", f"{who} see different totals for {name}")
                yield Finding(broken, self._excuse(name, a, b) or self._excuse(name, b, a))


def _sum(name: str, games: list[_Played]) -> _Sums:
    return tuple(map(sum, zip(*(game.earned[name] for game in games), strict=True)))


def _places(lobby: LobbyView) -> dict[str, object]:
    return {p.name: at for it in lobby.peers for p, at in zip(it.players, it.places, strict=True)}


def _standings(seen: Snapshot) -> dict[str, object]:
    return {it.player.name: it.player.tally for it in (seen.match.standings if seen.match else ())}


def _dead_end(seen: Snapshot) -> str | None:
    """How a screen leaves its person with nothing to do, and nothing to wait for."""
    next_step, game = seen.next_step, seen.game
    if seen.stage == "home":
        return None
    if next_step is None:
        return "is at a table, and is told nothing"
    if game and game.paused and all(wait.duty for wait in game.waits):
        return "sees a pause, and not whom it waits for"
    if next_step.place == "playing":
        return None if game and game.view.me is not None else "is in a game that is not on screen"
    if next_step.place == "seated":
        return None if next_step.waiting else "has a seat, and is not told what the game waits for"
    return None if next_step.standing else "has no seat, and is not told why"
