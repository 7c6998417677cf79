"""A page's websocket without a browser, for the tests and the benchmark."""

import json
import socket
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from wsproto import ConnectionType, WSConnection, events

from p2pwild.views.page.changes import Change
from p2pwild.views.page.messages import RECEIPT
from tools.lab import PATIENCE_S


class Closed(Exception):
    pass


def dial(origin: str) -> socket.socket:
    address = urlsplit(origin)
    return socket.create_connection((address.hostname, address.port or 80), timeout=PATIENCE_S)


def changed(old: Any, change: Change) -> Any:
    """As the page's `changes.js` does."""
    if isinstance(change, list):
        return change[0]
    if isinstance(old, dict):
        return old | {key: changed(old[key], inner) for key, inner in change.items()}
    members = dict(enumerate(old))
    members |= {int(n): changed(members.get(int(n)), it) for n, it in change.items() if n.isdigit()}
    return list(members.values())[: change.get("length", [None])[0]]


class PageSocket:
    """`sent_origin` and `host` are the headers, if they are not to be the true ones."""

    def __init__(self, origin: str, key: str, sent_origin: str | None = "", host: str = "") -> None:
        self.raw = dial(origin)
        self.raw.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # as browsers do
        self._wire = WSConnection(ConnectionType.CLIENT)
        self._text = ""
        self._shown: Any = None
        headers = [] if sent_origin is None else [(b"origin", (sent_origin or origin).encode())]
        host = host or urlsplit(origin).netloc
        self.raw.sendall(
            self._wire.send(events.Request(host, f"/socket?key={key}", extra_headers=headers))
        )

    def send(self, text: str) -> None:
        self.raw.sendall(self._wire.send(events.Message(text)))

    def read(self) -> list[dict[str, Any]]:
        """The messages that the next bytes complete. Raises `Closed`."""
        try:
            data = self.raw.recv(65536)
        except ConnectionError:
            data = b""
        if not data:
            raise Closed
        self._wire.receive_data(data)
        messages = []
        for event in self._wire.events():
            if isinstance(event, events.RejectConnection):
                raise Closed
            if isinstance(event, events.TextMessage):
                self._text += event.data
                if event.message_finished:
                    messages.append(self.take(json.loads(self._text)))
                    self._text = ""
        return messages

    def take(self, message: dict[str, Any]) -> Any:
        """An update is acknowledged, and stands for all that the page then has."""
        if message["type"] != "update":
            return message
        self._shown = changed(self._shown, message["change"])
        with suppress(ConnectionError):  # the peer has hung up, but its last words are still here
            self.send(RECEIPT)
        return self._shown
