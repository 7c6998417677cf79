"""Simplex peers in the simulator's world, which a test steers by hand."""

import math

from p2pwild.consensus.committee import Committee
from p2pwild.consensus.messages import NO_BLOCK, Block, Certificate, Proposal, Vote
from p2pwild.consensus.simplex import Simplex
from p2pwild.crypto.encoding import Domain
from p2pwild.crypto.keys import Identity
from p2pwild.node.effects import Effects
from p2pwild.node.wire import write_frames
from p2pwild.sim.world.host import Host
from p2pwild.sim.world.networks import Network
from p2pwild.sim.world.world import World

GAME = b"g" * 32


class _Voter:
    """One Simplex peer, in the shape of a node."""

    def __init__(self, ring, number):
        self.ring, self.number = ring, number

    def link_up(self, _):
        pass

    link_down = written = link_up

    def receive(self, key, frame, now):
        sender = self.ring.committee.keys.index(key)
        for message in frame.messages:
            self.ring.peers[self.number].receive(sender, message, now)
        return True

    def step(self, now):
        ring, me, frames = self.ring, self.number, []
        peer, keys = ring.peers[me], ring.committee.keys
        peer.step(now)
        ring.journals[me] += peer.take_writes()
        for to, message in peer.take_outbox():
            for other in [n for n in range(len(keys)) if n != me] if to is None else [to]:
                ring.sent.append((me, other, message))
                if not ring.drop(me, other, message):
                    frames += [(keys[other], it) for it in write_frames(GAME, [message])]
        return Effects(frames, [], set(), math.inf)  # the test moves the clock


class Ring(World):
    def __init__(self, size=4):
        super().__init__(Network("instant", 0.0, tick_s=0.0))
        self.ids = sorted((Identity(bytes([n]) * 32) for n in range(size)), key=lambda i: i.key)
        self.committee = Committee(Domain(1, GAME), tuple(i.key for i in self.ids))
        self.peers = [Simplex(self.committee, identity, 0.0) for identity in self.ids]
        self.journals = [[] for _ in self.ids]
        self.sent = []  # (sender, receiver, message), delivered or not
        self.drop = lambda sender, to, message: False
        for number, identity in enumerate(self.ids):
            self.add(Host(number, identity, None, lambda host: _Voter(self, host.number)))

    def pump(self):
        """Deliver everything, with no time passing."""
        for host in self.hosts:
            self.touch(host)
        super().run(lambda: False, self.now)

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
