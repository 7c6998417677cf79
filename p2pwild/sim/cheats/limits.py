"""Cheats that work: each shows a limit of the threat model, or what a safeguard is there for."""

from collections.abc import Iterable

from msgspec.structs import replace

from p2pwild.card_protocol.actions import Body, Call, Release, read
from p2pwild.consensus.messages import Action, Certificate, Message, Proposal, Vote
from p2pwild.rules.cards import PACK_SIZE
from p2pwild.sim.cheats.cheat import Cheat

MAX_TRAPS = 6


class Quorum(Cheat):
    """A quorum reads each honest card early, and censors its release unless that card is prey."""

    name = "quorum"
    verdict = "unpunished"
    copies = "quorum"

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Release):
            self.shared["card", body.meet] = self.opening(body.seat, body.slot)[0]
        yield body

    def receive(self, sender: int, message: Message) -> Iterable[Message]:
        held = message.block.actions if isinstance(message, Proposal) else (message,)
        if not any(isinstance(it, Action) and self._censors(it) for it in held):
            yield message

    def _censors(self, action: Action) -> bool:
        """Until the release lapses. That ends the meet, and costs its owner a card."""
        release, cheats = read(action.body), {self.peer, *self.allies}
        if action.peer in cheats or not isinstance(release, Release):
            return False
        context = self.context(release.meet)
        if context is None or cheats.isdisjoint(context.owners.values()):
            return False
        theirs, ours = self.peek(release), self.shared.get(("card", release.meet))
        if theirs is None or (ours and ours.prey is theirs):
            return False
        if ("censored", self.peer, release.meet) not in self.shared:
            self.shared["censored", self.peer, release.meet] = True
            self.attempt()
        return True


class TipOff(Cheat):
    """Two friends tell each other the draws that they cut, and spend the creature to come."""

    name = "tip-off"
    verdict = "unpunished"
    copies = 2

    def turn(self, now: float) -> None:
        for seat in self.seats:
            draw = PACK_SIZE - seat.pack
            untold = (
                self.owners[seat.number] in self.allies and (seat.number, draw) not in self.shared
            )
            if untold and (slot := self.foresee(seat.number)) is not None:
                self.shared[seat.number, draw] = slot
                self.attempt()

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Call):
            seat = self.seats[body.seat]
            coming = self.shared.get((seat.number, PACK_SIZE - seat.pack))
            hand = {self.opening(seat.number, slot)[0]: slot for slot in seat.hand}
            if coming is not None and (spare := self.opening(seat.number, coming)[0]) in hand:
                body = self.call(seat.number, hand[spare], body.sound)
        yield body


class Forker(Cheat):
    """As leader of three, shows each peer another block, and votes to make both of them final."""

    name = "fork"
    verdict = "forked"
    table_size = 3
    _voted = False

    def send(self, to: int, message: Message) -> Iterable[Message]:
        if isinstance(message, Proposal) and "view" not in self.shared and self._ripe(message):
            self._split(message)
        view = message.block.view if isinstance(message, Proposal) else getattr(message, "view", 0)
        decides = isinstance(message, Proposal | Vote | Certificate)
        if not decides or view != self.shared.get("view") or to in self.allies:
            yield message

    def turn(self, now: float) -> None:
        if "view" in self.shared and not self._voted:
            self._vote()

    def _ripe(self, proposal: Proposal) -> bool:
        leads = proposal.block.view % (len(self.others) + 1) == self.peer
        return leads and bool(proposal.block.actions) and self.seat.meets > 0

    def _split(self, proposal: Proposal) -> None:
        empty = replace(proposal.block, actions=())
        rival = Proposal(
            empty, self.sign_vote("propose", empty.view, self.block_hash(empty)).signature
        )
        honest = [peer for peer in self.others if peer not in self.allies]
        shown = {peer: (proposal, rival)[place % 2] for place, peer in enumerate(honest)}
        self.shared.update(view=empty.view, shown=shown)
        for peer, it in shown.items():
            self.post(it, peer)
        self._vote()

    def _vote(self) -> None:
        self._voted = True
        self.attempt()
        for peer, proposal in self.shared["shown"].items():
            view, block = proposal.block.view, self.block_hash(proposal.block)
            self.post(self.sign_vote("notarize", view, block), peer)
            self.post(self.sign_vote("finalize", view, block), peer)


class Rule6Fork(Cheat):
    """Lets its view be skipped, then has its block made final too. Only rule 6 stops that fork.

    It shows its block to one peer too few, and keeps back the vote that would notarize it. Once
    the view is nullified, and the next block is on its way without this one, it sends that vote.
    Peers without rule 6 then vote to finalize, and it completes their quorum for one of them only.
    """

    name = "rule-6-fork"
    _trap: Proposal | None = None
    _sprung = False

    def send(self, to: int, message: Message) -> Iterable[Message]:
        if isinstance(message, Proposal) and self._may_set(message):
            self.attempt()
            self._trap, self._sprung = message, False
        view = self._trap.block.view if self._trap else None
        if isinstance(message, Proposal) and message.block.view == view:
            yield from [message] if to in self._shown_to() else []
        elif not (isinstance(message, Vote) and (message.peer, message.view) == (self.peer, view)):
            yield message

    def turn(self, now: float) -> None:
        if self._trap and not self._sprung and self.current_view() > self._trap.block.view:
            self._sprung = True
            view, block = self._trap.block.view, self.block_hash(self._trap.block)
            for peer in self._shown_to():
                self.post(self.sign_vote("notarize", view, block), peer)
            self.post(self.sign_vote("finalize", view, block), self._shown_to()[0])

    def receive(self, sender: int, message: Message) -> Iterable[Message]:
        """Its honest half must not see the block notarized, or it would move on too soon."""
        view = self._trap.block.view if self._trap else None
        if not (isinstance(message, Vote) and (message.kind, message.view) == ("notarize", view)):
            yield message

    def _may_set(self, proposal: Proposal) -> bool:
        block = proposal.block
        leads = block.view % (len(self.others) + 1) == self.peer
        new = self._trap is None or self._trap.block.view < block.view
        return leads and new and self.phase == "playing" and self.attempts < MAX_TRAPS

    def _shown_to(self) -> list[int]:
        """Not the next leader, which must know nothing of the block."""
        following = (self.peer + 1) % (len(self.others) + 1)
        return sorted(self.others, key=following.__eq__)[: self.quorum - 1]
