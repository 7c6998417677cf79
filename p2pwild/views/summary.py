"""The end of a game in people's terms: how scores add up, the best betrayal, and the receipt."""

from typing import Literal

from p2pwild.card_protocol.public import PublicGame
from p2pwild.card_protocol.reveal import SCHEMES
from p2pwild.evening.played import players_after
from p2pwild.i18n.note import Note
from p2pwild.rules.cards import PACK_SIZE
from p2pwild.rules.charter import STRONG_REVEAL
from p2pwild.rules.events import Met, Result, Standing
from p2pwild.rules.scoring import MAX_FACE_DOWN, foreign_cards
from p2pwild.views.snapshot import ScoreLine, Summary

HEAD_WORDS = 5

# Said alike in English and Portuguese, so that any two screens can be compared aloud. Each
# language spells them in its own way, under `word.` in its lists.
_WORDS = """
    alpaca anaconda banana banjo bingo bonsai bravo cactus canal casino cobra coral delta disco
    domino drama echo fiesta flamingo gala gorilla hotel iguana jaguar judo karate kimono kiwi
    koala lava mango marina menu metro ninja oasis opera origami panda papaya piano piranha pizza
    polka puma radar radio rumba safari salsa samba sauna sofa sushi taco tango taxi tempo tornado
    tuba tundra video yoga zebra
""".split()  # noqa: SIM905


def head_words(head: str) -> tuple[str, ...]:
    return tuple(_WORDS[byte % len(_WORDS)] for byte in bytes.fromhex(head)[:HEAD_WORDS])


def summarise(
    table: PublicGame, result: Result, record: str | None, receipt: bytes, awaited: tuple[str, ...]
) -> Summary:
    lines = tuple(
        ScoreLine(
            cards=len(seat.den),
            bonus=seat.score - len(seat.den),
            objective=objective,
            objective_points=earned.points if earned else 0,
            spoiled=objective is not None and seat.face_down > MAX_FACE_DOWN,
            standing=_standing(result, seat.number),
            foreign=foreign_cards(seat),
            total=result.scores[seat.number],
        )
        for seat, objective, earned in zip(
            table.board.seats, table.objectives(), result.objectives, strict=True
        )
    )
    betrayal = _best_betrayal(table.board.history)
    words = head_words(receipt.hex())
    return Summary(
        result,
        lines,
        players_after(table),
        betrayal,
        _receipt(table, result),
        words,
        record,
        awaited,
    )


def _standing(result: Result, seat: int) -> Standing | Literal["left"]:
    standing = result.standing[seat]
    return "left" if standing == "audited" and seat in (result.left or ()) else standing


def _best_betrayal(history: tuple[Met, ...]) -> Met | None:
    """Eating a former mate beats a double-cross, which beats a hunt. The later, the better."""

    def rank(met: Met) -> tuple[int, bool, int]:
        earlier = history[: history.index(met)]
        mated = sum(m.outcome == "mate" and m.seats == met.seats for m in earlier)
        return mated, met.call not in met.cards, len(earlier)

    bluffs = [
        met
        for met in history
        if met.outcome == "eat" and met.cards[met.seats[1] == met.taker] is not met.call
    ]
    return max(bluffs, key=rank, default=None)


def _receipt(table: PublicGame, result: Result) -> tuple[Note, ...]:
    names = [player.name for player in table.charter.players]
    draws = sum(PACK_SIZE - seat.pack for seat in table.board.seats)
    notes = [
        Note("receipt.meets", {"count": str(len(table.board.history))}),
        Note(
            "receipt.draws" if len(table.peers) > 1 else "receipt.draws_alone",
            {"count": str(draws)},
        ),
    ]
    if table.deal.proven:
        notes.insert(0, Note("receipt.proven"))
    standings = [_standing(result, seat) for seat in range(len(names))]
    for standing in ("audited", "unaudited", "left", "expelled"):
        # Nobody is blamed for not opening a pack in a game that never reached its audit.
        told = {"audited": table.protocol_1, "unaudited": result.finished}.get(standing, True)
        if told and (who := [n for n, it in zip(names, standings, strict=True) if it == standing]):
            notes.append(Note(f"receipt.{standing}", {"names": ", ".join(who)}))
    unopened = [
        n for s, n in enumerate(names) if standings[s] == "audited" and s not in table.audits
    ]
    if unopened and result.finished and table.charter.options.deck:
        notes.append(Note("receipt.unopened", {"names": ", ".join(unopened)}))
    if not result.finished:
        notes.append(Note(f"receipt.{result.ending}"))
    elif table.cut_short:
        notes.append(Note("receipt.cut_short"))
    if table.scheme.name != STRONG_REVEAL:
        key = "promise.weak_reveal" if table.scheme.name in SCHEMES else "receipt.other_reveal"
        notes.append(Note(key, {"scheme": table.scheme.name}))
    return (*notes, Note("receipt.unchecked"))
