"""What phones do differently: two thumbs, gaps in the Wi-Fi, and sockets that will not open."""

import pytest
from playwright.sync_api import expect

from tests.web.client import dial
from tools.browsing import PHONE
from tools.lab import wait_until

pytestmark = pytest.mark.browser


def test_a_tap_counts_once_and_also_while_another_finger_is_down(duel, visit):
    ana, _ = duel()
    page = visit(ana.site.address, **PHONE)
    sound = page.locator(".sound.skeevil:not(.closed)")
    expect(sound).to_be_visible()

    def finger(number, locator):
        box = locator.bounding_box()
        return {"id": number, "x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}

    def touch(kind, *fingers):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    screen = page.context.new_cdp_session(page)
    card, call = finger(0, page.locator(".held-card").first), finger(1, sound)
    touch("touchStart", card)
    touch("touchStart", card, call)
    touch("touchEnd", call)
    assert wait_until(lambda: ana.view().mine.call, "the call").sound == "skeevil"
    touch("touchCancel")
    page.locator(".held-card:has(.called)").tap()
    wait_until(lambda: not ana.view().mine.call, "the withdrawal")


def test_a_request_that_hangs_is_given_up_and_tried_again(laptop, visit):
    page, hung = visit("about:blank"), []
    page.route("**/who", lambda route: route.continue_() if hung else hung.append(route))
    page.goto(laptop("Ana").site.address)
    expect(page.locator(".home")).to_be_visible()
    assert len(hung) == 1


def test_a_page_whose_socket_never_opens_says_so(laptop, visit):
    page = visit("about:blank")
    # The server agrees to no subprotocol, so the browser fails each handshake.
    page.add_init_script(
        "WebSocket = class extends WebSocket { constructor(to) { super(to, 'x') } }"
    )
    page.goto(laptop("Ana").site.address)
    expect(page.get_by_role("alert")).to_contain_text("live connection will not open")


def test_compression_is_declined(laptop):
    site = laptop("Ana").site
    with dial(site.origin) as connection:
        lines = [
            f"GET /socket?key={site.local_viewers.owner_key} HTTP/1.1",
            f"Host: {site.origin.removeprefix('http://')}",
            f"Origin: {site.origin}",
            "Upgrade: websocket",
            "Connection: Upgrade",
            "Sec-WebSocket-Version: 13",
            f"Sec-WebSocket-Key: {'A' * 22}==",
            "Sec-WebSocket-Extensions: permessage-deflate",
        ]
        connection.sendall("\r\n".join([*lines, "", ""]).encode())
        head = connection.recv(4096).partition(b"\r\n\r\n")[0]
    assert b" 101 " in head and b"deflate" not in head


def test_a_redraw_with_nothing_new_writes_no_attribute(duel, visit):
    """Even an attribute that is set to what it was can restyle the whole page."""
    ana, _ = duel()
    page = visit(ana.site.address, **PHONE)
    expect(page.locator(".sound.skeevil:not(.closed)")).to_be_visible()
    expect(page.locator(".proven")).to_be_attached()
    written = page.evaluate("""async () => {
      const { update } = await import("/js/state.js");
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      update();
      const seen = await new Promise((resolve) => {
        new MutationObserver(resolve).observe(document, { subtree: true, attributes: true });
        requestAnimationFrame(() => setTimeout(() => resolve([])));
      });
      return seen.map((it) => `${it.target.nodeName} ${it.attributeName}`);
    }""")
    assert written == []
