"""Whole evenings of random comings, goings, rule changes and restarts, checked after every step.

`EVENINGS=200 pytest tests/node/test_random_evenings.py` plays more of them.
"""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from random import Random

import pytest
from msgspec.structs import astuple, replace

from p2pwild.card_protocol.public import STANDARD
from p2pwild.card_protocol.record import Reader
from p2pwild.node import commands as cmd
from p2pwild.node.local_players import OWNER
from p2pwild.rules.intents import Refused
from tests.node.room import Room

STEPS = 70
SETTLE_S = 4.5  # for a silent peer to be forgotten, and a closed game to be noticed
TRUSTING = type(STANDARD)(verify=lambda *_: True)


class Party:
    """Four laptops and their guests. Each public method is something that may happen next."""

    def __init__(self, seed):
        self.rng, self.room = Random(seed), Room()
        self.dead = []
        self.games = {}  # each finished one, by id: what its record gives each player
        self.happened = Counter()
        self._guests = 0
        self._removed = []
        for name in ("Ana", "Bo", "Cy", "Di"):
            self._read_records_of(self.room.add(name)._store)
        for _ in range(self.rng.randrange(9)):
            self.guest_arrives()

    def _read_records_of(self, store):
        finish = store.finish

        def read(record):
            finish(record)
            if store.record:
                reader = Reader((line.decode() for line in store.record), TRUSTING)
                result, charter = reader.check(), reader.table.charter
                if result.finished:
                    self.games[reader.table.game] = {
                        (charter.keys[peer], charter.players[n].id): (
                            *(1, n in result.winners, result.scores[n]),
                            *(seat.meets, seat.honest),
                        )
                        for n, (peer, seat) in enumerate(
                            zip(charter.owners, reader.table.board.seats, strict=True)
                        )
                        if n not in result.left
                    }

        store.finish = read

    @property
    def at_table(self):
        return [node for node in self.room.nodes if node.lobby.seated]

    def _anybody(self, among=None):
        return self.rng.choice(self.room.nodes if among is None else among)

    def guest_arrives(self):
        self._guests += 1
        node, name = self._anybody(), f"Guest {self._guests}"
        if self._removed and self.rng.random() < 0.4:
            key, name = self._removed.pop()
            node = self._anybody([it for it in self.room.nodes if it.identity.key == key])
        node.players.add_guest(name, None, node.evening.own_players)

    def guest_is_removed(self):
        node = self._anybody([it for it in self.room.nodes if it.players.guests])
        guest = self.rng.choice(node.players.guests)
        self.room.do(node, cmd.RemovePlayer(guest.id))
        self._removed.append((node.identity.key, guest.name))

    def somebody_sits_out_or_in(self):
        node = self._anybody()
        player = self.rng.choice(
            sorted(node.players.sitting_out) or [p.id for p in node.players.all]
        )
        self.room.do(node, cmd.SitOut(player not in node.players.sitting_out, player))

    def laptop_leaves(self):
        self.room.do(self._anybody(self.at_table), cmd.Leave())

    def laptop_joins(self):
        home = [node for node in self.room.nodes if not node.lobby.seated]
        self.room.do(self._anybody(home), cmd.Join("den"))

    def laptop_dies(self):
        self.dead.append(self._anybody(self.room.nodes[1:]))
        self.room.remove(self.dead[-1])

    def laptop_restarts(self):
        self.room.restart(self.dead.pop(0) if self.dead else self._anybody())

    def rule_changes(self):
        node = self._anybody(self.at_table)
        bonus = not node.lobby.options.mating_bonus
        self.room.do(node, cmd.SetOptions(replace(node.lobby.options, mating_bonus=bonus)))

    def laptop_is_left_off_or_taken_back(self):
        objecting = [node for node in (*self.room.nodes, *self.dead) if node.lobby.me.left_off]
        node = self._anybody([it for it in objecting or self.at_table if it in self.at_table])
        other = node.lobby.me.left_off or [self._anybody(self.at_table).identity.key]
        # One objection at a time: two who leave each other off rightly see different rosters.
        if objecting or (node.players[OWNER].name == "Ana" and other != [node.identity.key]):
            self.room.do(node, cmd.LeaveOff(other[0].hex(), not objecting))

    def all_do_as_their_screens_say(self):
        """With nothing else happening, this must always lead to a game."""
        room = self.room
        for node in self.at_table:
            if node.session and room.game(node).paused:
                room.do(node, cmd.GiveUp())
                room.run(2)
        if any(node.running for node in room.nodes):
            room.play_through(*room.nodes)
            for _ in range(3):  # absent players hold the rest up until their duties lapse
                for node in (it for it in room.nodes if it.running):
                    with suppress(Refused):
                        room.do(
                            node,
                            cmd.Hurry() if room.view(node).phase == "reading" else cmd.Adjourn(),
                        )
                if any(node.running for node in room.nodes):
                    room.run(13)
                    room.play_through(*room.nodes)
            assert not any(node.running for node in room.nodes)
            return
        speakers = [node for node in self.at_table if room.snapshot(node).prospect.may_agree]
        for node in speakers:
            if node.session:
                room.do(node, cmd.Rematch())
        for node in speakers:
            if not node.running and room.told(node)[-1].startswith("next.agree"):
                room.do(node, cmd.SetReady(terms=room.lobby(node).terms))
        room.run(0.5)
        assert all(node.running for node in speakers)

    # The checks

    def check_totals(self):
        counted = defaultdict(set)  # by game: the live peers that saw it end
        for node in self.room.nodes:
            for scores in node.evening.scores.saved.games:
                if node.identity.key in {it.key for it in scores} and node.lobby.seated:
                    counted[scores[0].game].add(node)
        for node in self.room.nodes:
            me = node.lobby.me
            untold = {me.playing, *me.unscored}
            if node.lobby.seated and node.lobby.has_say:  # whoever could tell it, has
                assert not any(it.lobby.has_say for game in me.unscored for it in counted[game])
            for player in me.players:
                rows = [
                    game[me.key, player.id]
                    for id, game in self.games.items()
                    if (me.key, player.id) in game and id not in untold
                ]
                assert astuple(player.tally) == tuple(map(sum, zip((0,) * 5, *rows, strict=True)))

    def check_agreement(self):
        room = self.room
        names = {player.name for node in self.at_table for player in node.players.all}
        for node in self.at_table:
            snapshot, first = room.snapshot(node), self.at_table[0]
            assert room.places(node) == room.places(first) and set(room.places(node)) == names
            assert all(it.gone == (it.player.name not in names) for it in snapshot.evening.totals)
            if not any(
                it.lobby.me.unscored or it.lobby.me.playing in self.games for it in room.nodes
            ):
                totals = [{n: it.get(n) for n in names} for it in map(room.totals, (node, first))]
                assert totals[0] == totals[1]
            assert sum(place == "seated" for place in room.places(node).values()) <= 8
            if not any(it.running for it in room.nodes):
                assert snapshot.lobby.options == room.lobby(first).options

    def check_next_steps(self):
        room = self.room
        agreeing = [
            it.players[OWNER].name
            for it in self.at_table
            if room.snapshot(it).prospect.may_agree and not room.lobby(it).ready
        ]
        for node in room.nodes:
            for player in node.players.all:
                seen = room.snapshot(node, player.id)
                if seen.stage == "home":
                    assert seen.evening.table == "den"
                    continue
                it, game = seen.prospect, seen.game
                self.happened[it.place] += 1
                if it.place == "playing":
                    assert game.view.me is not None and not game.summary
                elif it.place == "seated":
                    assert it.waiting and not it.standing
                else:
                    assert it.standing
                if it.waiting and it.waiting.key == "next.waiting":
                    assert set(it.waiting.values["names"].split(", ")) <= set(agreeing)
                if game and game.paused:
                    self.happened["paused"] += 1
                    assert any(wait.duty is None for wait in game.waits)


EVENTS = {
    Party.guest_arrives: 4,
    Party.guest_is_removed: 2,
    Party.somebody_sits_out_or_in: 2,
    Party.laptop_leaves: 1,
    Party.laptop_joins: 3,
    Party.laptop_dies: 2,
    Party.laptop_restarts: 4,
    Party.rule_changes: 2,
    Party.laptop_is_left_off_or_taken_back: 2,
    Party.all_do_as_their_screens_say: 7,
}


@pytest.mark.parametrize("seed", range(int(os.environ.get("EVENINGS", "3"))))
def test_an_evening_keeps_its_totals_its_roster_and_a_way_forward(seed):
    party = Party(seed)
    for event in party.rng.choices(list(EVENTS), EVENTS.values(), k=STEPS):
        party.room.run()
        print(party.room.now, event.__name__)
        with suppress(Refused, IndexError):  # not now, or nobody to whom it could happen
            event(party)
        party.room.run(SETTLE_S)
        party.room.frames.clear()
        party.check_totals()
        party.check_agreement()
        party.check_next_steps()
    assert party.games and party.happened["playing"] and party.happened["seated"]
