"""A table with no ordering: the test writes the log, for peers that really hold their secrets."""

from p2pwild.card_protocol import actions as act
from p2pwild.card_protocol.public import PublicGame
from p2pwild.card_protocol.secret import Secrets
from p2pwild.consensus.messages import Action
from p2pwild.crypto.encoding import PROTOCOL_VERSION
from p2pwild.rules.cards import Creature
from p2pwild.rules.charter import Charter, Member, Options, Player


class Sitting:
    def __init__(
        self, seats=(1, 1, 1, 1), options=None, seed=0, start=True, version=PROTOCOL_VERSION
    ):
        members = tuple(
            Member(
                bytes([peer + 2]) * 32,
                bytes(32),
                tuple(Player(f"p{n}", f"P{peer}.{n}", 0, "bot") for n in range(count)),
            )
            for peer, count in enumerate(seats)
        )
        self.table = PublicGame(Charter(version, "t", members, options or Options()))
        self.board = self.table.board
        self.secrets = [
            Secrets(self.table, peer, (seed * 8 + peer).to_bytes(32)) for peer in self.table.peers
        ]
        self.log = []
        self.seq = [0] * len(seats)
        if start:
            self.settle()
            for seat, peer in enumerate(self.table.owners):
                self.say(peer, act.Ready(seat))

    def say(self, peer, body):
        text = body if isinstance(body, str) else act.write(body)
        self.log.append(Action(peer, self.seq[peer], text, bytes(64)))
        self.seq[peer] += 1
        self.table.apply(self.log[-1])

    def speak(self, peer):
        """One honest peer says what it owes."""
        bodies = list(self.secrets[peer].owed())
        for body in bodies:
            self.say(peer, body)
        return bodies

    def settle(self, peers=None):
        while any([self.speak(peer) for peer in peers or self.table.peers]):  # noqa: C419
            pass

    def commit_all(self):
        for peer in self.table.peers:
            self.speak(peer)

    def own(self, seat):
        return self.secrets[self.table.owners[seat]]

    def card(self, seat, place=0):
        return self.own(seat).packs[seat][self.board.seats[seat].hand[place]]

    def call(self, seat, sound=Creature.SNERLEP, place=0):
        peer, slot = self.table.owners[seat], self.board.seats[seat].hand[place]
        self.say(peer, self.own(seat).call(seat, self.seq[peer], slot, sound))

    def offer(self, seat, to):
        calls = self.table.calls
        self.say(self.table.owners[seat], act.Offer(seat, calls[seat].id, to, calls[to].id))

    def lock(self, a, b, sound=Creature.SNERLEP):
        self.call(a, sound)
        self.call(b, sound)
        self.offer(a, b)
        self.offer(b, a)

    def lapse(self, kind, peer):
        duty = next(d for d in self.table.duties() if (d.kind, d.peer) == (kind, peer))
        for claimant in [p for p in self.table.peers if p != peer][: self.table.committee.quorum]:
            self.say(claimant, act.Overdue(duty))

    def adjourn(self):
        for peer in range(self.table.committee.quorum):
            self.say(peer, act.Adjourn())

    def events(self, kind):
        return [event for event in self.table.events if isinstance(event, kind)]
