"""Guests: people who play a seat of this peer from a browser of their own.

A guest asks to join ("knocks") with the code, waits until the owner admits them, and keeps the
seat by a secret key. The list is saved, so that guests find their seats again when a peer resumes
a game.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

import trio

from p2pwild.node.commands import RemovePlayer
from p2pwild.rules.intents import Ready, Refused
from p2pwild.rules.text import tidy
from p2pwild.runtime.peer import Peer
from p2pwild.storage.guests import SavedGuests, load_guests, save_guests
from p2pwild.web.auth import Viewer, digest, new_key
from p2pwild.web.invitation import Code, invitation
from p2pwild.web.messages import Declined, GuestListing, GuestsView, Knock, Role

MAX_WAITING = 16
MAX_WAITING_PER_ADDRESS = 4
FORGET_KNOCK_S = 120.0  # after which somebody who knocked and went away leaves the list
DOZE_AFTER_S = 5.0  # of silence: three missed pings
START_WITHOUT_S = 15.0  # how long a dozing guest holds up the start of a game


@dataclass(eq=False)
class Guest:
    """One person who has knocked. They have a seat once `viewer.player` is set."""

    number: int
    name: str
    colour: int | None
    address: str
    awake_at: float
    viewer: Viewer = field(default_factory=lambda: Viewer("guest"))


class GuestList:
    """Owns the guests and their keys, the invitation's code, and the port that they use.

    The peer owns their seats, and knows who is dozing. `changed` is called when the pages need a
    redraw.
    """

    def __init__(self, peer: Peer, changed: Callable[[], None]) -> None:
        self.port: int | None = None  # None while guests are switched off
        self.code = Code()
        self._peer = peer
        self._changed = changed
        self._guests: dict[str, Guest] = {}
        self._numbers = count(1)

    @property
    def viewers(self) -> list[Viewer]:
        return [guest.viewer for guest in self._guests.values()]

    def find(self, key: str) -> Viewer | None:
        self.drop_unseated()
        guest = self._guests.get(digest(key))
        return guest.viewer if guest else None

    def number_of(self, player: str) -> int | None:
        return next((it.number for it in self._guests.values() if it.viewer.player == player), None)

    def view(self, role: Role) -> GuestsView | None:
        """The owner sees the guests and the invitation, a projector the invitation alone."""
        if self.port is None or role == "guest":
            return None
        hosts = [address.rpartition(":")[0] for address in self._peer.addresses]
        if not self._peer.config.interface:  # no phone can reach a machine with only loopback
            hosts = [host for host in hosts if not host.startswith("127.")]
        code, dozing = self.code.text, self._peer.dozing
        invitations = tuple(invitation(f"{host}:{self.port}", code) for host in hosts)
        guests = tuple(
            GuestListing(it.number, it.name, it.viewer.player, it.viewer.player in dozing)
            for it in self._guests.values()
        )
        return GuestsView(code, invitations, guests if role == "owner" else ())

    # Joining and leaving

    def knock(self, knock: Knock, address: str) -> str:
        """The new guest's key. It opens nothing until they are admitted."""
        now = trio.current_time()
        self.code.check(knock.code, address, now)
        name = tidy(knock.name)
        if not name:
            raise Declined("refused.bad_name")
        waiting = [it.address for it in self._guests.values() if it.viewer.player is None]
        if len(waiting) >= MAX_WAITING or waiting.count(address) >= MAX_WAITING_PER_ADDRESS:
            raise Declined("web.door.crowded")
        key = new_key()
        self._guests[digest(key)] = Guest(next(self._numbers), name, knock.colour, address, now)
        self._changed()
        return key

    def admit(self, number: int) -> None:
        guest = self._numbered(number)
        if guest.viewer.player is None:
            guest.viewer.player = self._peer.add_guest(guest.name, guest.colour)
            self._save()
            self._changed()

    def dismiss(self, number: int) -> None:
        """The code changes too, so that whoever was sent away cannot keep knocking."""
        self.remove(self._numbered(number).viewer)
        self.code.renew()

    def remove(self, viewer: Viewer) -> None:
        """Close a guest's tabs, forget their key and give up their seat."""
        viewer.ban()
        self._guests = {key: it for key, it in self._guests.items() if it.viewer is not viewer}
        if viewer.player is not None:
            with suppress(Refused):  # the peer has unseated them already
                self._peer.command(RemovePlayer(viewer.player))
            self._save()
        self._changed()

    def drop_unseated(self) -> None:
        """Remove the guests whom the peer no longer seats, so that their keys stop working."""
        seated = {None, *(player.id for player in self._peer.players)}
        for viewer in self.viewers:
            if viewer.player not in seated:
                self.remove(viewer)

    def close(self) -> None:
        for viewer in self.viewers:
            self.remove(viewer)
        self.port = None
        self.code.renew()

    def _numbered(self, number: int) -> Guest:
        for guest in self._guests.values():
            if guest.number == number:
                return guest
        raise Refused("no_such_player")

    # Dozing

    def check_activity(self) -> None:
        """Tell the peer who is dozing, and stop waiting for guests who have long been silent.

        A guest is awake while one of their tabs is visible and answers pings.
        """
        now = trio.current_time()
        self.drop_unseated()
        for guest in list(self._guests.values()):
            viewer = guest.viewer
            awake = any(it.visible and now - it.heard_at < DOZE_AFTER_S for it in viewer.windows)
            if awake:
                guest.awake_at = now
            if viewer.player is None:
                if now - guest.awake_at > FORGET_KNOCK_S:
                    self.remove(viewer)
                continue
            if awake == (viewer.player in self._peer.dozing):
                self._peer.doze(viewer.player, not awake)
                self._changed()
            if now - guest.awake_at > START_WITHOUT_S:
                with suppress(Refused):  # unless a game is waiting for them to read their hand
                    self._peer.play(Ready(), viewer.player)

    # Saving and restoring

    def restore(self) -> int | None:
        """Take back the guests of a resumed game. Returns the port on which they will look."""
        saved = load_guests(self._peer.folder)
        seated = {player.id: player for player in self._peer.players if player.kind == "guest"}
        for key, player_id in saved.players.items():
            if player := seated.get(player_id):
                number, now = next(self._numbers), trio.current_time()
                viewer = Viewer("guest", player.id)
                self._guests[key] = Guest(number, player.name, player.colour, "", now, viewer)
        return saved.port if self._guests else None

    def _save(self) -> None:
        players = {key: it.viewer.player for key, it in self._guests.items() if it.viewer.player}
        save_guests(self._peer.folder, SavedGuests(port=self.port or 0, players=players))
