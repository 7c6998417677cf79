"""The states of a node, the moves between them, and the changes that it reports.

p2pwild/README.md draws the same as a diagram.
"""

from enum import Enum, auto


class State(Enum):
    """What a peer is doing. It is in exactly one of these."""

    HOME = auto()  # at no table
    LOBBY = auto()  # at a table, with no game on screen
    PLAYING = auto()  # in a game, from its set-up to its result
    LEAVING = auto()  # still in the game, until its packs are opened and nobody needs its vote
    FINISHED = auto()  # on the end screen of its own game, until its player leaves that
    WATCHING = auto()  # following the table's game, with no seat
    WATCHED = auto()  # on the end screen of that game, until the next one starts


HOME, LOBBY, PLAYING, LEAVING, FINISHED, WATCHING, WATCHED = State

TRANSITIONS = {
    HOME: {HOME, LOBBY, PLAYING},  # straight to PLAYING when a journal is resumed
    LOBBY: {HOME, LOBBY, PLAYING, WATCHING},
    PLAYING: {LEAVING, FINISHED, LOBBY},  # to LOBBY when it is called off, or found over
    LEAVING: {HOME, LOBBY},  # to LOBBY when its player only gave the game up
    FINISHED: {HOME, LOBBY, PLAYING, WATCHING},
    WATCHING: {HOME, LOBBY, PLAYING, WATCHED},
    WATCHED: {HOME, LOBBY, PLAYING, WATCHING},
}


class Change(Enum):
    """The parts of a node that can change. Between them, they cover all that a screen shows."""

    STATE = auto()  # the state, the game on screen, or whether others still need this peer
    LOBBY = auto()  # any peer's presence, this one's included, its player's consent, or the evening
    MOVES = auto()  # an action was heard, or became final
    DELAYS = auto()  # what the game is waiting for
