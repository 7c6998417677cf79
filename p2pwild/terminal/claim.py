"""The question about an unfinished game that another command left here."""

from functools import partial

from p2pwild.node.commands import ClaimSeat
from p2pwild.terminal.context import Drawing, Key, ScreenContext
from p2pwild.terminal.paint import text, wrap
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
        words, claim = self.context.words, self.claim
        names = {"seats": words.join(claim.seats), "others": words.join(claim.others)}
        question = words.say(
            "claim.text", table=claim.table or self.context.say("practice"), **names
        )
        return Drawing([[], text(words.say("claim.title"), "bold"), [], *wrap(question, width)])
