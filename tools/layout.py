"""Tries a page in every size of window, and finds what is out of place in each."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from playwright.sync_api import Page

Size = tuple[int, int]

UPRIGHT = ((320, 454), (360, 512), (375, 553), (360, 640), (390, 780), (768, 1024))
SIDEWAYS = ((568, 320), (640, 280), (740, 360))
PROJECTORS = ((800, 600), (960, 540), (1024, 768), (1280, 720), (1920, 1080))
LAPTOPS = ((1024, 600), (1366, 680), *PROJECTORS)
WINDOWS = (*UPRIGHT, *SIDEWAYS, *LAPTOPS)

_SOURCE = (Path(__file__).parent / "page" / "layout-faults.js").read_text(encoding="utf-8")


def faults(page: Page) -> list[str]:
    found: list[str] = page.evaluate(f"() => {{ {_SOURCE}; return layoutFaults(); }}")
    return found


def in_every_size(page: Page, sizes: Sequence[Size] | None = None) -> Iterator[str]:
    """Resizes the page, and yields the name of each size. It then gets its own size back."""
    own = page.viewport_size
    wanted = sizes or (PROJECTORS if "#watch" in page.url else WINDOWS)
    # Its own size comes first, since a resize can mend a layout that was wrong as it loaded.
    for width, height in sorted(wanted, key=lambda it: own != {"width": it[0], "height": it[1]}):
        page.set_viewport_size({"width": width, "height": height})
        yield f"{width}x{height}"
    if own:
        page.set_viewport_size(own)
