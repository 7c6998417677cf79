"""The first page: the tables on this network, and the other ways to start."""

from functools import partial

from p2pwild.peer.commands import Connect, Join, Practise
from p2pwild.peer.snapshot import OWNER, TableListing
from p2pwild.rules.charter import Player
from p2pwild.rules.text import MAX_TITLE_CHARS
from p2pwild.terminal.art import PORTRAITS, badge
from p2pwild.terminal.desk import Desk, Key, Sheet
from p2pwild.terminal.paint import Line, beside, fit, spread, text, wrap

MAX_ADDRESS_CHARS = 260
PARADE_WIDTH = 70
PARADE_HEIGHT = 18


class Home:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._chosen = ""  # by name, since tables come and go under the cursor

    def keys(self) -> list[Key]:
        desk, keys = self.desk, []
        if names := [table.name for table in desk.snapshot.tables]:
            at = names.index(self._chosen) if self._chosen in names else 0
            self._choose(names[at])
            keys = [
                desk.key("enter", "join", Join(names[at])),
                desk.key("up", "", partial(self._choose, names[at - 1])),
                desk.key("down", "", partial(self._choose, names[(at + 1) % len(names)])),
            ]
        title = desk.say("my_table", name=desk.snapshot.name)
        return [
            *keys,
            desk.key(
                "t", "found", partial(desk.ask, "table_name", self._join, MAX_TITLE_CHARS, title)
            ),
            desk.key(
                "j", "by_address", partial(desk.ask, "address", self._dial, MAX_ADDRESS_CHARS)
            ),
            desk.key("p", "practise", partial(desk.choose_difficulty, Practise)),
            *desk.profile_keys(),
            desk.language_key(),
            desk.rules_key(),
            desk.key("q", "quit", desk.quit),
        ]

    def draw(self, width: int, height: int) -> Sheet:
        desk, snapshot = self.desk, self.desk.snapshot
        me = Player(OWNER, snapshot.name, snapshot.colour, "person")
        lines = self._parade(width) if width >= PARADE_WIDTH and height >= PARADE_HEIGHT else []
        lines += [text(desk.say("you_are") + " ") + badge(me), [], desk.heading("tables")]
        cursor = None
        for table in snapshot.tables:
            if table.name == self._chosen and len(snapshot.tables) > 1:
                cursor = len(lines)
            lines.append(self._row(table, width))
        if not snapshot.tables:
            lines += wrap(desk.say("no_tables"), width, bullet="  ")
        return Sheet([*lines, [], *desk.notes(width), *desk.addresses(width)], cursor)

    def _parade(self, width: int) -> list[Line]:
        each, columns = width // len(PORTRAITS), []
        for creature, portrait in PORTRAITS.items():
            name = fit(text(self.desk.words.say(f"creature.{creature}")), 13, "^")
            rows = [*map(text, portrait), [(str(creature), words) for _, words in name]]
            columns.append(([fit(row, each, "^") for row in rows], each))
        return [[], *beside(*columns), []]

    def _row(self, table: TableListing, width: int) -> Line:
        chosen = table.name == self._chosen
        state = "waiting" if not table.playing else "watch" if table.spectators else "playing"
        name = text(f"{'►' if chosen else ' '} {table.name}  ", "bold" if chosen else "")
        right = text(f" {self.desk.say(f'table_{state}')}", "warn" if table.playing else "good")
        return spread(name + text(", ".join(table.players), "dim"), right, width)

    def _choose(self, name: str) -> None:
        self._chosen = name

    def _join(self, name: str) -> None:
        self.desk.peer.command(Join(name))

    def _dial(self, address: str) -> None:
        self.desk.peer.command(Connect(address))
        self.desk.flash(self.desk.say("dialling", address=address))
