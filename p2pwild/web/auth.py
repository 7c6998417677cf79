"""Authentication: the owner, a projector and each guest are known by a secret key."""

import hashlib
import secrets
from dataclasses import dataclass, field

import trio

from p2pwild.evening.local_players import OWNER
from p2pwild.views.page.audience import Audience
from p2pwild.views.page.messages import Farewell

RELOAD_S = 2.0


def new_key() -> str:
    return secrets.token_urlsafe(24)


def digest(key: str) -> str:
    """Keys are looked up and stored by their hash, so neither timing nor a file gives one away."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


@dataclass(eq=False)
class Window:
    """One open tab, as the rest of the server sees it."""

    heard_at: float
    visible: bool = True
    reading_rules: bool = False
    stale: trio.Event = field(default_factory=trio.Event)
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)


@dataclass(eq=False)
class Viewer(Audience):
    """Whoever holds one key, and their open tabs."""

    windows: list[Window] = field(default_factory=list)
    banned: Farewell | None = None
    seen_at: float | None = None  # when it last had a tab open

    def is_awake(self, now: float, silence_s: float) -> bool:
        """A tab of its own is visible and answers, or one may be reloading."""
        if self.windows:
            self.seen_at = now
            return any(it.visible and now - it.heard_at < silence_s for it in self.windows)
        return self.seen_at is not None and now - self.seen_at < RELOAD_S

    @property
    def reads_rules(self) -> bool:
        return any(it.reading_rules for it in self.windows)

    def redraw(self) -> None:
        for window in self.windows:
            window.stale.set()

    def ban(self, farewell: Farewell) -> None:
        self.banned = farewell
        for window in self.windows:
            window.scope.cancel()


@dataclass
class OwnerPage:
    """The address of the owner's page. Its key is new on every run."""

    key: str = field(default_factory=new_key)
    port: int = 0


class LocalViewers:
    """Owns the keys of the owner and the projector. The projector's shows no card, and lasts."""

    def __init__(self, owner_key: str, projector_key: str) -> None:
        self.owner = Viewer("owner", OWNER)
        self.projector = Viewer("projector")
        self.owner_key = owner_key
        self.projector_key = projector_key or new_key()
        by_key = {self.owner_key: self.owner, self.projector_key: self.projector}
        self._by_digest = {digest(key): viewer for key, viewer in by_key.items()}
        self._ticket: str | None = None

    def find(self, key: str) -> Viewer | None:
        return self._by_digest.get(digest(key))

    def new_ticket(self) -> str:
        """A key that works once, for a browser's command line, which other users can read."""
        ticket = new_key()
        self._ticket = digest(ticket)
        return ticket

    def redeem(self, key: str) -> str:
        """The owner's key for the ticket, once. Any other key stays what it is."""
        if digest(key) != self._ticket:
            return key
        self._ticket = None
        return self.owner_key
