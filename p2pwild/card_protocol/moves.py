"""Players' moves on a board: for good when they are final, and on a copy when merely heard."""

from collections.abc import Sequence
from contextlib import suppress

from p2pwild.card_protocol import actions as act
from p2pwild.consensus.messages import Action
from p2pwild.rules.board import Board
from p2pwild.rules.intents import Refused


def apply_move(board: Board, seq: int, move: act.Move) -> None:
    match move:
        case act.Call():
            board.call(move.seat, seq, move.sound)
        case act.Offer():
            call = board.seats[move.seat].call
            if call and call.id != move.call:
                raise Refused("call_changed")
            board.offer(move.seat, move.to, move.to_call)
        case act.Withdraw():
            board.withdraw(move.seat)
        case act.Discard():
            board.discard(move.seat, move.slot)
        case act.SelfFlip():
            board.self_flip(move.seat, move.slot, move.card[0])
        case act.Ready():
            board.ready(move.seat)
        case act.Doze():
            board.doze(move.seat, move.dozing)


def predict(board: Board, owners: Sequence[int], pending: Sequence[Action]) -> Board:
    """The board as it will be if the pending moves are ordered as they were heard.

    This is what screens and bots see, so a call shows at once. No secret is sent because of it.
    """
    guess = board
    for action in pending:
        move = act.read(action.body)
        if isinstance(move, act.Move) and owners[move.seat : move.seat + 1] == (action.peer,):
            guess = board.copy() if guess is board else guess
            with suppress(Refused):
                apply_move(guess, action.seq, move)
    return guess
