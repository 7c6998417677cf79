"""What a seat can ask to do, and the reasons for which it can be refused."""

from msgspec import Struct

from p2pwild.rules.cards import Creature


class _Intent(Struct, frozen=True, tag_field="do", forbid_unknown_fields=True):
    """On the wire, `do` names the intent."""


class Ready(_Intent, frozen=True, tag="ready"):
    """I have read my hand and my Objective."""


class Call(_Intent, frozen=True, tag="call"):
    """Put the card with this id face down and make a sound. Replaces any earlier call."""

    card: int
    sound: Creature


class Offer(_Intent, frozen=True, tag="offer"):
    """Offer to meet a seat, or accept its offer.

    With `card`, first match that seat's call with that card, unless that is my call already.
    With `call`, the id of the call that I saw: refuse if the seat has since made another.
    """

    seat: int
    card: int | None = None
    call: int | None = None


class Withdraw(_Intent, frozen=True, tag="withdraw"):
    """Take my call back, and with it my offers."""


class Discard(_Intent, frozen=True, tag="discard"):
    """Lose a card, face down, and draw."""

    card: int


class SelfFlip(_Intent, frozen=True, tag="self_flip"):
    """Show a card to everybody, and lose it."""

    card: int


Intent = Ready | Call | Offer | Withdraw | Discard | SelfFlip

REASONS = {
    "not_playing": "play has not started, or has ended",
    "not_seated": "you have no seat in this game",
    "not_dealt": "your hand has not been dealt yet",
    "already_ready": "you are ready already",
    "no_such_card": "that card is not in your hand",
    "no_such_seat": "there is no other seat with that number",
    "locked": "you are in a locked meet",
    "not_locked": "you are not in a meet that waits for your release",
    "no_call": "you have no call",
    "not_calling": "that seat is not calling",
    "call_changed": "that seat has changed its call",
    "different_call": "you and that seat are making different calls",
    "taken": "that seat is meeting somebody else",
    "already_offered": "you have offered to that call already",
    "countdown": "the countdown is still running",
    "paused": "a player has paused the game",
    "no_pauses_left": "this computer has used up its pauses in this game",
    "checking": "this computer is still checking the table's games",
    "resting": "this table plays at a relaxed pace: rest a moment after a meet",
    "discard_pace": "this table limits how often you may discard",
    "too_many_moves": "too many moves are waiting for the table, or were made in this game",
    "no_table": "you are not at a table",
    "in_game": "that has to wait until the game is over",
    "table_full": "a table seats eight at most",
    "party_full": "one laptop takes 24 guests at most",
    "left_off": "you have been left off this table, and so cannot change its rules",
    "no_seat_next": "nobody on this laptop has a seat in the next game",
    "not_on_bench": "only those who were not dealt in may guess",
    "no_match": "no game of this match has been finished yet",
    "no_such_player": "there is no such player here",
    "no_such_bot": "there is no bot of that name",
    "bad_name": "a name needs at least one visible character",
    "bad_address": "an address looks like 192.168.1.20:7777",
    "bad_options": "those options are not valid",
    "roster_changed": "the roster or the options have just changed",
}


class Refused(Exception):
    """An illegal move or request. `reason` is a stable code; the message is for people."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return REASONS[self.reason]
