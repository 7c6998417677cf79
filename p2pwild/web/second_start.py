"""An app that is started a second time shows the game that is running, and starts no other."""

import http.client
import time
from contextlib import closing, suppress
from urllib.parse import urlsplit

from p2pwild.i18n import Words
from p2pwild.storage.profile import Running, default_home, running_players
from p2pwild.web.server import open_in_browser

WAIT_S = 5.0  # for a peer that is still starting, as after a triple click
POLL_S = 0.1
MAX_TICKET_BYTES = 64


def open_running_game(command: str, open_browser: bool) -> bool:
    """False if this command has no page running."""
    deadline = time.monotonic() + WAIT_S
    while (
        None in (found := running_players(default_home()).values()) and time.monotonic() < deadline
    ):
        time.sleep(POLL_S)
    for it in found:
        if it and it.command == command and (ticket := _ticket(it)):
            print(
                Words().say("web.serve.running"), f"{it.origin}/#key={it.key}", sep="\n", flush=True
            )
            if open_browser:
                open_in_browser(f"{it.origin}/#key={ticket}")
            return True
    return False


def _ticket(running: Running) -> str | None:
    with suppress(OSError, ValueError, http.client.HTTPException):
        if port := urlsplit(running.origin).port:
            with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=WAIT_S)) as link:
                link.request(
                    "POST", "/ticket", headers={"x-key": running.key, "origin": running.origin}
                )
                answer = link.getresponse()
                return answer.read(MAX_TICKET_BYTES).decode() if answer.status == 200 else None
    return None
