"""What has just happened at the table, kept as it happened and put into words when drawn."""

import math
from collections import deque
from collections.abc import Sequence

from p2pwild.i18n import Words
from p2pwild.i18n.note import Note
from p2pwild.rules import events as ev
from p2pwild.rules.view import View
from p2pwild.terminal.paint import Line, wrap
from p2pwild.views import controls
from p2pwild.views.snapshot import LobbyView

MAX_NEWS = 40


class News:
    """Owns one game's latest events, and the meet that the table page shows."""

    def __init__(self, lobby: LobbyView | None) -> None:
        self.any_announced = False  # at the table, since this game began
        self._announced = lobby.news_told if lobby else 0
        self.meet: ev.Met | None = None  # my latest, or anybody's if I am only watching
        self.meet_at = -math.inf
        self._items: deque[ev.Event | Note] = deque(maxlen=MAX_NEWS)
        self._read = 0
        self._offered_to: set[int] = set()
        self._on_last_card: set[int] = set()

    def read(self, events: Sequence[ev.Event], view: View, words: Words, now: float) -> None:
        players = [seat.player for seat in view.seats]
        for event in events[self._read :]:
            if words.tell(event, players, view.me):
                self._items.append(event)
            if isinstance(event, ev.Met) and view.me in (None, *event.seats):
                self.meet, self.meet_at = event, now
            self._follow_offers(event, view)
        self._read = len(events)
        for seat in controls.facts(view).on_last_card:
            if seat not in self._on_last_card:
                self._on_last_card.add(seat)
                key = "tell.last_card.you" if seat == view.me else "tell.last_card"
                self._items.append(Note(key, {"name": players[seat].name}))

    def read_announcements(self, lobby: LobbyView | None) -> None:
        if lobby and lobby.news_told > self._announced:
            self._items += lobby.news[self._announced - lobby.news_told :]
            self._announced, self.any_announced = lobby.news_told, True

    def draw(self, view: View, words: Words, width: int, height: int) -> list[Line]:
        """The newest first, and only as many as fit whole."""
        players = [seat.player for seat in view.seats]
        lines: list[Line] = []
        for item in reversed(self._items):
            if isinstance(item, Note):
                sentence, style = words.note(item), "warn"
            else:
                sentence = words.tell(item, players, view.me) or ""
                mine = isinstance(item, ev.Met) and view.me in item.seats
                style = verdict(item, view.me)[1] if isinstance(item, ev.Met) and mine else ""
            more = wrap(sentence, width, style or ("dim" if lines else ""), "· ")
            if lines and len(lines) + len(more) > height:
                break
            lines += more
        return lines

    def _follow_offers(self, event: ev.Event, view: View) -> None:
        """Notice when a seat that I have offered to meet locks with somebody else."""
        match event:
            case ev.Offered(seat, to) if seat == view.me:
                self._offered_to.add(to)
            case ev.Called(seat) | ev.Withdrew(seat) | ev.FaceDown(seat) | ev.Dozed(seat):
                self._offered_to -= set(self._offered_to) if seat == view.me else {seat}
            case ev.Locked(seats=seats) if view.me in seats:
                self._offered_to.clear()
            case ev.Locked(seats=(a, b)) if self._offered_to & {a, b}:
                rival = view.seats[b if a in self._offered_to else a].player.name
                self._items.append(Note("tell.got_there_first", {"name": rival}))
                self._offered_to -= {a, b}


def verdict(met: ev.Met, seat: int | None) -> tuple[str, str]:
    """How a meet went for one of its two seats, and the style in which to say so."""
    if met.outcome == "mate":
        return "mate", "good"
    if met.taker is None:
        return "avoid", "bold"
    word, style = ("eat", "good") if met.taker == seat else ("eaten", "bad")
    return "forfeit" if met.outcome == "forfeit" else word, style
