"""The secret half of the table: one peer's cards, and the bodies in which it opens them.

Everything derives from one seed, so a restarted peer needs only that seed and the log.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import lru_cache, partial

from p2pwild.card_protocol import actions as act
from p2pwild.card_protocol import hashes, pack_proof
from p2pwild.card_protocol.public import PublicGame
from p2pwild.crypto.encoding import Domain
from p2pwild.crypto.keys import derive
from p2pwild.crypto.shares import flip_public
from p2pwild.rules.cards import FULL_PACK, MAX_SEATS, Creature
from p2pwild.rules.charter import Objective
from p2pwild.rules.view import Meet


@lru_cache(maxsize=4 * MAX_SEATS)  # every view of a seat asks again
def _slot_behind(domain: Domain, seat: int, call_id: int, salt: bytes, card: bytes) -> int | None:
    slots = range(len(FULL_PACK))
    return next((s for s in slots if hashes.call(domain, seat, call_id, s, salt) == card), None)


class Secrets:
    """Owns this peer's seed and packs, and the memory of what it has opened."""

    def __init__(self, table: PublicGame, peer: int, seed: bytes) -> None:
        self.table = table
        self.peer = peer
        self.seats = table.seats_of(peer)
        self._seed = seed
        self._sent: set[Hashable] = set()  # after a restart, a repeat is a harmless no-op
        self._call_salts: dict[int, bytes] = {}  # every view of a seat asks again
        self.packs = {seat: self._shuffled(seat) for seat in self.seats}

    def opening(self, seat: int, slot: int) -> act.Opening:
        return self.packs[seat][slot], self._derive(hashes.SALT_BYTES, "card-salt", seat, slot)

    def objective(self, seat: int) -> Objective | None:
        if not self.table.charter.options.deck:
            return None
        return self.table.objective(seat, self._objective_secret(seat))

    def flip_key(self, meet: int) -> bytes:
        return self._derive(32, "flip-key", meet)

    def cut_value(self, seat: int, draw: int) -> bytes:
        return self._derive(32, "cut-value", seat, draw)

    def call_salt(self, call_id: int) -> bytes:
        if call_id not in self._call_salts:
            self._call_salts[call_id] = self._derive(hashes.SALT_BYTES, "call-salt", call_id)
        return self._call_salts[call_id]

    def call(self, seat: int, call_id: int, slot: int, sound: Creature) -> act.Call:
        salt = self.call_salt(call_id)
        return act.Call(seat, sound, hashes.call(self.table.domain, seat, call_id, slot, salt))

    def slot_behind(self, seat: int, call_id: int, card: bytes) -> int | None:
        return _slot_behind(self.table.domain, seat, call_id, self.call_salt(call_id), card)

    def called_slot(self, seat: int) -> int | None:
        """The slot behind the seat's last call in the final log, if it was then in the hand."""
        call = self.table.calls[seat]
        slot = self.slot_behind(seat, call.id, call.card)
        return slot if slot in call.hand else None

    def card_in_meet(self, table: PublicGame, seat: int) -> bytes | None:
        """The packed opening behind the seat's last call on some peer's table."""
        call = table.calls[seat]
        slot = self.slot_behind(seat, call.id, call.card)
        return None if slot is None else hashes.pack_opening(self.opening(seat, slot))

    def proof(self, seat: int, cards: Sequence[Creature]) -> act.PackProof:
        """For these cards under the seat's salts. An honest peer's are its pack."""
        openings = [(card, self.opening(seat, slot)[1]) for slot, card in enumerate(cards)]
        nonce = partial(self._derive, 64, "ring-nonce")
        return pack_proof.prove(self.table.domain, seat, openings, self._card_hashes(seat), nonce)

    def audit(self, seat: int) -> act.Audit:
        cards = tuple(self.opening(seat, slot) for slot in range(len(FULL_PACK)))
        return act.Audit(seat, cards, self._objective_secret(seat))

    def owed(self, held: Collection[act.Duty] = ()) -> Iterator[act.Body]:
        """What the final log now obliges this peer to open, but for what is `held`. Each once."""
        table = self.table
        duties = [duty for duty in table.duties() if duty.peer == self.peer and duty not in held]
        # Cuts go first, since a release or a flip does not count while they are unpaid.
        draws = [(d.seat, d.number) for d in duties if d.kind == "cut" and self._not_sent_yet(d)]
        cuts = [(*draw, self.cut_value(*draw)) for draw in draws]
        for start in range(0, len(cuts), act.MAX_CUTS_PER_ACTION):
            yield act.Cut(tuple(cuts[start : start + act.MAX_CUTS_PER_ACTION]))
        for duty in duties:
            if duty.kind == "commit" and self._not_sent_yet(duty):
                yield self._commit()
                unproven = filter(table.deal.awaits_proof, self.seats)
                yield from (self.proof(seat, self.packs[seat]) for seat in unproven)
            elif duty.kind == "seed" and self._not_sent_yet(duty):
                yield act.Seed(self._derive(32, "seed-value"))
            elif duty.kind == "audit" and self._not_sent_yet(duty):
                yield self.audit(duty.seat)
            elif duty.kind == "release" and self._due_in_meet(duty, duty.number):
                slot = self.called_slot(duty.seat)
                if slot is not None:
                    yield self.release(duty.seat, duty.number, slot, self.opening(duty.seat, slot))
        for number, meet in table.board.meets.items():
            sealed = table.meets[number]
            due = self.may_flip(meet) and self.peer not in sealed.flips
            due &= act.Duty("flip", self.peer, 0, number) not in held
            if due and self._due_in_meet(sealed.round_id, number) and (flip := self.flip(meet)):
                yield flip

    def allow_cuts_again(self) -> None:
        """Call when no own action is pending: a cut that once came too late can be owed anew."""
        self._sent = {key for key in self._sent if getattr(key, "kind", None) != "cut"}

    def release(self, seat: int, meet: int, slot: int, opening: act.Opening) -> act.Release:
        parcel = self.table.scheme.release(
            self.table.meets[meet].context,
            seat,
            hashes.pack_opening(opening),
            self._derive(32, "release", seat, meet),
        )
        salt = self.call_salt(self.table.calls[seat].id)
        return act.Release(seat, meet, self.table.meets[meet].id, slot, salt, parcel)

    def flip(self, meet: Meet) -> act.Flip | None:
        openings = {
            seat: hashes.pack_opening(self.opening(seat, slot))
            for seat, slot in zip(meet.seats, meet.released, strict=True)
            if seat in self.seats and slot is not None
        }
        sealed = self.table.meets[meet.number]
        value = self.table.scheme.flip(
            sealed.context, self.peer, self.flip_key(meet.number), openings
        )
        return None if value is None else act.Flip(meet.number, sealed.round_id, value)

    def may_flip(self, meet: Meet) -> bool:
        """Only when both releases are final. Any sooner, and one card could be read alone."""
        return None not in meet.released

    def _commit(self) -> act.Commit:
        domain, seats = self.table.domain, len(self.table.owners)
        packs = tuple(
            act.Pack(
                self._card_hashes(seat),
                hashes.objective(domain, seat, self._objective_secret(seat)),
            )
            for seat in self.seats
        )
        cuts = tuple(
            hashes.cut(domain, self.peer, seat, draw, self.cut_value(seat, draw))
            for seat in range(seats)
            for draw in range(act.DRAWS)
        )
        keys = tuple(flip_public(self.flip_key(meet)) for meet in range(act.flip_key_count(seats)))
        seed = hashes.seed_part(domain, self.peer, self._derive(32, "seed-value"))
        return act.Commit(packs, seed, cuts, keys)

    def _card_hashes(self, seat: int) -> tuple[bytes, ...]:
        domain, slots = self.table.domain, range(len(FULL_PACK))
        return tuple(hashes.card(domain, seat, slot, self.opening(seat, slot)) for slot in slots)

    def _shuffled(self, seat: int) -> list[Creature]:
        order = sorted(range(len(FULL_PACK)), key=lambda i: self._derive(16, "shuffle", seat, i))
        return [FULL_PACK[i] for i in order]

    def _objective_secret(self, seat: int) -> bytes:
        return self._derive(32, "objective-secret", seat)

    def _derive(self, size: int, label: str, *fields: int | bytes) -> bytes:
        return derive(self._seed, size, self.table.domain.statement(label, self.peer, *fields))

    def _due_in_meet(self, key: Hashable, meet: int) -> bool:
        """Once, and again after the log has ignored it, as soon as the cut at fault is paid."""
        table = self.table
        ignored = (
            0 if table.has_unpaid_cut(self.peer, meet) else table.meets[meet].ignored[self.peer]
        )
        return self._not_sent_yet((key, ignored))

    def _not_sent_yet(self, key: Hashable) -> bool:
        new = key not in self._sent
        self._sent.add(key)
        return new
