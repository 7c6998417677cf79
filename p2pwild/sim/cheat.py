"""What a cheat is made of: an honest peer, with hooks on all that it deals, signs and sends."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import ClassVar, Literal

from msgspec.structs import replace

from p2pwild.card_protocol import actions as bodies
from p2pwild.card_protocol import hashes
from p2pwild.card_protocol.secret import Secrets
from p2pwild.consensus.committee import Committee
from p2pwild.consensus.messages import Action, Block, Message, Vote, VoteKind
from p2pwild.consensus.simplex import Simplex
from p2pwild.crypto.keys import Identity
from p2pwild.node.game import Game, Parts, Start
from p2pwild.rules.cards import Creature
from p2pwild.rules.events import Offence
from p2pwild.rules.view import Meet, Phase, Seat

# An offence means expulsion. "void" is a set-up called off, "away" a lapse that cost no card.
Verdict = Offence | Literal["void", "foul", "unaudited", "away", "harmless"]


class Cheat:
    """Override any of the hooks. A subclass's docstring tells people what it tries."""

    name: ClassVar[str]
    verdict: ClassVar[Verdict] = "harmless"  # at a calm table of four, with the threshold reveal

    # Hooks

    def pack(self, cards: list[Creature]) -> list[Creature]:
        """The ten cards to commit to."""
        return cards

    def act(self, body: bodies.Body) -> Iterable[bodies.Body]:
        """What to sign in place of an honest action."""
        yield body

    def propose(self, actions: tuple[Action, ...]) -> tuple[Action, ...]:
        """What to put in a block, as leader."""
        return actions

    def send(self, to: int, message: Message) -> Iterable[Message]:
        """What to send one peer in place of an honest message."""
        yield message

    def receive(self, sender: int, message: Message) -> Iterable[Message]:
        """What to take from one peer in place of a message that it sent."""
        yield message

    def turn(self, now: float) -> None:
        """Runs whenever the peer does, and at least four times a second."""

    # What a cheat knows

    def __init__(self, game: "CheatingGame", secrets: Secrets, identity: Identity) -> None:
        self.peer = secrets.peer
        self.others = [peer for peer in game.table.peers if peer != self.peer]
        self.seen: dict[int, Creature] = {}  # its partners' cards that it could read, by meet
        self.attempts = 0
        self._game = game
        self._secrets = secrets
        self._identity = identity

    @property
    def seats(self) -> list[Seat]:
        """Every seat, by the final log."""
        return self._game.table.board.seats

    @property
    def seat(self) -> Seat:
        """Its first seat."""
        return self.seats[self._secrets.seats[0]]

    @property
    def meet(self) -> Meet | None:
        """That seat's locked meet."""
        return None if self.seat.meet is None else self._game.table.board.meets[self.seat.meet]

    @property
    def phase(self) -> Phase:
        return self._game.table.phase

    @property
    def next_number(self) -> int:
        """The number of its next action, which is also the id of a call made in it."""
        return self._game.consensus.next_seq

    def opening(self, seat: int, slot: int) -> bodies.Opening:
        return self._secrets.opening(seat, slot)

    # What a cheat can do

    def attempt(self) -> None:
        """Mark the moment of cheating, for the narration and the referee."""
        self.attempts += 1
        self._game.on_attempt(self)

    def say(self, body: bodies.Body) -> None:
        """Sign and broadcast an action of its own making."""
        Game.submit(self._game, body)

    def post(self, message: Message) -> None:
        """Send everybody a message of its own making."""
        self._game.extra.append(message)

    def call(self, seat: int, slot: int, sound: Creature) -> bodies.Call:
        """A call on any slot, to be signed next."""
        return self._secrets.call(seat, self.next_number, slot, sound)

    def release(self, seat: int, meet: int, slot: int, opening: bodies.Opening) -> bodies.Release:
        """A release of the seat's last call, with any slot and any card."""
        return self._secrets.release(seat, meet, slot, opening)

    def prove(self, seat: int, cards: list[Creature]) -> bodies.PackProof:
        """A proof for any ten cards, whatever the seat has committed to."""
        return self._secrets.proof(seat, cards)

    def redial(self) -> None:
        """Close its links and open them again. Only the simulator's network obeys."""
        self._game.redialling = True

    def sign_action(self, seq: int, body: bodies.Body, game: bytes | None = None) -> Action:
        return self._committee(game).sign_action(self._identity, seq, bodies.write(body))

    def sign_vote(self, kind: VoteKind, view: int, block: bytes, game: bytes | None = None) -> Vote:
        return self._committee(game).sign_vote(self._identity, kind, view, block)

    def block_hash(self, block: Block) -> bytes:
        return self._committee(None).block_hash(block)

    def _committee(self, game: bytes | None) -> Committee:
        domain = self._game.table.domain
        return Committee(domain._replace(game=game or domain.game), self._game.keys)


class _CheatingConsensus(Simplex):
    """Lets the cheat edit each block that it leads, and each message that it gets."""

    cheat: Cheat

    def propose(self, block: Block) -> None:
        super().propose(replace(block, actions=self.cheat.propose(block.actions)))

    def receive(self, sender: int, message: Message, now: float) -> None:
        for instead in self.cheat.receive(sender, message):
            super().receive(sender, instead, now)


class CheatingGame(Game):
    """Runs the honest code through a cheat's hooks, and peeks at every card that it can."""

    def __init__(
        self, kind: type[Cheat], on_attempt: Callable[[Cheat], None], start: Start, parts: Parts
    ) -> None:
        super().__init__(start, dataclasses.replace(parts, consensus=_CheatingConsensus))
        identity = start.identity
        if not (self.secrets and identity and isinstance(self.consensus, _CheatingConsensus)):
            raise ValueError("a spectator cannot cheat")
        self.on_attempt = on_attempt
        self.redialling = False
        self.extra: list[Message] = []
        self.cheat = self.consensus.cheat = kind(self, self.secrets, identity)
        self.secrets.packs = {s: self.cheat.pack(cards) for s, cards in self.secrets.packs.items()}
        self._parcels: dict[tuple[int, int], bodies.Release] = {}
        self._flips: dict[int, dict[int, bytes]] = {}

    def submit(self, body: bodies.Body) -> None:
        for instead in self.cheat.act(body):
            super().submit(instead)

    def step(self, now: float) -> None:
        self._peek()
        super().step(now)
        if not self.consensus.retired:
            self._peek()
            self.cheat.turn(now)
            super().step(now)

    def drain(self) -> list[tuple[int | None, Message]]:
        outbox: list[tuple[int | None, Message]] = [
            (peer, instead)
            for to, message in super().drain()
            for peer in (self.cheat.others if to is None else [to])
            for instead in self.cheat.send(peer, message)
        ]
        outbox += [(None, message) for message in self.extra]
        self.extra.clear()
        return outbox

    def _peek(self) -> None:
        """Try its partner's parcel with its own flip and every other that it has heard."""
        table, secrets = self.table, self.secrets
        self._parcels |= {(body.meet, body.seat): body for _, body in self.heard(bodies.Release)}
        for peer, flip in self.heard(bodies.Flip):
            if peer != self.me:
                self._flips.setdefault(flip.meet, {})[peer] = flip.value
        for number, meet in table.board.meets.items():
            partners = [seat for seat in meet.seats if table.owners[seat] != self.me]
            release = self._parcels.get((number, partners[0])) if len(partners) == 1 else None
            if not secrets or not release or number in self.cheat.seen:
                continue
            own = secrets.flip(meet)
            flips = {**({secrets.peer: own.value} if own else {}), **self._flips.get(number, {})}
            opened = table.scheme.open(
                table.meets[number].context, {release.seat: release.parcel}, flips
            )
            card = hashes.unpack_opening((opened or {}).get(release.seat))
            if card and table.deal.opens(release.seat, release.slot, card):
                self.cheat.seen[number] = card[0]
