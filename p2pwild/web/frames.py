"""What one tab is shown: its viewer's snapshot, and the news since the last frame, in words."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from p2pwild.i18n import Words
from p2pwild.rules.cards import CREATURES
from p2pwild.rules.charter import Objective
from p2pwild.rules.events import Event
from p2pwild.runtime.peer import Peer
from p2pwild.views import controls
from p2pwild.views.snapshot import GameView, Snapshot, Summary
from p2pwild.web.auth import Viewer
from p2pwild.web.guests import GuestList
from p2pwild.web.messages import PageFrame, Scoreboard, Told, Waiting

MAX_TOLD = 400  # events looked at for one frame: a tab that slept needs only the latest


class FrameBuilder:
    """Remembers how much of which game a tab has been told, and in which language."""

    def __init__(self, peer: Peer, party: GuestList, viewer: Viewer, words: Words) -> None:
        self.words = words
        self._peer = peer
        self._party = party
        self._viewer = viewer
        self._story: tuple[str | None, str] | None = None
        self._told = 0

    def frame(self, done: int) -> PageFrame | Waiting:
        viewer, words = self._viewer, self.words
        if viewer.role == "guest" and viewer.player is None:
            return Waiting(self._peer.snapshot(None).name)
        snapshot = self._peer.snapshot(viewer.player)
        events, coach = self._peer.events, None
        if viewer.role != "owner":
            snapshot = _without_the_owners_business(snapshot)
        if is_playing(snapshot):
            viewer.lesson = None  # a real game will not wait for it
        if viewer.lesson:
            snapshot = replace(snapshot, stage="game", game=viewer.lesson.game(), notes=())
            events, coach = viewer.lesson.board.events, viewer.lesson.coach(words)
        game = snapshot.game
        story = (game.id if game else None, words.language)
        recap = story != self._story
        first = max(0 if recap else self._told, len(events) - MAX_TOLD)
        self._story, self._told = story, len(events)
        hand = {card.creature for card in game.view.hand} if game else ()
        return PageFrame(
            done,
            viewer.player,
            snapshot,
            _in_words(game.view.objective, words) if game else None,
            controls.facts(game.view) if game else None,
            scoreboard(game.summary, words) if game and game.summary else None,
            {card: {it: controls.hint(words, card, it) for it in CREATURES} for card in hand},
            tuple(_tell(events, first, game, words)) if game else (),
            recap,
            coach,
            self._party.view(viewer.role),
        )


def is_playing(snapshot: Snapshot) -> bool:
    game = snapshot.game
    return game is not None and game.view.me is not None and game.summary is None


def scoreboard(summary: Summary, words: Words) -> Scoreboard:
    objectives = [_in_words(line.objective, words) for line in summary.lines]
    return Scoreboard(controls.ranking(summary), controls.is_tie_broken(summary), objectives)


def _in_words(objective: Objective | None, words: Words) -> tuple[str, str] | None:
    return words.objective(objective) if objective else None


def _tell(events: Sequence[Event], first: int, game: GameView, words: Words) -> Iterator[Told]:
    players, me = [seat.player for seat in game.view.seats], game.view.me
    for number in range(first, len(events)):
        event = events[number]
        news = words.tell(event, players, me)
        if text := news or words.tell(event, players, me, chatter=True):
            yield Told(number, event, text, chatter=news is None)


def _without_the_owners_business(snapshot: Snapshot) -> Snapshot:
    """Other tables, network advice and the paths of files are not for guests or a projector."""
    game = snapshot.game
    if game and game.summary and game.summary.record:
        game = replace(game, summary=replace(game.summary, record="record"))
    return replace(snapshot, tables=(), notes=(), game=game)
