"""One tab's websocket: frames go out, requests come in, and its viewer's role says which count.

A frame is the whole state, but only how it differs from the last is sent. It is built when the
page has room for it, so a slow or frozen page is sent the present, and never a backlog.
"""

import logging
from contextlib import suppress
from typing import Protocol

import msgspec
import trio
from starlette.websockets import WebSocket, WebSocketDisconnect

from p2pwild.i18n import Words
from p2pwild.net.token_bucket import Rate, TokenBucket
from p2pwild.node.commands import RemovePlayer
from p2pwild.rules.intents import Intent, Refused
from p2pwild.runtime.peer import Peer
from p2pwild.views import controls
from p2pwild.web import messages as m
from p2pwild.web.auth import Viewer, Window, new_key
from p2pwild.web.frames import FrameBuilder, is_playing
from p2pwild.web.guests import GuestList
from p2pwild.web.lesson import Lesson
from p2pwild.web.updates import Updates

MAX_TABS = 8  # for each viewer; one more closes the oldest
PING_EVERY_S = 1.5
HANG_UP_AFTER_S = 20.0  # of silence. The page connects again when it wakes.
FRAME_GAP_S = 1 / 60
MAX_IN_FLIGHT = 2  # updates without a receipt; with one, a tap could wait a round trip more
MESSAGES_AT_ONCE, MESSAGE_EVERY_S = 60, 1 / 30

log = logging.getLogger(__name__)
_decoder = msgspec.json.Decoder(m.PageMessage)


class SiteControls(Protocol):
    """What tabs and routes need of the `Site`, which imports them."""

    peer: Peer
    guests: GuestList

    def invite(self, on: bool) -> None: ...

    def new_code(self) -> None: ...

    def check_activity(self) -> None: ...

    def redraw(self) -> None: ...


class Tab:
    """Owns one websocket, and the tasks that send its frames, ping it and read from it."""

    def __init__(self, site: SiteControls, viewer: Viewer, socket: WebSocket) -> None:
        self._site = site
        self._viewer = viewer
        self._socket = socket
        words = Words(socket.query_params.get("language", "en"))
        self._frames = FrameBuilder(site.peer, site.guests, viewer, words)
        self._window = Window(trio.current_time(), socket.query_params.get("visible") != "false")
        self._sending = trio.Lock()
        self._done = 0
        self._in_flight = 0
        self._receipt = trio.Event()

    async def run(self) -> None:
        windows = self._viewer.windows
        for old in windows[: 1 - MAX_TABS]:
            old.scope.cancel()
        windows.append(self._window)
        self._site.check_activity()
        try:
            with self._window.scope:
                await self._socket.accept()
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._draw)
                    nursery.start_soon(self._ping)
                    await self._listen()
                    nursery.cancel_scope.cancel()
            if self._viewer.banned:
                await self._send(self._viewer.banned)
        finally:
            windows.remove(self._window)
        with suppress(WebSocketDisconnect, RuntimeError):  # the page hung up first
            await self._socket.close()

    async def _send(self, message: msgspec.Struct) -> None:
        async with self._sending:
            try:
                await self._socket.send_text(msgspec.json.encode(message).decode())
            except (WebSocketDisconnect, RuntimeError):
                self._window.scope.cancel()

    async def _draw(self) -> None:
        updates = Updates()
        while True:
            self._window.stale = trio.Event()
            self._site.guests.drop_unseated()
            if self._viewer.banned:
                return
            if update := updates.to(self._frames.frame(self._done)):
                self._in_flight += 1
                await self._send(update)
            await trio.sleep(FRAME_GAP_S)
            if self._in_flight == MAX_IN_FLIGHT:
                self._receipt = trio.Event()
                await self._receipt.wait()
            await self._window.stale.wait()

    async def _ping(self) -> None:
        # The server asks and the page answers, because a hidden tab's own timers all but stop.
        while trio.current_time() - self._window.heard_at < HANG_UP_AFTER_S:
            await trio.sleep(PING_EVERY_S)
            await self._send(m.Ping())
        self._window.scope.cancel()

    async def _listen(self) -> None:
        bucket = TokenBucket(Rate(1 / MESSAGE_EVERY_S, MESSAGES_AT_ONCE))
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            self._window.heard_at = now = trio.current_time()
            if message.get("text") == m.RECEIPT and self._in_flight:
                self._in_flight -= 1
                self._receipt.set()
                continue
            if wait_s := bucket.borrow(now):
                await trio.sleep(wait_s)
            if refusal := self._answer(message.get("text") or ""):
                await self._send(refusal)

    def _answer(self, text: str) -> m.Refusal | None:
        words = self._frames.words
        try:
            message = _decoder.decode(text)
        except (msgspec.MsgspecError, RecursionError) as error:
            log.info("a page sent a malformed message: %s", error)
            return m.Refusal(0, "web.malformed", words.say("web.malformed"))
        if not isinstance(message.ask, m.Heartbeat):
            self._done = message.id
            self._viewer.redraw()
        try:
            self._dispatch(message)
        except Refused as refused:
            return m.Refusal(message.id, refused.reason, words.refusal(refused))
        except m.Declined as declined:
            return m.Refusal(message.id, declined.key, words.say(declined.key))
        return None

    def _dispatch(self, message: m.PageMessage) -> None:
        viewer, site = self._viewer, self._site
        if viewer.banned:
            raise m.Declined("web.not_yours")
        match message.ask or message.command:
            case m.Heartbeat() as beat:
                self._heartbeat(beat)
            case m.Depart() if viewer.role == "guest":
                site.guests.remove(viewer, "left")
            case m.Rename(name) if viewer.role == "guest" and viewer.player:
                site.peer.rename_guest(viewer.player, name)
            case m.LessonStep(step) if viewer.role != "projector":
                self._learn(step)
            case _ if message.play and (viewer.player or viewer.lesson):
                self._play(message.play)
            case _ if viewer.role != "owner" and not self._may_command(message):
                raise m.Declined("web.not_yours")
            case m.Invite(on):
                site.invite(on)
            case m.NewCode():
                site.new_code()
            case m.Admit(guest, old_seat):
                site.guests.admit(guest, old_seat)
            case m.Dismiss(guest):
                site.guests.dismiss(guest)
            case RemovePlayer(player) if number := site.guests.number_of(player):
                site.guests.dismiss(number)
            case _ if message.command:
                site.peer.command(message.command)
                site.check_activity()  # a new evening sends the guests home
            case _:
                raise m.Declined("web.malformed")

    def _may_command(self, message: m.PageMessage) -> bool:
        player, command = self._viewer.player, None if message.ask else message.command
        return bool(player and command and self._site.peer.may_command(player, command))

    def _heartbeat(self, beat: m.Heartbeat) -> None:
        words = Words(beat.language)
        if words.language != self._frames.words.language:
            self._frames.words = words
            self._window.stale.set()
        if self._viewer.role == "owner":
            self._site.peer.speak(words)
        window = self._window
        if (beat.visible, beat.reading_rules) != (window.visible, window.reading_rules):
            window.visible, window.reading_rules = beat.visible, beat.reading_rules
            self._site.check_activity()

    def _play(self, intent: Intent) -> None:
        lesson, player, peer = self._viewer.lesson, self._viewer.player, self._site.peer
        game = lesson.game() if lesson else peer.snapshot(player).game
        if game and controls.is_redundant(game.view, intent):
            return
        if lesson:
            lesson.play(intent)
        elif player:
            peer.play(intent, player)

    def _learn(self, step: str) -> None:
        """A guest may learn even while they wait to be let in."""
        viewer, peer = self._viewer, self._site.peer
        if step == "start":
            if is_playing(peer.snapshot(viewer.player)):
                raise Refused("in_game")
            known = next((it for it in peer.players if it.id == viewer.player), None)
            name = known.name if known else self._site.guests.name_of(viewer)
            viewer.lesson = Lesson(name, known.colour if known else 0, f"lesson-{new_key()}")
        elif step == "quit":
            viewer.lesson = None
        elif viewer.lesson:
            viewer.lesson.next()
        self._site.redraw()  # the owner is shown who is learning
