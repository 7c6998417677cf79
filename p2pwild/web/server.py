"""Serve a peer's page until cancelled, and open it in a browser."""

import os
import sys
import webbrowser

import trio

from p2pwild.i18n import Words
from p2pwild.runtime.peer import Peer
from p2pwild.web.site import open_site


async def serve(peer: Peer, *, open_browser: bool) -> None:
    words = Words(peer.snapshot().language)
    async with open_site(peer) as site:
        print(words.say("web.serve.address"), site.address, sep="\n", flush=True)
        opened = False
        if open_browser:
            link = f"{site.origin}/#key={site.local_viewers.new_ticket()}"
            opened = await trio.to_thread.run_sync(_open, link, abandon_on_cancel=True)
        print(words.say("web.serve.opened" if opened else "web.serve.no_browser"), flush=True)
        await trio.sleep_forever()


def _open(link: str) -> bool:
    # With no desktop, Python would start a text browser, which cannot run the page.
    desktop = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if sys.platform not in ("win32", "darwin") and not desktop:
        return False
    try:
        return webbrowser.open(link)
    except (webbrowser.Error, OSError):
        return False
