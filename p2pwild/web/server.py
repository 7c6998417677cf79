"""Serve a peer's page until cancelled, and open it in a browser."""

import os
import sys
import webbrowser

import trio

from p2pwild.i18n import Words
from p2pwild.runtime.peer import Peer
from p2pwild.web.auth import OwnerPage
from p2pwild.web.site import open_site


class WebServer:
    """Owns the owner's page, which stays open if one peer gives way to another profile's."""

    def __init__(self, open_browser: bool) -> None:
        self._open_browser = open_browser
        self._page = OwnerPage()

    async def serve(self, peer: Peer) -> None:
        words, shown_at = Words(peer.language), self._page.port
        async with open_site(peer, self._page) as site:
            if self._page.port != shown_at:
                print(words.say("web.serve.address"), site.address, sep="\n", flush=True)
                opened = False
                if self._open_browser:
                    link = f"{site.origin}/#key={site.local_viewers.new_ticket()}"
                    opened = await trio.to_thread.run_sync(
                        open_in_browser, link, abandon_on_cancel=True
                    )
                print(
                    words.say("web.serve.opened" if opened else "web.serve.no_browser"), flush=True
                )
            await trio.sleep_forever()


def open_in_browser(link: str) -> bool:
    # With no desktop, Python would start a text browser, which cannot run the page.
    desktop = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if sys.platform not in ("win32", "darwin") and not desktop:
        return False
    try:
        return webbrowser.open(link)
    except (webbrowser.Error, OSError):
        return False
