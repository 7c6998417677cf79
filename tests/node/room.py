"""Real nodes with people at them, linked in memory, on a clock that the test moves."""

from itertools import combinations
from random import Random

from p2pwild.crypto.keys import Identity
from p2pwild.lobby.consent import Consent
from p2pwild.node import commands as cmd
from p2pwild.node.commands import carry_out
from p2pwild.node.game import Parts
from p2pwild.node.local_players import OWNER, LocalPlayers
from p2pwild.node.node import Node
from p2pwild.rules.cards import Creature
from p2pwild.rules.charter import Options, Player
from p2pwild.rules.intents import Call, Discard, Offer, Ready
from p2pwild.sim.host import MemoryStore
from p2pwild.storage.friends import Friends
from p2pwild.views import build_snapshot


class Room:
    def __init__(self):
        self.now = 0.0
        self.nodes = []
        self.links = set()
        self.frames = []  # (sender, receiver, frame)
        self._made = 0

    def add(self, name, table="den", bot=False, players=None, wishes=None, link=True, secret=None):
        self._made += 1
        rng = Random(self._made)
        local = LocalPlayers(Player(OWNER, name, 0, "bot" if bot else "person"), rng, 0.05)
        if bot:
            local.drive_owner("loyal")
        identity = Identity(secret or bytes([self._made]) * 32)
        consent = Consent(wishes or Options(), players)
        node = Node(identity, local, consent, MemoryStore(), rng.randbytes, Parts())
        node.join(table)
        self.nodes.append(node)
        for other in self.nodes[:-1] if link else ():
            self.link(node, other)
        return node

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
        return build_snapshot.game_view(node.session, player, None, self.now)

    def view(self, node, player=OWNER):
        return self.game(node, player).view

    def lobby(self, node):
        return build_snapshot.lobby_view(node, Friends())

    def roster(self, node):
        seated = [peer for peer in self.lobby(node).peers if peer.place == "seated"]
        return sorted(player.name for peer in seated for player in peer.players)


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
