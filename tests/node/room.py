"""Real nodes with people at them, linked in memory, on a clock that the test moves."""

from contextlib import suppress
from itertools import combinations
from random import Random

from p2pwild.crypto.keys import Identity
from p2pwild.i18n import Words
from p2pwild.lobby.consent import Consent
from p2pwild.node import commands as cmd
from p2pwild.node.commands import carry_out
from p2pwild.node.game import Parts
from p2pwild.node.local_players import OWNER, LocalPlayers
from p2pwild.node.node import Node
from p2pwild.rules.cards import Creature
from p2pwild.rules.charter import Options, Player
from p2pwild.rules.intents import Call, Discard, Offer, Ready, Refused
from p2pwild.sim.host import MemoryStore
from p2pwild.storage.friends import Friends
from p2pwild.views.game_view import game_view
from p2pwild.views.lobby_view import lobby_view
from p2pwild.views.snapshots import Snapshots


class Room:
    def __init__(self):
        self.now = 0.0
        self.nodes = []
        self.links = set()
        self.frames = []  # (sender, receiver, frame)
        self._made = 0
        self._secrets = {}

    def add(
        self,
        name,
        table="den",
        bot=False,
        players=None,
        wishes=None,
        link=True,
        secret=None,
        store=None,
    ):
        self._made += 1
        rng = Random(self._made)
        local = LocalPlayers(Player(OWNER, name, 0, "bot" if bot else "person"), rng, 0.05)
        if bot:
            local.drive_owner("loyal")
        secret = secret or bytes([self._made]) * 32
        identity = Identity(secret)
        consent = Consent(wishes or Options(), players)
        node = Node(identity, local, consent, store or MemoryStore(), rng.randbytes, Parts())
        if store:
            store.resume(node, self.now)
        if not node.running:
            saved = store and store.evening
            node.join(node.evening.last_table * saved.at_table if saved else table)
        self._secrets[identity.key] = secret
        self.nodes.append(node)
        for other in self.nodes[:-1] if link else ():
            self.link(node, other)
        return node

    def restart(self, node):
        """Kills it, if it is running, and starts it again from what it had synced."""
        if node in self.nodes:
            self.remove(node)
        node._store.lose_unsynced()
        name, secret = node.players[OWNER].name, self._secrets[node.identity.key]
        return self.add(name, secret=secret, store=node._store)

    def link(self, a, b):
        self.links |= {(a, b), (b, a)}
        a.router.link_up(b.identity.key)
        b.router.link_up(a.identity.key)

    def unlink(self, a, b):
        self.links -= {(a, b), (b, a)}
        a.router.link_down(b.identity.key)
        b.router.link_down(a.identity.key)

    def remove(self, node):
        self.nodes.remove(node)
        for other in self.nodes:
            self.unlink(node, other)

    def split(self):
        for a, b in combinations(self.nodes, 2):
            self.unlink(a, b)

    def tick(self):
        """Every node steps once, and its frames arrive. Returns whether any were sent."""
        mail = [(a, key, frame) for a in self.nodes for key, frame in a.step(self.now)]
        for a, key, frame in mail:
            for b in self.nodes:
                if b.identity.key == key and (a, b) in self.links:
                    self.frames.append((a, b, frame))
                    b.router.receive(a.identity.key, frame, self.now)
        return bool(mail)

    def run(self, seconds=0.0):
        until = self.now + seconds
        while True:
            for _ in range(500):
                if not self.tick() and not self.tick():
                    break
            if self.now >= until:
                return
            soonest = min(node.deadline(self.now) for node in self.nodes)
            self.now = min(until, max(soonest, self.now + 0.05))

    def do(self, node, command):
        carry_out(node, command, self.now)
        self.run()

    def ready(self, *nodes):
        self.run()
        for node in nodes:
            self.do(node, cmd.SetReady())

    def play(self, node, intent, player=OWNER):
        node.session.play(node.session.numbers[player], intent, self.now)
        self.run()

    def start(self, *nodes):
        """From the lobby to the end of the countdown."""
        self.ready(*nodes)
        self.begin(*nodes)

    def begin(self, *nodes):
        for node in nodes:
            self.play(node, Ready())
        self.run(3.1)

    def finish(self, *nodes):
        """The quickest way to an ending: all but one throw their cards away."""
        for node in nodes:
            while self.view(node).hand and self.view(node).phase == "playing":
                self.play(node, Discard(self.view(node).hand[0].id))

    def game(self, node, player=OWNER):
        return game_view(node.session, player, None, self.now)

    def view(self, node, player=OWNER):
        return self.game(node, player).view

    def lobby(self, node):
        return lobby_view(node, Friends())

    def roster(self, node):
        return sorted(name for name, place in self.places(node).items() if place == "seated")

    def snapshot(self, node, player=OWNER):
        return Snapshots(node, Friends()).of(player, self.now)

    def places(self, node):
        peers = self.lobby(node).peers
        return {p.name: at for it in peers for p, at in zip(it.players, it.places, strict=True)}

    def news(self, node):
        return [Words("en").note(note) for note in self.lobby(node).news]

    def told(self, node, player=OWNER):
        """The keys of a player's prospect."""
        prospect = self.snapshot(node, player).prospect
        return [note.key for note in (prospect.standing, prospect.waiting) if note]

    def totals(self, node):
        return {it.player.name: it.player.tally for it in self.snapshot(node).evening.totals}

    def play_through(self, *nodes):
        """From the deal to the end screen, with one meet, for every person of these nodes."""
        seats = [
            (node, who)
            for node in nodes
            if node.running
            for who in node.session.numbers
            if who in node.players and who not in node.players.bots
        ]
        for node, who in seats:
            with suppress(Refused):
                self.play(node, Ready(), who)
        self.run(3.1)
        seats = [(node, who) for node, who in seats if node.running]  # unless found to be over
        with suppress(Refused, IndexError, ValueError):
            (a, first), (b, second) = seats[:2]
            self.play(a, Call(self.view(a, first).hand[0].id, YIP), first)
            self.play(b, Offer(self.view(a, first).me, self.view(b, second).hand[0].id), second)
            self.play(a, Offer(self.view(b, second).me), first)
            self.run(0.05)
        for node, who in seats:
            with suppress(Refused):
                while node.running and (hand := self.view(node, who).hand):
                    self.play(node, Discard(hand[0].id), who)
        self.run(1)


YIP = Creature.SNERLEP


def seated(room, names, **options):
    nodes = [room.add(name, wishes=Options(**options)) for name in names]
    room.start(*nodes)
    return nodes


def call(room, node, sound=YIP):
    room.play(node, Call(room.view(node).hand[0].id, sound))


def meet(room, a, b):
    call(room, a)
    room.play(b, Offer(room.view(a).me, room.view(b).hand[0].id))
    room.play(a, Offer(room.view(b).me))
    room.run(0.05)
