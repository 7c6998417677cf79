"""The end of a game: what each Objective earned, the scores, and who wins."""

from collections import Counter
from collections.abc import Sequence

from p2pwild.rules.board import Board
from p2pwild.rules.charter import Objective
from p2pwild.rules.events import Earned, Ending, Met, Result, Standing
from p2pwild.rules.view import Seat

MAX_FACE_DOWN = 2  # with more than these in the watering hole, an Objective earns nothing


def counters(seat: Seat, history: Sequence[Met], brought_sunset: bool = False) -> Counter[str]:
    """Everything about a seat's game that an Objective can ask for."""
    count: Counter[str] = Counter()
    partners: Counter[int] = Counter()
    mated_as = set()
    for met in history:
        if seat.number not in met.seats or met.outcome == "forfeit":
            continue
        side = met.seats.index(seat.number)
        card = met.cards[side]
        count["meets"] += 1
        count["hunts"] += card is not met.call
        if met.outcome == "avoid":
            count["avoids"] += 1
            continue
        if met.outcome == "mate":
            kind = "mates"
            partners[met.seats[1 - side]] += 1
            mated_as.add(card)
        elif met.taker == seat.number:
            kind = "eats"
            count["double_crosses"] += card is met.call.predator.predator
        else:
            kind = "eaten"
        count[kind] += 1
        count[f"{kind}_as_{card}"] += 1
    den = Counter(f"den_{trophy.creature}" for trophy in seat.den if trophy.creature)
    count.update(
        den,
        creatures_mated=len(mated_as),
        mates_with_one_player=max(partners.values(), default=0),
        den_cards=len(seat.den),
        den_creatures=len(den),
        den_most_of_one=max(den.values(), default=0),
        face_down=seat.face_down,
        sunsets=int(brought_sunset),
    )
    return count


def fulfilled(objective: Objective, count: Counter[str]) -> bool:
    return all(count[name] >= bound for name, bound in objective.at_least.items()) and all(
        count[name] <= bound for name, bound in objective.at_most.items()
    )


def foreign_cards(seat: Seat) -> int:
    return sum(trophy.owner != seat.number for trophy in seat.den)


def result(
    board: Board,
    ending: Ending,
    standing: Sequence[Standing],
    objectives: Sequence[Objective | None],
    game: str = "",
    head: str = "",
    left: tuple[int, ...] | None = None,
) -> Result:
    """Score a board. `objectives` holds each seat's card, or None if it has none to show."""
    earned: list[Earned | None] = []
    for seat, card in zip(board.seats, objectives, strict=True):
        if card is None:
            earned.append(None)
            continue
        count = counters(seat, board.history, seat.number in board.brought_sunset)
        won = fulfilled(card, count) and seat.face_down <= MAX_FACE_DOWN
        earned.append(Earned(card.name, card.points if won else 0))
    scores = tuple(
        s.score + (e.points if e else 0) for s, e in zip(board.seats, earned, strict=True)
    )
    finished = ending not in ("abandoned", "forked")
    ranks = {
        seat.number: (scores[seat.number], foreign_cards(seat))
        for seat in board.seats
        if finished and standing[seat.number] == "audited" and seat.number not in (left or ())
    }
    best = max(ranks.values(), default=None)
    winners = tuple(seat for seat, rank in ranks.items() if rank == best)
    return Result(game, head, ending, scores, winners, tuple(standing), tuple(earned), left)
