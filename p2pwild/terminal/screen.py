"""The whole screen as lines, and what each key does to it. It needs no terminal, nor a clock."""

import math

from p2pwild.evening.local_players import OWNER
from p2pwild.rules.intents import Refused
from p2pwild.runtime.peer import Peer
from p2pwild.terminal.claim import ClaimPage
from p2pwild.terminal.context import Drawing, Key, Menu, Page, Prompt, ScreenContext
from p2pwild.terminal.ending import EndPage
from p2pwild.terminal.home import HomePage
from p2pwild.terminal.lobby import LobbyPage
from p2pwild.terminal.manual import ManualPage
from p2pwild.terminal.paint import Line, box, clip, fit, flow, pad, spread, text, width_of, wrap
from p2pwild.terminal.past import PastPage
from p2pwild.terminal.table import FULL_WIDTH, TablePage

MIN_WIDTH = 40
MIN_HEIGHT = 16
MAX_WIDTH = 120
REPEAT_S = 0.12  # fingers do not press one key twice this fast, but a held key repeats faster
LAST_MEET_S = 2.0  # the table stays up this long after the end, and late keys do nothing
SCROLL_LINES = {"up": -1, "down": 1, "page up": -10, "page down": 10}
_REPEATABLE = {*SCROLL_LINES, "tab"}


class Screen:
    """Owns the pages, which of them is showing, its scroll position and its keys."""

    def __init__(self, peer: Peer) -> None:
        self.context = ScreenContext(peer)
        self._home = HomePage(self.context)
        self._manual = ManualPage(self.context)
        self._lobby: LobbyPage | None = None
        self._table: TablePage | None = None
        self._page: Page = self._home
        self._keys: list[Key] = []  # as last drawn
        self._over_at = math.inf
        self._last_key = ("", -math.inf)
        self._scroll = 0
        self._cursor: int | None = None

    def draw(self, size: tuple[int, int], now: float) -> list[Line]:
        """Exactly as many lines as `size` has, none of them too wide."""
        context, (columns, height) = self.context, size
        width = min(columns, MAX_WIDTH)
        context.refresh(now)
        self._select_page()
        context.peer.read_rules(OWNER, context.reading_rules)
        page = self._manual if context.reading_rules else self._page
        self._keys = list(page.keys())
        if width < MIN_WIDTH or height < MIN_HEIGHT:
            message = context.say("too_small", width=MIN_WIDTH, height=MIN_HEIGHT)
            return pad([clip(line, width) for line in wrap(message, width)], height)
        if isinstance(page, TablePage):
            # One line, so that nothing above it ever shifts. The last key leads to the rest.
            shown = [key for key in self._keys if key.label]
            while len(foot := self._key_bar(shown, width)) > 1:
                del shown[-2]
        else:
            foot = context.flashed(width) + self._key_bar(self._keys, width)
        room = height - 1 - len(foot)
        lines = [self._title(width), *self._scrolled(page.draw(width, room), width, room), *foot]
        if question := self._question(width)[-height:]:
            lines[-max(len(question), len(foot)) :] = [[]] * (len(foot) - len(question)) + question
        return [text(" " * ((columns - width) // 2)) + clip(line, width) for line in lines]

    def press(self, key: str, now: float) -> None:
        context = self.context
        context.now = now
        (last, last_at), self._last_key = self._last_key, (key, now)
        typing = isinstance(context.question, Prompt) and key != "enter"
        if key == last and now - last_at < REPEAT_S and not typing and key not in _REPEATABLE:
            return
        context.flash("")
        try:
            if isinstance(context.question, Prompt):
                self._type(context.question, key)
            else:
                self._run_key(key.lower())
        except Refused as refused:
            context.flash(context.words.refusal(refused))

    # Pages

    def _select_page(self) -> None:
        context, before = self.context, self._page
        game, lobby = context.snapshot.game, context.snapshot.lobby
        if game and not game.summary and game.view.me is not None:
            context.in_past_games = False
        if claim := context.snapshot.claim:
            self._page = ClaimPage(context, claim)
        elif context.in_past_games:
            self._page = before if isinstance(before, PastPage) else PastPage(context)
        elif context.snapshot.stage == "game" and game:
            if self._table is None or self._table.game.id != game.id:
                hiding = self._table is not None and self._table.moves.hiding
                self._table = TablePage(context, game)
                self._table.moves.hiding = hiding
                self._over_at = -math.inf if game.summary else math.inf
            self._table.update(game)
            self._page = self._table
            if game.summary or game.view.phase == "over":
                self._over_at = min(self._over_at, context.now)
                if game.summary and not context.before(self._over_at + LAST_MEET_S):
                    self._page = EndPage(
                        context, game, game.summary, self._table.news.any_announced
                    )
        elif context.snapshot.stage == "lobby" and lobby:
            self._page = self._lobby = self._lobby or LobbyPage(context, lobby)
            self._lobby.lobby = lobby
        else:
            self._page = self._home
        if type(self._page) is not type(before):
            context.question, context.reading_rules, self._scroll = None, False, 0

    def _title(self, width: int) -> Line:
        context, lobby = self.context, self.context.snapshot.lobby
        title, aside = f" {context.words.say('game.title')}", "p2pwild"
        if lobby and self._page is not self._home:
            title += f" · {context.say('practice') if lobby.practice else lobby.table}"
        if self._table and self._page is self._table:
            view = self._table.game.view
            if width >= FULL_WIDTH:
                down = sum(seat.face_down for seat in view.seats)
                aside = context.say("watering_hole", up=len(view.watering_hole), down=down)
            if self._table.game.proven and not view.history:
                aside = f"√ {context.words.say('term.proven')}"
            if context.reading_rules and not view.ending:
                waits = context.snapshot.waits_for_me
                aside = context.words.say("room.waits" if waits else "tty.game_goes_on")
        return spread(text(title, "title"), text(f" {aside} ", "title"), width, ("title", " "))

    def _scrolled(self, drawing: Drawing, width: int, height: int) -> list[Line]:
        if len(drawing.lines) <= height:
            return pad(drawing.lines, height)
        height -= 1
        if drawing.cursor is not None and drawing.cursor != self._cursor:
            self._scroll = min(max(self._scroll, drawing.cursor - height + 1), drawing.cursor)
        self._cursor = drawing.cursor
        last = len(drawing.lines) - height
        self._scroll = max(0, min(self._scroll, last))
        more = self.context.say("more_below" if self._scroll < last else "more_above")
        rule = fit(text(f" {more} ", "dim"), width, "^", ("dim", "─"))
        return [*drawing.lines[self._scroll : self._scroll + height], rule]

    def _key_bar(self, keys: list[Key], width: int) -> list[Line]:
        names = {" ": self.context.say("space"), "down": "▲▼"}
        pieces = [
            text(names.get(key.key, key.key.title()), "key") + text(f" {key.label}")
            for key in keys
            if key.label
        ]
        return flow(pieces, width, gap=2)

    # Keys and questions

    def _run_key(self, key: str) -> None:
        context = self.context
        if isinstance(context.question, Menu):
            keys, context.question = list(context.question.choices), None  # any other key cancels
        elif self._page is self._table and self._over_at < math.inf:
            return
        else:
            keys = self._keys
        reading = context.reading_rules
        if found := next((it for it in keys if it.key == key), None):
            found.do()
        elif len(key) == 1 and not key.isascii():
            context.flash(context.say("other_layout", typed=key))
        else:
            self._scroll += SCROLL_LINES.get(key, 0)
        opened = isinstance(self._page, PastPage) and key in ("enter", "esc", "q")
        if reading != context.reading_rules or opened:
            self._scroll, self._cursor = 0, None

    def _type(self, prompt: Prompt, key: str) -> None:
        edit = prompt.edit
        if key == "enter":
            prompt.done(edit.edit_text.strip())
        if key in ("enter", "esc"):
            self.context.question = None
        elif key == "ctrl u":
            edit.set_edit_text("")
        elif len(key) > 1 or len(edit.edit_text) < prompt.limit:
            edit.keypress((2 * prompt.limit + 1,), key)

    def _question(self, width: int) -> list[Line]:
        context, question, inner = self.context, self.context.question, width - 4
        if question is None:
            return []
        rows = wrap(question.question, inner, "bold")
        keys = [context.key("esc", "cancel", list)]
        if isinstance(question, Menu):
            keys[:0] = question.choices
        else:
            keys[:0] = [context.key("enter", "ok", list), context.key("ctrl u", "clear", list)]
            typed, at = question.edit.edit_text, question.edit.edit_pos
            start = next(n for n in range(at + 1) if width_of(text(typed[n:at])) < inner - 3)
            cursor = text(typed[at : at + 1] or " ", "key")
            rows.append(text(typed[start:at]) + cursor + text(typed[at + 1 :]))
            rows += context.flashed(inner)
        rows += self._key_bar(keys, inner)
        return box([text(" ") + row for row in rows], width, style="bold", strong=True)
