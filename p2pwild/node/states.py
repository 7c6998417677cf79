"""The states of a node, and what moves it from each to the next.

p2pwild/README.md draws the same as a diagram.
"""

from enum import Enum, auto


class State(Enum):
    """What a peer is doing. It is in exactly one of these."""

    HOME = auto()  # at no table
    LOBBY = auto()  # at a table, with no game on screen
    PLAYING = auto()  # in a game, from its set-up to its result
    LEAVING = auto()  # still in the game, until its packs are opened and nobody needs its vote
    GIVING_UP = auto()  # the same, but it will stay at the table
    FINISHED = auto()  # on the end screen of its own game, until its player leaves that
    WATCHING = auto()  # following the table's game, with no seat
    WATCHED = auto()  # on the end screen of that game, until the next one starts


class Cause(Enum):
    """What can happen to a peer. Its player does the first four."""

    JOIN = auto()  # a table, or practice
    LEAVE = auto()
    GIVE_UP = auto()  # the game on screen, but not the table
    BACK = auto()  # to the lobby, perhaps for a rematch
    DEAL = auto()  # all have signed a charter, or its journal is resumed
    WATCH = auto()  # it has the charter of a game that has no seat for it
    RESULT = auto()  # the game on screen has one, if only that this peer abandoned it
    NO_GAME = auto()  # that game was called off, or has ended without this peer


HOME, LOBBY, PLAYING, LEAVING, GIVING_UP, FINISHED, WATCHING, WATCHED = State
JOIN, LEAVE, GIVE_UP, BACK, DEAL, WATCH, RESULT, NO_GAME = Cause

_AT_TABLE = {JOIN: LOBBY, LEAVE: HOME, GIVE_UP: LOBBY, BACK: LOBBY, DEAL: PLAYING}
_IN_A_GAME = {LEAVE: LEAVING, GIVE_UP: GIVING_UP}

NEXT = {
    HOME: {JOIN: LOBBY, LEAVE: HOME, DEAL: PLAYING},
    LOBBY: _AT_TABLE | {WATCH: WATCHING},
    PLAYING: _IN_A_GAME | {RESULT: FINISHED, NO_GAME: LOBBY},
    LEAVING: _IN_A_GAME | {RESULT: HOME, NO_GAME: HOME},
    GIVING_UP: _IN_A_GAME | {RESULT: LOBBY, NO_GAME: LOBBY},
    FINISHED: _AT_TABLE | {WATCH: WATCHING},
    WATCHING: _AT_TABLE | {RESULT: WATCHED, NO_GAME: LOBBY},
    WATCHED: _AT_TABLE | {WATCH: WATCHING},
}
