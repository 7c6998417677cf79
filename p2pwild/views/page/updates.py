"""What one page has been sent, and so what it needs next. There is no I/O here."""

import msgspec
from msgspec.structs import replace

from p2pwild.views.page.changes import change
from p2pwild.views.page.messages import PageFrame, Shown, Update


class Updates:
    """Owns the last frame that one page was sent."""

    def __init__(self) -> None:
        self._state: Shown | None = None
        self._sent: object = None

    def to(self, shown: Shown) -> Update | None:
        """The update that brings the page to `shown`, or None if only time has passed."""
        state = _state(shown)
        tells = isinstance(shown, PageFrame) and (shown.told or shown.recap)
        if state == self._state and not tells:
            return None
        old, self._sent = self._sent, msgspec.to_builtins(shown, str_keys=True)
        self._state = state
        return Update(change(old, self._sent))


def _state(shown: Shown) -> Shown:
    """Without the clock, and without what is told only once."""
    if not isinstance(shown, PageFrame):
        return shown
    game = shown.snapshot.game
    game = game and replace(game, view=replace(game.view, now=0.0))
    return replace(shown, snapshot=replace(shown.snapshot, game=game), told=(), recap=False)
