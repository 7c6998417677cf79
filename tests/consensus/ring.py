"""Simplex peers on a network that a test steers by hand."""

from p2pwild.consensus.committee import Committee
from p2pwild.consensus.messages import NO_BLOCK, Block, Certificate, Proposal, Vote
from p2pwild.consensus.simplex import Simplex
from p2pwild.crypto.encoding import Domain
from p2pwild.crypto.keys import Identity

GAME = b"g" * 32


class Ring:
    def __init__(self, size=4):
        self.ids = sorted((Identity(bytes([n]) * 32) for n in range(size)), key=lambda i: i.key)
        self.committee = Committee(Domain(1, GAME), tuple(i.key for i in self.ids))
        self.now = 0.0
        self.peers = [Simplex(self.committee, identity, 0.0) for identity in self.ids]
        self.journals = [[] for _ in self.ids]
        self.sent = []  # (sender, receiver, message), delivered or not
        self.drop = lambda sender, to, message: False

    def pump(self):
        """Deliver everything, with no time passing."""
        for _ in range(1000):
            mail = []
            for sender, peer in enumerate(self.peers):
                peer.step(self.now)
                self.journals[sender] += peer.writes
                peer.writes.clear()
                for to, message in peer.outbox:
                    everybody = [n for n in range(len(self.peers)) if n != sender]
                    mail += [(sender, n, message) for n in (everybody if to is None else [to])]
                peer.outbox.clear()
            if not mail:
                return
            self.sent += mail
            for sender, to, message in mail:
                if not self.drop(sender, to, message):
                    self.peers[to].receive(sender, message, self.now)
        raise AssertionError("the peers never fall quiet")

    def run(self, seconds, step=0.025):
        self.pump()
        for _ in range(round(seconds / step)):
            self.now += step
            self.pump()

    def isolate(self, *peers):
        self.drop = lambda sender, to, message: sender in peers or to in peers

    def heal(self):
        self.drop = lambda sender, to, message: False

    def restart(self, peer):
        self.peers[peer] = Simplex(self.committee, self.ids[peer], self.now)
        self.peers[peer].restore(self.journals[peer])

    def log(self, peer):
        return [a.body for f in self.peers[peer].chain.log.values() for a in f.block.actions]

    def votes(self, peer, kind):
        """The views in which this peer sent its own vote of this kind."""
        own = (m for s, _, m in self.sent if s == peer and isinstance(m, Vote) and m.peer == peer)
        return {vote.view for vote in own if vote.kind == kind}

    def vote(self, peer, kind, view, block=NO_BLOCK):
        return self.committee.sign_vote(self.ids[peer], kind, view, block)

    def certificate(self, kind, view, block, peers):
        return Certificate(
            kind, view, block, tuple((p, self.vote(p, kind, view, block).signature) for p in peers)
        )

    def proposal(self, view, *actions, parent=(0, GAME)):
        block = Block(view, *parent, actions)
        at = self.committee.block_hash(block)
        leader = self.committee.leader(view)
        return Proposal(block, self.vote(leader, "propose", view, at).signature), at

    def action(self, peer, seq, body):
        return self.committee.sign_action(self.ids[peer], seq, body)


def is_vote(message, kind):
    return isinstance(message, Vote) and message.kind == kind
