"""The page of a running game, for a player or a spectator."""

import math
from functools import partial

from p2pwild.peer.commands import Adjourn, Leave
from p2pwild.peer.snapshot import GameView
from p2pwild.rules.cards import hand_limit
from p2pwild.rules.intents import Ready, SelfFlip
from p2pwild.rules.scoring import MAX_FACE_DOWN, counters, fulfilled
from p2pwild.terminal import cards, tiles
from p2pwild.terminal.art import DIGITS
from p2pwild.terminal.desk import Desk, Key, Sheet
from p2pwild.terminal.moves import SOUND_KEYS, Moves
from p2pwild.terminal.news import News
from p2pwild.terminal.paint import Line, beside, fit, pad, text, wrap
from p2pwild.terminal.troubles import troubles

FULL_WIDTH = 80
MIN_NEWS_LINES = 2
MEET_SHOWN_S = 4.0
MEET_MARGIN = 8
SOUNDS_HEIGHT = 3


class Table:
    def __init__(self, desk: Desk, game: GameView) -> None:
        self.desk = desk
        self.game = game
        self.moves = Moves(desk, game.view)
        self.news = News()
        self._clock_gap = desk.now - game.view.now
        self._locked: tuple[int | None, float] = (None, -math.inf)  # my meet, and since when

    def see(self, game: GameView) -> None:
        view, now = game.view, self.desk.now
        if view.now != self.game.view.now:
            self._clock_gap = now - view.now
        self.game = game
        self.moves.see(view)
        self.news.read(self.desk.peer.events, view, self.desk.words, now)
        if view.me is not None and view.mine.meet not in (None, self._locked[0]):
            self._locked = (view.mine.meet, now)

    @property
    def playing(self) -> bool:
        view = self.game.view
        return view.me is not None and view.mine.out is None

    # Keys

    def keys(self) -> list[Key]:
        desk, moves, view = self.desk, self.moves, self.game.view
        leave = desk.key("q", "" if self.playing else "leave_table", self._leave)
        language = desk.language_key()
        keys = [desk.key("v", "adjourn", self._adjourn)] if self._may_adjourn() else []
        if not self.playing:
            return [*keys, language, desk.rules_key(), leave]
        if view.phase == "reading" and not view.mine.ready:
            keys.append(desk.key("enter", "ready", partial(desk.peer.play, Ready())))
        live = view.phase == "playing"
        return [
            *keys,
            desk.key(" ", "card", partial(moves.choose, 1)),
            desk.key("right", "", partial(moves.choose, 1)),
            desk.key("left", "", partial(moves.choose, -1)),
            *(desk.key(key, "", partial(moves.call, sound)) for key, sound in SOUND_KEYS.items()),
            *(
                desk.key(str(seat.number + 1), "", partial(moves.offer, seat.number))
                for seat in view.seats
                if seat.number != view.me
            ),
            desk.key("esc", "withdraw" * live, moves.withdraw),
            desk.key("backspace", "", moves.withdraw),
            desk.key("x", "discard" * live, moves.discard),
            desk.key("h", "show" if moves.hiding else "hide", moves.hide),
            desk.key("tab", "", moves.peek),
            desk.key("m", "menu", self._menu),
            Key(language.key, "", language.do),
            desk.rules_key(),
            leave,
        ]

    def _menu(self) -> None:
        desk, card = self.desk, self.moves.chosen
        choices = [desk.language_key(), desk.key("q", "leave_game", self._leave)]
        if card and self.game.view.phase == "playing":
            question = desk.say("sure_self_flip") + self._objective_warning()
            flip = partial(desk.confirm, question, partial(desk.peer.play, SelfFlip(card.id)))
            choices.insert(0, desk.key("z", "self_flip", flip))
        desk.choose(desk.say("menu_title"), *choices)

    def _leave(self) -> None:
        if self.playing:
            self.desk.confirm(self.desk.say("sure_leave"), Leave())
        else:
            self.desk.peer.command(Leave())

    def _may_adjourn(self) -> bool:
        return self.game.stuck and self.game.view.me is not None

    def _adjourn(self) -> None:
        self.desk.confirm(self.desk.say("sure_adjourn"), Adjourn())

    def _objective_warning(self) -> str:
        return " " + self.desk.say("costs_objective") if self.moves.loss_costs_objective else ""

    # Drawing

    def draw(self, width: int, height: int) -> Sheet:
        desk, view = self.desk, self.game.view
        lines = tiles.tiles(desk, view, width)
        rest = cards.CARD_HEIGHT + 1 + SOUNDS_HEIGHT + MIN_NEWS_LINES
        alerts = self._alerts(width)
        if width >= FULL_WIDTH and height >= len(lines) + rest:
            air: list[Line] = [[]] if height >= len(lines) + rest + 4 else []
            lines += air + self._middle(width) + self._objective(width)
            lines += (cards.sounds(desk, self.moves, width) if self.playing else []) + air
        else:
            lines = tiles.rows(desk, view, width)
            lines += self._objective(width)
            if self.playing:
                lines.append(cards.hand_row(desk, self.moves))
                lines += cards.sounds_row(desk, self.moves, width)
            if view.phase != "playing" or self._wait():
                alerts += wrap(self._advice(), width, "bold")
        lines += alerts
        lines += self.news.draw(view, desk.words, width, height - len(lines))
        return Sheet(pad(lines, height))

    def _middle(self, width: int) -> list[Line]:
        """My hand, then my meet or what to do next, then the watering hole if there is room."""
        desk, view = self.desk, self.game.view
        held = hand_limit(len(view.seats)) * cards.CARD_WIDTH if self.playing else 0
        meet = self._meet()
        # A meet needs air round it, or its cards would look like part of the hand.
        needs = cards.MEET_WIDTH + (MEET_MARGIN if meet else 0)
        hole = cards.CARD_WIDTH if width - held - cards.CARD_WIDTH > needs else 0
        room = width - held - hole
        stage = [fit(line, room, "^") for line in meet or self._prompt(room - 4)]
        hand = cards.hand(desk, self.moves)
        columns = (hand, held), (stage, room), (cards.watering_hole(desk, view), hole)
        return pad(beside(*columns), cards.CARD_HEIGHT)

    def _meet(self) -> list[Line]:
        desk, view, news = self.desk, self.game.view, self.news
        number, locked_at = self._locked
        for meet in view.meets:
            if view.me in meet.seats:
                return cards.meet(desk, view, meet, locked_at)
        calling = view.me is not None and view.mine.call is not None
        if news.meet and not calling and desk.before(news.meet_at + MEET_SHOWN_S):
            since = locked_at if news.meet.number == number else news.meet_at
            return cards.meet(desk, view, news.meet, since)
        return []

    def _prompt(self, width: int) -> list[Line]:
        if not self.game.view.history and (digit := DIGITS.get(self._wait())):
            return [text(row, "good") for row in digit]
        advice = wrap(self._advice(), width)
        return [[] for _ in range((cards.CARD_HEIGHT - len(advice)) // 2)] + advice

    def _wait(self) -> int:
        """The whole seconds that are left of the countdown, or of a rest."""
        view = self.game.view
        until = view.may_call_at + self._clock_gap
        if view.phase != "playing" or not self.desk.before(until):
            return 0
        seconds = math.ceil(until - self.desk.now)
        self.desk.before(until - seconds + 1)
        return seconds

    def _advice(self) -> str:
        say, view = self.desk.say, self.game.view
        if view.ending:
            return f"{self.desk.words.say(f'ending.{view.ending}.text')} {say('auditing')}"
        if view.phase == "setup":
            return say("setting_up")
        if not self.playing:
            return ""
        if view.phase == "reading":
            return say("wait_for_ready" if view.mine.ready else "read_cards")
        if seconds := self._wait():
            return say("rest" if view.history else "countdown", seconds=seconds)
        if not view.mine.has_cards:
            return say("no_cards")
        called = next((card for card in view.hand if card.id == view.called), None)
        if view.mine.call is None or called is None:
            return say("make_a_call")
        sound = view.mine.call.sound
        hint = "" if self.moves.hidden else self.desk.words.hint(called.creature, sound)
        if view.suitors:
            return f"{hint} {say('accept', number=view.suitors[0].number + 1)}"
        matched = any(seat.call and seat.call.sound is sound for seat in view.callers)
        return f"{hint} {say('press_number' if matched else 'wait_for_match')}"

    def _objective(self, width: int) -> list[Line]:
        desk, view = self.desk, self.game.view
        if not self.playing:
            return [fit(text(desk.say("watching"), "bold"), width, "^")]
        if self.moves.hidden:
            return [text(desk.say("hidden"), "dim")]
        if view.objective is None:
            return [[]]
        name, words = desk.words.objective(view.objective)
        state = ""
        if view.mine.face_down > MAX_FACE_DOWN:
            state = f"({desk.say('spoiled')}) "
        elif fulfilled(view.objective, counters(view.mine, view.history)):
            state = "√ "
        line = f"{state}{desk.words.say('term.objective')}: {name} (+{view.objective.points})."
        if view.phase == "reading" and width >= FULL_WIDTH:  # the time to read a long one whole
            return wrap(f"{line} {words}", width)
        return [text(f"{line} {words}")]

    def _alerts(self, width: int) -> list[Line]:
        desk = self.desk
        lines = desk.flashed(width)
        if self.moves.doomed:
            lines += wrap(desk.say("sure_discard") + self._objective_warning(), width, "bad", "! ")
        for trouble in troubles(desk, self.game):
            lines += wrap(trouble, width, "warn", "! ")
        return lines + desk.notes(width)
