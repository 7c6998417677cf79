"""Short records with true signatures, each of a game that turns on one rule.

A script writes the log itself, so it reaches what the simulator would only stumble on.
"""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha512

from msgspec.structs import force_setattr, replace

from p2pwild.card_protocol import actions as act
from p2pwild.card_protocol.public import PublicGame
from p2pwild.card_protocol.record import write_record
from p2pwild.card_protocol.secret import Secrets
from p2pwild.card_protocol.settlement import Assent, Settlement
from p2pwild.consensus.chain import Final
from p2pwild.consensus.genesis import agree
from p2pwild.consensus.messages import Action, Block, Certificate, DoubleVote
from p2pwild.crypto import curve
from p2pwild.crypto.encoding import PROTOCOL_VERSION
from p2pwild.crypto.keys import Identity
from p2pwild.rules.cards import Creature
from p2pwild.rules.charter import (
    Charter,
    Link,
    MatchTerms,
    Member,
    Objective,
    Options,
    Player,
    SignedCharter,
)

ACTIONS_PER_BLOCK = 6
GIFT = Options(deck=(Objective("Gift", "Do nothing.", 1, {"meets": 0}),))


class SmallOrderSigner(Identity):
    """Its nonce is zero, so the `R` of each signature is the identity."""

    def sign(self, statement: bytes) -> bytes:
        point = curve.write_scalar(1)
        scalar = curve.read_scalar(sha512(self.secret).digest()[:32]) & (2**254 - 8) | 2**254
        challenge = int.from_bytes(sha512(point + self.key + statement).digest(), "little")
        return point + curve.write_scalar(challenge * scalar % curve.ORDER)


class Script:
    """Holds every key of a game, its log, and a table that follows the log."""

    def __init__(
        self,
        seats: Sequence[int],
        options: Options = GIFT,
        version: int = PROTOCOL_VERSION,
        match: MatchTerms | None = None,
    ) -> None:
        made = (Identity(bytes([n]) * 32) for n in range(len(seats)))
        self.identities = sorted(made, key=lambda it: it.key)
        members = tuple(
            Member(it.key, bytes(32), tuple(Player(n, n.upper(), 0, "bot") for n in "abc"[:count]))
            for it, count in zip(self.identities, seats, strict=True)
        )
        charter = Charter(version, "Den", members, options)
        self.table = PublicGame(replace(charter, match=match) if match else charter)
        self.secrets = [Secrets(self.table, n, bytes([n]) * 32) for n in self.table.peers]
        self.log: list[Action] = []

    def sign(self, peer: int, body: act.Body) -> Action:
        """A peer's next action, which is not in the log."""
        seq = self._next_seq(peer)
        return self.table.committee.sign_action(self.identities[peer], seq, act.write(body))

    def say(self, peer: int, body: act.Body) -> None:
        self.log.append(self.sign(peer, body))
        self.table.apply(self.log[-1])

    def settle(self) -> None:
        """Every peer says what it owes, until none owes anything."""
        while owed := [(it.peer, body) for it in self.secrets for body in it.owed()]:
            for peer, body in owed:
                self.say(peer, body)

    def begin(self) -> None:
        self.settle()
        for seat, peer in enumerate(self.table.owners):
            self.say(peer, act.Ready(seat))

    def call(self, seat: int) -> None:
        peer, slot = self.table.owners[seat], self.table.board.seats[seat].hand[0]
        self.say(peer, self.secrets[peer].call(seat, self._next_seq(peer), slot, Creature.SNERLEP))

    def lock(self) -> None:
        """The first two seats agree to meet."""
        self.call(0)
        self.call(1)
        for seat, to in ((0, 1), (1, 0)):
            calls = self.table.calls
            self.say(self.table.owners[seat], act.Offer(seat, calls[seat].id, to, calls[to].id))

    def play(self) -> None:
        """From set-up to the end of one meet."""
        self.begin()
        self.lock()
        self.settle()

    def adjourn(self) -> None:
        for peer in range(self.table.committee.quorum):
            self.say(peer, act.Adjourn())

    def audit(self, seat: int) -> Action:
        peer = self.table.owners[seat]
        return self.sign(peer, self.secrets[peer].audit(seat))

    def accusation(self, by: int, culprit: int) -> Action:
        first, second = (
            self.table.committee.sign_vote(self.identities[culprit], "notarize", 1, it * 32)
            for it in (b"a", b"b")
        )
        return self.sign(by, act.Accuse(DoubleVote(first, second)))

    def assent(self, peer: int) -> Assent:
        settlement = Settlement(self.table)
        settlement.assent(self.identities[peer], self.secrets[peer])
        return settlement.assents[peer]

    def record(self, beyond: Sequence[Action | Assent] = (), by: Identity | None = None) -> bytes:
        """Stops the game."""
        table = self.table
        for it in beyond:
            if isinstance(it, Action):
                table.take_loose(it)
        signatures = tuple(agree(it, table.charter) for it in self.identities)
        signed, ending = SignedCharter(table.charter, signatures), table.stop("abandoned").ending
        by = by or self.identities[0]
        return b"".join(write_record(signed, self._finals(), None, ending, by, beyond))

    def _next_seq(self, peer: int) -> int:
        return sum(it.peer == peer for it in self.log)

    def _finals(self) -> Iterable[Final]:
        committee, parent = self.table.committee, self.table.game
        for view, start in enumerate(range(0, len(self.log), ACTIONS_PER_BLOCK), 1):
            block = Block(view, view - 1, parent, (*self.log[start : start + ACTIONS_PER_BLOCK],))
            parent = committee.block_hash(block)
            signers = self.identities[: committee.quorum]
            votes = (committee.sign_vote(it, "finalize", view, parent) for it in signers)
            signatures = tuple((it.peer, it.signature) for it in votes)
            yield Final(block, Certificate("finalize", view, parent, signatures))


def records(previous: Link) -> Iterator[tuple[str, bytes]]:
    script = Script((1, 1, 1))
    script.play()
    script.adjourn()
    script.settle()
    assents = [*map(script.assent, script.table.peers)]
    yield "assents", script.record(assents)
    yield "two-assents", script.record(assents[::2])
    yield "false-assent", script.record([replace(assents[0], nonce=assents[1].nonce)])

    script = Script((1, 1))
    script.play()
    script.adjourn()
    yield "loose-audit", script.record([script.audit(0)])

    script = Script((1, 1))
    script.play()
    yield "loose-accusation", script.record([script.accusation(0, 1)])

    script = Script((1, 1))
    script.begin()
    yield "loose-move", script.record([script.sign(0, act.Withdraw(0))])

    script = Script((1, 1))
    script.begin()
    script.say(0, act.Pause(0, True))
    for slot in tuple(script.table.board.seats[1].hand):  # three face down would cost its Objective
        script.say(1, act.Discard(1, slot))
    script.say(1, act.Pause(1, False))
    script.lock()
    script.settle()
    script.adjourn()
    script.settle()
    yield "pause", script.record()

    script = Script((1, 1))
    script.begin()
    script.adjourn()
    script.settle()
    yield "no-meet", script.record()

    bench = ((script.identities[0].key, "gil"),)
    yield "chained", Script((1, 1), match=MatchTerms(previous, False, 2, True, bench)).record()

    for version in (2, 3):
        script = Script((2,), version=version)
        signer = SmallOrderSigner(script.identities[0].secret)
        yield f"small-order-r-in-version-{version}", script.record(by=signer)

        force_setattr(script.table.charter.players[1], "id", "a")
        script.table = PublicGame(script.table.charter)
        yield f"one-id-twice-in-version-{version}", script.record()
