"""What the owner of a peer can ask of it, outside the moves of a game. Screens send these."""

from msgspec import Struct, ValidationError, convert, to_builtins

from p2pwild.bots.difficulty import Difficulty
from p2pwild.lobby.match import MAX_WINS
from p2pwild.lobby.presence import Setting
from p2pwild.node.local_players import OWNER
from p2pwild.node.node import Node
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.rules.charter import Colour, Options
from p2pwild.rules.intents import Refused
from p2pwild.rules.text import MAX_TITLE_CHARS, tidy


class _Command(Struct, frozen=True, tag_field="do", forbid_unknown_fields=True):
    """On the wire, `do` names the command."""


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
    """Change the table's options. Whoever was ready has to agree again."""

    options: Options


class SetRoom(_Command, frozen=True, tag="room"):
    """Say whether the table's people are in one room, and so shout their calls."""

    same_room: bool


class SetMatch(_Command, frozen=True, tag="match"):
    """Play to so many wins, or with 0 endlessly. It holds for a match that is under way too."""

    wins: int


class EndMatch(_Command, frozen=True, tag="end_match"):
    """Hold the finale now. The next game begins a new match."""


class Guess(_Command, frozen=True, tag="guess"):
    """From the bench: the call with this id, which this seat is making, is true or a bluff."""

    seat: int
    call: int
    bluff: bool
    player: str = OWNER


class LeaveOff(_Command, frozen=True, tag="leave_off"):
    """Leave the peer with this key (in hex) off the roster, or take it back."""

    key: str
    off: bool = True


class SitOut(_Command, frozen=True, tag="sit_out"):
    """One of this peer's people only watches, or joins the back of the line for a seat."""

    out: bool = True
    player: str = OWNER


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


class Hurry(_Command, frozen=True, tag="hurry"):
    """Give those who are still reading their cards a few seconds more, and then start."""


class GiveUp(_Command, frozen=True, tag="give_up"):
    """Leave the game on screen for good, but stay at its table."""


class NewEvening(_Command, frozen=True, tag="new_evening"):
    """Go home, and forget this peer's tables, guests and totals."""


class ClaimSeat(_Command, frozen=True, tag="claim_seat"):
    """Say whether the unfinished game that another command or machine left is this player's."""

    mine: bool


class Quit(_Command, frozen=True, tag="quit"):
    """Leave any game, as Ctrl-C does, and stop the program."""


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
    | SetRoom
    | SetMatch
    | EndMatch
    | Guess
    | LeaveOff
    | SitOut
    | SetReady
    | Rematch
    | BackToLobby
    | Adjourn
    | Hurry
    | GiveUp
    | NewEvening
    | ClaimSeat
    | Quit
    | Leave
)


def carry_out(node: Node, command: Command, now: float) -> None:
    """Raises `Refused`. Those that need I/O, such as `SetProfile`, are the live peer's to do."""
    match command:
        case Leave() | GiveUp():
            node.leave(now, stay_at_table=isinstance(command, GiveUp))
        case SitOut():
            _sit_out(node, command)
        case Hurry():
            node.hurry()
        case RemovePlayer():
            node.players.remove(command.player)
        case Adjourn():
            node.adjourn()
        case Guess(seat, call, bluff, player):
            if node.session is None or player not in node.players:
                raise Refused("not_playing")
            node.session.guess(player, seat, call, bluff, now)
        case SetRoom() | SetMatch() | EndMatch() | SetOptions() if not node.lobby.has_say:
            raise Refused("left_off")
        case SetRoom(same_room) if node.lobby.seated:
            node.lobby.change_setting(same_room=same_room)
        case _ if node.running:
            raise Refused("in_game")
        case Join():
            table = tidy(command.table, MAX_TITLE_CHARS)
            if not table:
                raise Refused("bad_name")
            node.join(table)
        case NewEvening():
            node.join("")
            node.evening.start_anew()
        case Practise():
            _practise(node, command)
        case _ if not node.lobby.seated:
            raise Refused("no_table")
        case _:
            _at_table(node, command)


def _sit_out(node: Node, command: SitOut) -> None:
    node.players.sit_out(command.player, command.out)
    if not command.out:
        node.lobby.leave_off(node.identity.key, False)


def _practise(node: Node, command: Practise) -> None:
    if not 1 <= command.bots < MAX_SEATS:
        raise Refused("table_full")
    node.join("", practice=True)
    node.players.sit_out(OWNER, False)
    for _ in range(command.bots):
        node.players.add_bot(None, command.difficulty)
    node.lobby.agree()


def _at_table(node: Node, command: Command) -> None:
    lobby = node.lobby
    match command:
        case AddBot():
            if lobby.roster.size >= MAX_SEATS:
                raise Refused("table_full")
            node.players.add_bot(command.strategy, command.difficulty)
        case SetMatch(wins):
            if not 0 <= wins <= MAX_WINS:
                raise Refused("bad_options")
            node.evening.set_match_length(wins)
        case EndMatch():
            if lobby.roster.game_on:
                raise Refused("in_game")
            if not any(game.entrants for game in node.evening.match.games.values()):
                raise Refused("no_match")
            node.evening.end_match()
        case SetOptions():
            try:  # as the other peers will check them
                convert(to_builtins(Setting(0, True, command.options)), Setting)
            except (ValidationError, ValueError):
                raise Refused("bad_options") from None
            if command.options.reveal not in lobby.schemes:
                raise Refused("bad_options")
            lobby.choose(command.options)
        case LeaveOff():
            here = (presence.key for presence in lobby.roster.here)
            keys = {key.hex(): key for key in (*here, *lobby.me.left_off)}
            if command.key not in keys:
                raise Refused("no_such_player")
            lobby.leave_off(keys[command.key], command.off)
        case SetReady(ready=False):
            lobby.withdraw()
        case SetReady() if lobby.me.key not in lobby.roster.players:
            raise Refused("no_seat_next")
        case SetReady():
            if command.terms not in (None, lobby.roster.terms(lobby.options).hex()):
                raise Refused("roster_changed")
            lobby.agree()
        case Rematch():
            played = node.session.game.signed.charter.options if node.session else lobby.options
            node.back_to_lobby()
            # Options changed behind the end screen have not been seen, let alone agreed to.
            lobby.agree_to_rematch(played)
        case BackToLobby():
            node.back_to_lobby()
