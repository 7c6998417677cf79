"""What the owner of a peer can ask of it, outside the moves of a game. Screens send these."""

from typing import Literal

from msgspec import Struct

from p2pwild.rules.charter import Colour, Options

Difficulty = Literal["easy", "normal", "hard"]


class _Command(Struct, frozen=True, tag_field="do", forbid_unknown_fields=True):
    pass


class SetProfile(_Command, frozen=True, tag="profile"):
    """Change, and remember, whichever of these is given."""

    name: str | None = None
    colour: Colour | None = None
    language: str | None = None


class Join(_Command, frozen=True, tag="join"):
    """Join the table of this name, or found it. If it is in a game, watch until the next."""

    table: str


class Connect(_Command, frozen=True, tag="connect"):
    """Dial HOST:PORT, and join that peer's table."""

    address: str


class Practise(_Command, frozen=True, tag="practise"):
    """Start a game against bots at once, at a table that the network never hears of."""

    difficulty: Difficulty = "normal"
    bots: int = 3


class AddBot(_Command, frozen=True, tag="add_bot"):
    """With no strategy, the difficulty picks one."""

    strategy: str | None = None
    difficulty: Difficulty = "normal"


class RemovePlayer(_Command, frozen=True, tag="remove_player"):
    """Unseat one of this peer's bots or guests. In a game, that seat leaves it."""

    player: str


class SetOptions(_Command, frozen=True, tag="options"):
    options: Options


class LeaveOff(_Command, frozen=True, tag="leave_off"):
    """Leave the peer with this key (in hex) off the roster, or take it back."""

    key: str
    off: bool = True


class SetReady(_Command, frozen=True, tag="set_ready"):
    """Agree to the roster and options. `terms` is the `LobbyView.terms` that was on screen."""

    ready: bool = True
    terms: str | None = None


class Rematch(_Command, frozen=True, tag="rematch"):
    """Leave the end screen, and agree to play again with whoever of those here stays."""


class BackToLobby(_Command, frozen=True, tag="lobby"):
    """Leave the end screen without agreeing to anything."""


class Adjourn(_Command, frozen=True, tag="adjourn"):
    """Vote to end a stuck game and score it as it stands."""


class Leave(_Command, frozen=True, tag="leave"):
    """Go home. In a game, open this peer's cards and leave it for good."""


Command = (
    SetProfile
    | Join
    | Connect
    | Practise
    | AddBot
    | RemovePlayer
    | SetOptions
    | LeaveOff
    | SetReady
    | Rematch
    | BackToLobby
    | Adjourn
    | Leave
)
