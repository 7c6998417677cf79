"""The first page: the tables on this network, and the other ways to start."""

from functools import partial

from p2pwild.evening.local_players import OWNER
from p2pwild.node.commands import Connect, Join, Practise
from p2pwild.rules.charter import Player
from p2pwild.rules.text import MAX_TITLE_CHARS
from p2pwild.terminal import evening
from p2pwild.terminal.art import PORTRAITS, badge
from p2pwild.terminal.context import Drawing, Key, ScreenContext
from p2pwild.terminal.paint import Line, beside, fit, spread, text, wrap
from p2pwild.views.snapshot import TableListing

MAX_ADDRESS_CHARS = 260
PORTRAITS_WIDTH = 70
PORTRAITS_HEIGHT = 18


class HomePage:
    """Owns the cursor in the list of tables."""

    def __init__(self, context: ScreenContext) -> None:
        self.context = context
        self._chosen = ""  # by name, since tables come and go under the cursor

    def keys(self) -> list[Key]:
        context, keys = self.context, []
        if names := [table.name for table in context.snapshot.tables]:
            at = names.index(self._chosen) if self._chosen in names else 0
            self._choose(names[at])
            keys = [
                context.key("enter", "join", Join(names[at])),
                context.key("up", "", partial(self._choose, names[at - 1])),
                context.key("down", "", partial(self._choose, names[(at + 1) % len(names)])),
            ]
        if table := context.snapshot.evening.table:
            keys.append(Key("b", context.say("back_to", table=table), partial(self._join, table)))
        title = context.say("my_table", name=context.snapshot.name)
        ask_name = partial(context.ask, "table_name", self._join, MAX_TITLE_CHARS, title)
        ask_address = partial(context.ask, "address", self._dial, MAX_ADDRESS_CHARS)
        return [
            *keys,
            context.key("t", "found", ask_name),
            context.key("j", "by_address", ask_address),
            context.key("p", "practise", partial(context.choose_difficulty, Practise)),
            *context.profile_keys(),
            *context.evening_keys(),
            context.language_key(),
            context.rules_key(),
            context.key("q", "quit", context.quit),
        ]

    def draw(self, width: int, height: int) -> Drawing:
        context, snapshot = self.context, self.context.snapshot
        me = Player(OWNER, snapshot.name, snapshot.colour, "person")
        roomy = width >= PORTRAITS_WIDTH and height >= PORTRAITS_HEIGHT and not snapshot.notes
        lines = self._portraits(width) if roomy else []
        lines += [text(context.say("you_are") + " ") + badge(me), [], context.heading("tables")]
        cursor = None
        for table in snapshot.tables:
            if table.name == self._chosen and len(snapshot.tables) > 1:
                cursor = len(lines)
            lines.append(self._row(table, width))
        if not snapshot.tables:
            lines += wrap(context.say("no_tables"), width, bullet="  ")
        lines += [[], *context.notes(width), *context.addresses(width)]
        return Drawing(lines + evening.totals(context, width), cursor)

    def _portraits(self, width: int) -> list[Line]:
        each, columns = width // len(PORTRAITS), []
        for creature, portrait in PORTRAITS.items():
            name = fit(text(self.context.words.say(f"creature.{creature}")), 13, "^")
            rows = [*map(text, portrait), [(str(creature), words) for _, words in name]]
            columns.append(([fit(row, each, "^") for row in rows], each))
        return [[], *beside(*columns), []]

    def _row(self, table: TableListing, width: int) -> Line:
        chosen = table.name == self._chosen
        state = "waiting" if not table.playing else "watch" if table.spectators else "playing"
        name = text(f"{'►' if chosen else ' '} {table.name}  ", "bold" if chosen else "")
        right = text(f" {self.context.say(f'table_{state}')}", "warn" if table.playing else "good")
        return spread(name + text(", ".join(table.players), "dim"), right, width)

    def _choose(self, name: str) -> None:
        self._chosen = name

    def _join(self, name: str) -> None:
        self.context.peer.command(Join(name))

    def _dial(self, address: str) -> None:
        self.context.peer.command(Connect(address))
        self.context.flash(self.context.say("dialling", address=address))
