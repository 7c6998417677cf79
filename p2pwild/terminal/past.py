"""Past games: the list of records, and one of them verified and told."""

import time
from functools import partial

from p2pwild.i18n.note import Note
from p2pwild.storage import archive
from p2pwild.terminal.context import Drawing, Key, ScreenContext
from p2pwild.terminal.paint import Line, text, wrap
from p2pwild.views.replay import Past, open_record

NEXT_OUTCOME_S = 0.05  # reading a record takes a moment, so a frame reads one at most


class PastPage:
    """Owns the records listed so far, their outcomes, the cursor, and the game that is open."""

    def __init__(self, context: ScreenContext) -> None:
        self.context = context
        self._folder = context.peer.records
        self._records = archive.listing(self._folder)
        self._outcomes: dict[str, tuple[Note, ...]] = {}
        self._chosen = 0
        self._game: Past | None = None

    def keys(self) -> list[Key]:
        context = self.context
        back = [context.key(k, label, self._back) for k, label in (("esc", "back"), ("q", ""))]
        if self._game or not self._records:
            return [*back, context.language_key()]
        return [
            context.key("enter", "open", self._open),
            context.key("up", "", partial(self._move, -1)),
            context.key("down", "choose", partial(self._move, 1)),
            *back,
            context.language_key(),
        ]

    def draw(self, width: int, height: int) -> Drawing:
        return Drawing(self._story(self._game, width)) if self._game else self._list(width, height)

    def _list(self, width: int, height: int) -> Drawing:
        words = self.context.words
        self._read_an_outcome(height // 2)
        lines, cursor = [text(words.say("web.past"), "bold")], None
        for number, it in enumerate(self._records):
            chosen = number == self._chosen
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(it.saved_at))
            title = f"{'►' if chosen else ' '} {when}  {words.join(it.players) or it.file}"
            outcome = " ".join(map(words.note, self._outcomes.get(it.file, ())))
            lines += [text(title, "bold" * chosen), text(f"    {outcome}", "dim")]
            cursor = len(lines) - 1 - (not number) * 2 if chosen else cursor
        return Drawing(
            lines if self._records else [*lines, *wrap(words.say("web.past.none"), width)], cursor
        )

    def _read_an_outcome(self, in_sight: int) -> None:
        near = self._records[max(0, self._chosen - in_sight) : self._chosen + in_sight]
        if record := next((it for it in near if it.file not in self._outcomes), None):
            self._outcomes[record.file] = archive.outcome(self._folder / record.file)
            self.context.before(self.context.now + NEXT_OUTCOME_S)

    def _story(self, game: Past, width: int) -> list[Line]:
        words, players = self.context.words, game.charter.players
        lines = [text(f"√ {words.say('web.past.verified')}", "good")]
        for step in game.steps:
            lines += wrap(words.tell(step.event, players, None) or "", width, bullet="· ")
        lines += [[], text(self.context.receipt(game.summary), "bold")]
        for note in game.summary.receipt:
            lines += wrap(words.note(note), width, bullet="· ")
        return lines

    def _move(self, by: int) -> None:
        if self._chosen + by == len(self._records):
            self._records += archive.listing(self._folder, len(self._records))
        self._chosen = max(0, min(self._chosen + by, len(self._records) - 1))

    def _open(self) -> None:
        context = self.context
        try:
            self._game = open_record(archive.read(self._folder / self._records[self._chosen].file))
        except (OSError, ValueError) as error:
            context.flash(context.words.note(archive.trouble(error)))

    def _back(self) -> None:
        if self._game:
            self._game = None
        else:
            self.context.toggle_past_games()
