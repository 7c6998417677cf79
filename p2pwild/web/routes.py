"""The HTTP routes of the owner's server and of the guests'.

They are separate applications on separate sockets. The guests' has none of the owner's routes,
and knows none of the owner's keys.
"""

from collections.abc import Awaitable, Callable
from functools import partial

import msgspec
import trio
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp
from starlette.websockets import WebSocket

from p2pwild.card_protocol.record_lines import MAX_RECORD_BYTES, BadRecord, UnknownRecord
from p2pwild.i18n import Words
from p2pwild.rules.cards import CREATURES, MAX_SEATS
from p2pwild.rules.deck import MAX_FILE_BYTES, BadDeck, built_in_deck, parse_deck
from p2pwild.storage import archive
from p2pwild.views.page.messages import Declined, Knock, Welcome
from p2pwild.views.page.past_game import past_game
from p2pwild.web.assets import assets
from p2pwild.web.auth import LocalViewers, Viewer
from p2pwild.web.security import RequestGuard
from p2pwild.web.tab import SiteControls, Tab

MAX_KNOCK_BYTES = 4 * 1024
BODY_TIMEOUT_S = 20.0

_Endpoint = Callable[[Request], Awaitable[Response]]


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def _problem(key: str, status: int, detail: object = "") -> Response:
    """`key` is of the word lists, and `detail` fills its blank."""
    return _json({"problem": key, "detail": str(detail)}, status)


def _unopened(error: OSError | ValueError) -> Response:
    note = archive.trouble(error)
    return _problem(note.key, 404 if isinstance(error, OSError) else 400, *note.values.values())


def _words_of(request: Request) -> Words:
    return Words(request.query_params.get("language", "en"))


async def _in_thread(read: Callable[[], object], limiter: trio.CapacityLimiter) -> Response:
    return _json(await trio.to_thread.run_sync(read, abandon_on_cancel=True, limiter=limiter))


async def _body(request: Request, limit: int) -> bytes:
    body = bytearray()
    try:
        with trio.fail_after(BODY_TIMEOUT_S):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise HTTPException(413)
    except (trio.TooSlowError, ClientDisconnect):
        raise HTTPException(408) from None
    return bytes(body)


async def _asset(request: Request) -> Response:
    asset = assets().get(request.path_params["path"])
    if asset is None:
        raise HTTPException(404)
    headers = {"etag": asset.etag, "cache-control": "no-cache"}
    if request.headers.get("if-none-match") == asset.etag:
        return Response(status_code=304, headers=headers)
    return Response(asset.body, headers=headers, media_type=asset.type)


async def _words(request: Request) -> Response:
    """All that a page needs before it has a key. The creatures are in food-chain order."""
    words = Words(request.path_params["language"])
    return _json({"language": words.language, "words": words.all, "creatures": CREATURES})


class _App:
    """The routes that both servers have. `find` gives the viewer who holds a key."""

    def __init__(self, site: SiteControls, find: Callable[[str], Viewer | None]) -> None:
        self._site = site
        self._find = find

    def _app(self, *routes: BaseRoute) -> ASGIApp:
        common = [
            WebSocketRoute("/socket", self._socket),
            Route("/record", self._record),
            Route("/words/{language}", _words),
            Route("/{path:path}", _asset),
        ]
        return RequestGuard(Starlette(routes=[*routes, *common]))

    def _welcome(self, key: str, projector_key: str | None, unknown: Response) -> Response:
        viewer = self._find(key)
        if viewer is None:
            return unknown
        return _json(Welcome(viewer.role, key, projector_key, MAX_SEATS, built_in_deck()))

    async def _socket(self, socket: WebSocket) -> None:
        viewer = self._find(socket.query_params.get("key", ""))
        if viewer is None:
            await socket.close()
        else:
            await Tab(self._site, viewer, socket).run()

    async def _record(self, request: Request) -> Response:
        """The record of the game that has just ended."""
        viewer = self._find(request.headers.get("x-key", ""))
        if viewer is None or viewer.player is None:
            raise HTTPException(403)
        game = self._site.peer.snapshot(viewer.player).game
        if game is None or game.summary is None or game.summary.record is None:
            return _problem("past.gone", 404)
        try:
            data = await trio.Path(game.summary.record).read_bytes()
        except OSError as error:
            return _unopened(error)
        return Response(data, media_type="application/jsonl")


class OwnerApp(_App):
    """The loopback server's application: it adds Objective decks and past games."""

    def __init__(self, site: SiteControls, local_viewers: LocalViewers) -> None:
        super().__init__(site, local_viewers.find)
        self._local = local_viewers
        self._verifier_limit = trio.CapacityLimiter(1)
        self._fame_limit = trio.CapacityLimiter(1)
        self._uploaded: bytes | None = None  # kept, so that a reload can show it again
        self.app = self._app(
            Route("/who", self._who),
            Route("/ticket", self._owner_only(self._ticket), methods=["POST"]),
            Route("/deck", self._owner_only(self._deck), methods=["POST"]),
            Route("/past", self._owner_only(self._listing)),
            Route("/past", self._owner_only(self._upload), methods=["POST"]),
            Route("/past/{file}", self._owner_only(self._stored)),
            Route("/past/{file}/outcome", self._owner_only(self._outcome)),
            Route("/fame", self._owner_only(self._fame)),
            Route("/uploaded", self._owner_only(self._last_upload)),
        )

    def _owner_only(self, endpoint: _Endpoint) -> _Endpoint:
        async def guarded(request: Request) -> Response:
            if self._find(request.headers.get("x-key", "")) is not self._local.owner:
                raise HTTPException(403)
            return await endpoint(request)

        return guarded

    async def _who(self, request: Request) -> Response:
        key = self._local.redeem(request.headers.get("x-key", ""))
        return self._welcome(key, self._local.projector_key, _problem("web.locked", 403))

    async def _ticket(self, request: Request) -> Response:
        return Response(self._local.new_ticket(), media_type="text/plain")

    async def _deck(self, request: Request) -> Response:
        try:
            return _json(parse_deck(await _body(request, MAX_FILE_BYTES)))
        except BadDeck as error:
            return _problem("web.deck.bad", 400, _words_of(request).phrase(error.phrase))

    async def _listing(self, request: Request) -> Response:
        try:
            skip = max(0, int(request.query_params.get("skip", "0")))
        except ValueError:
            return _problem("web.malformed", 400)
        return _json(await trio.to_thread.run_sync(archive.listing, self._site.peer.records, skip))

    async def _outcome(self, request: Request) -> Response:
        folder, name = self._site.peer.records, request.path_params["file"]
        record = await trio.to_thread.run_sync(archive.find, folder, name)
        if record is None:
            return _problem("past.gone", 404)
        return await _in_thread(partial(archive.outcome, record), self._verifier_limit)

    async def _fame(self, request: Request) -> Response:
        """Not in line with the records that are being opened, which must not wait for it."""
        return await _in_thread(partial(archive.fame, self._site.peer.records), self._fame_limit)

    async def _upload(self, request: Request) -> Response:
        self._uploaded = await _body(request, MAX_RECORD_BYTES)
        return await self._open(request, self._uploaded)

    async def _last_upload(self, request: Request) -> Response:
        if self._uploaded is None:
            return _problem("past.gone", 404)
        return await self._open(request, self._uploaded)

    async def _stored(self, request: Request) -> Response:
        folder, name = self._site.peer.records, request.path_params["file"]
        record = await trio.to_thread.run_sync(archive.find, folder, name)
        if record is None:
            return _problem("past.gone", 404)
        try:
            data = await trio.to_thread.run_sync(archive.read, record)
        except OSError as error:
            return _unopened(error)
        return await self._open(request, data)

    async def _open(self, request: Request, data: bytes) -> Response:
        try:
            return await _in_thread(
                partial(past_game, data, _words_of(request)), self._verifier_limit
            )
        except (BadRecord, UnknownRecord) as error:
            return _unopened(error)


class GuestApp(_App):
    """The LAN server's application: it adds knocking, and the apps."""

    def __init__(self, site: SiteControls) -> None:
        super().__init__(site, site.guests.find)
        self.app = self._app(
            Route("/who", self._who),
            Route("/knock", self._knock, methods=["POST"]),
            Route("/apps/{file}", self._download),
        )

    async def _who(self, request: Request) -> Response:
        key = request.headers.get("x-key", "")
        return self._welcome(key, None, _problem("web.door", 403, self._site.guests.why_gone(key)))

    async def _download(self, request: Request) -> Response:
        """A link can send no header, so the key is in the address."""
        viewer = self._find(request.query_params.get("key", ""))
        if viewer is None or viewer.player is None:
            raise HTTPException(403)
        for app, path in self._site.guests.apps.items():
            if app.file == request.path_params["file"] and await trio.Path(path).is_file():
                return FileResponse(path, media_type="application/octet-stream", filename=app.file)
        raise HTTPException(404)

    async def _knock(self, request: Request) -> Response:
        try:
            knock = msgspec.json.decode(await _body(request, MAX_KNOCK_BYTES), type=Knock)
            key = self._site.guests.knock(knock, request.client.host if request.client else "")
        except (msgspec.MsgspecError, UnicodeDecodeError):
            return _problem("web.malformed", 400)
        except Declined as declined:
            return _problem(declined.key, 403)
        return _json({"key": key})
