"""The question about an unfinished game that another command or machine left."""

from functools import partial

from p2pwild.node.commands import ClaimSeat
from p2pwild.terminal.context import Drawing, Key, ScreenContext
from p2pwild.terminal.paint import text, wrap
from p2pwild.views.controls import claim_question
from p2pwild.views.snapshot import SeatClaim


class ClaimPage:
    """Names the seat, and shows no card. It keeps no state."""

    def __init__(self, context: ScreenContext, claim: SeatClaim) -> None:
        self.context = context
        self.claim = claim

    def keys(self) -> list[Key]:
        context, say = self.context, self.context.words.say
        return [
            Key("y", say("claim.mine"), partial(context.peer.command, ClaimSeat(True))),
            Key("n", say("claim.not_mine"), partial(context.peer.command, ClaimSeat(False))),
            context.language_key(),
            context.key("q", "quit", context.quit),
        ]

    def draw(self, width: int, height: int) -> Drawing:
        words = self.context.words
        question = claim_question(words, self.claim)
        return Drawing([[], text(words.say("claim.title"), "bold"), [], *wrap(question, width)])
