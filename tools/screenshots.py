"""Walk real peers through every screen of the browser table, and photograph each.

    python -m tools.screenshots FOLDER [--language pt-BR] [--readme p2pwild/manual/table.png]

The accessibility test takes the same tour.
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from p2pwild.lobby.presence import MAX_GUESTS
from p2pwild.node import commands as cmd
from p2pwild.rules.cards import Creature
from p2pwild.rules.charter import Options
from p2pwild.rules.deck import built_in_deck
from p2pwild.rules.intents import Call, Offer
from p2pwild.sim.cheat import CheatingGame
from p2pwild.sim.cheats import GALLERY
from p2pwild.web.site import Site
from tools.browsing import (
    PHONE,
    Laptop,
    knock,
    launch,
    meet,
    open_page,
    play_out,
    skip_call_guard,
    start_game,
)

TABLE = "Friday night"
SLOW_BOT_S = 600.0  # so that the bots sit still for the camera
ANIMATIONS_OVER = """async () => {
  const finite = (it) => it.effect.getComputedTiming().endTime < Infinity;
  await Promise.allSettled(document.getAnimations().filter(finite).map((it) => it.finished));
}"""
SIZES: dict[str, dict[str, Any]] = {
    "laptop": {},
    "phone": PHONE,
    "tall": {**PHONE, "viewport": {"width": 390, "height": 780}},
    "sideways": {**PHONE, "viewport": {"width": 740, "height": 360}},
    "projector": {"viewport": {"width": 1920, "height": 1080}},
}

Stop = tuple[str, dict[str, Page]]  # a screen's name, and the pages that show it, by size


class Tour:
    """Owns the peers and pages of the tour. Iterating it stops at each screen in turn."""

    def __init__(
        self, browser: Browser, home: Path, sizes: list[str], language: str, still: bool
    ) -> None:
        self._browser = browser
        self._home = home
        self._sizes = sizes
        self._device: dict[str, Any] = {
            "locale": language,
            "reduced_motion": "reduce" if still else None,
        }

    def __iter__(self) -> Iterator[Stop]:
        with ExitStack() as self._stack:
            self.ana = self._laptop("Ana", 5, pace=SLOW_BOT_S)
            self.bo = self._laptop("Bo", 1, table=TABLE)
            self._peers = [self.ana, self.bo]
            self._pages = {size: self._open(self.ana.site.address, size) for size in self._sizes}
            yield from self._alone()
            yield from self._two_seats()
            yield from self._eight_seats()
            yield from self._afterwards()

    def _laptop(self, name: str, colour: int, **config: Any) -> Laptop:
        laptop = self._stack.enter_context(Laptop(self._home / name, name, **config))
        laptop.command(cmd.SetProfile(colour=colour))
        return laptop

    def _open(self, address: str, size: str) -> Page:
        page = open_page(self._browser, address, **SIZES[size], **self._device)
        self._stack.callback(page.context.close)
        return page

    def _stop(self, name: str, selector: str, pages: dict[str, Page] | None = None) -> Stop:
        for page in (pages or self._pages).values():
            page.locator(selector).first.wait_for(state="attached")
        return name, pages or self._pages

    def _click(self, selector: str, everywhere: bool = True) -> None:
        for page in list(self._pages.values())[: None if everywhere else 1]:
            page.locator(selector).last.click()

    def _dialog(self, name: str, opener: str) -> Iterator[Stop]:
        self._click(opener)
        yield self._stop(name, "dialog[open]")
        self._click("dialog header button")

    def _alone(self) -> Iterator[Stop]:
        yield self._stop("locked", ".locked", {"phone": self._open(self.ana.site.origin, "phone")})
        self.bo.command(cmd.Connect(self.ana.address))
        yield self._stop("home", ".friends li")
        yield from self._dialog("rules", ".bar > button:nth-last-child(2)")
        self._click(".practice > button", everywhere=False)
        yield self._stop("lesson", ".coach")
        self._click(".sound.coached", everywhere=False)
        yield self._stop("lesson-offer", ".tile.suitor")
        skip_call_guard(next(iter(self._pages.values())))
        self._click(".tile.suitor", everywhere=False)
        yield self._stop("lesson-mate", "[data-outcome=mate]")
        self._click(".bar-start button", everywhere=False)

    def _start(self, players: int, *guests: str) -> None:
        start_game(*self._peers, seats=players)
        for guest in guests:
            self.ana.ready(guest)
        for peer in self._peers[1:]:
            peer.ready()

    def _two_seats(self) -> Iterator[Stop]:
        ana, bo = self.ana, self.bo
        ana.command(cmd.Join(TABLE))
        yield self._stop("lobby-2", ".machine + .machine")
        self._start(2)
        yield self._stop("reading-2", ".notice-box button")
        ana.ready()
        yield self._stop("countdown-2", ".table:not(:has(.notice-box button))")
        bo.play(Call(bo.hand()[0].id, Creature.WIFFALOON))
        ana.play(Offer(bo.view().mine.number, ana.hand()[0].id))
        yield self._stop("calling-2", ".scene.call")
        meet(ana, bo)
        yield self._stop("meet-2", "[data-outcome]")
        with bo.frozen():
            yield self._stop("paused-2", ".halt")
        yield from self._dialog("menu", ".bar > button:last-child")
        play_out(ana, bo)
        yield self._stop("end-2", ".end")
        for laptop in (ana, bo):
            laptop.command(cmd.BackToLobby())

    def _eight_seats(self) -> Iterator[Stop]:
        ana, bo = self.ana, self.bo
        cheat = partial(CheatingGame, GALLERY["swap-card"], lambda _: None)
        self._peers.append(
            cy := self._laptop("Cy", 3, table=TABLE, connect=(ana.address,), make_game=cheat)
        )
        guests = [ana.do(partial(_seat_guest, name)) for name in ("Eve", "Fin", "Gus")]
        guest = {"phone": self._open(ana.invite(), "phone")}
        yield self._stop("guest-door", ".door", guest)
        knock(guest["phone"], "Maria Eduarda")
        yield self._stop("guest-waiting", ".waiting", guest)
        yield from self._dialog("invite", ".bar .knock")
        guests.append(ana.admit())
        ana.command(cmd.AddBot())
        ana.command(cmd.SetOptions(Options(mating_bonus=True, deck=built_in_deck())))
        yield self._stop("lobby-8", ".deck")
        yield self._stop("guest-lobby", ".deck", guest)
        watch = f"{ana.site.origin}/#watch={ana.site.local_viewers.projector_key}"
        projector = self._projector = {"projector": self._open(watch, "projector")}
        yield self._stop("projector-lobby", ".qr", projector)
        self._start(8, *guests)
        yield self._stop("reading-8", ".notice-box button")
        ana.ready()
        for _ in range(2):
            meet(ana, ana, (guests[0], guests[1]))
            meet(ana, ana, (guests[2], guests[3]))
            meet(ana, bo)
        for who, sound in zip(guests, (Creature.SKEEVIL, Creature.MEGALOTAUR), strict=False):
            ana.play(Call(ana.hand(who)[0].id, sound), who)
        bo.play(Call(bo.hand()[0].id, Creature.WIFFALOON))
        yield self._stop("meet-8", ".bubble.wiffaloon")
        ana.play(Call(ana.hand()[0].id, Creature.WIFFALOON))
        bo.play(Offer(ana.view().mine.number))
        ana.do(lambda site: site.peer.doze(guests[2], True))
        yield self._stop("suitor-8", ".table:has(.suitor):has(.absent):has(.scene.call)")
        yield self._stop("projector-table", ".tile", projector)
        meet(bo, cy)
        yield self._stop("expelled-8", ".trouble")
        play_out(ana, bo)
        yield self._stop("end-8", ".end")
        yield self._stop("guest-end", ".end", guest)
        yield self._stop("projector-end", ".end", projector)

    def _afterwards(self) -> Iterator[Stop]:
        for number in range(MAX_GUESTS - len(self.ana.site.peer.players)):
            self.ana.do(partial(_seat_guest, f"Guest {number}"))
        self.ana.command(cmd.BackToLobby())
        yield self._stop("lobby-bench", "[data-place=bench]")
        yield self._stop("projector-bench", ".foyer [data-place=bench]", self._projector)
        self.ana.command(cmd.Leave())
        yield self._stop("home-evening", ".tonight")
        self._click(".home .bar-start button")
        yield self._stop("past-games", ".shelf li")
        self._click(".shelf li:first-child button")
        self._click(".replay footer .gold")
        yield self._stop("past-meet", "[data-outcome]")
        for page in self._pages.values():
            page.locator("input[type=range]").press("End")
        yield self._stop("past-result", ".outcome")


def _seat_guest(name: str, site: Site) -> str:
    """One with no page, to spare the machine."""
    return site.peer.add_guest(name, None)


def _photograph(page: Page, path: Path) -> bytes:
    """A screen that scrolls is shown whole, in a window as tall as it is."""
    size = page.viewport_size
    if size is None or page.locator("dialog, .middle, .projector").count():
        return page.screenshot(path=path)
    page.set_viewport_size({**size, "height": page.evaluate("document.body.scrollHeight")})
    picture = page.screenshot(path=path)
    page.set_viewport_size(size)
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.screenshots")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--language", default="en")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["laptop", "phone"])
    parser.add_argument("--readme", type=Path, metavar="FILE", help="also save the README's there")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as home:
        for name, pages in Tour(launch(playwright), Path(home), args.sizes, args.language, False):
            for size, page in pages.items():
                if not name.startswith("countdown"):  # which would be over by then
                    page.evaluate(ANIMATIONS_OVER)
                picture = _photograph(page, args.folder / f"{name}-{size}.png")
                if args.readme and (name, size) == ("meet-8", "laptop"):
                    Image.open(BytesIO(picture)).convert("RGB").quantize(256).save(
                        args.readme, optimize=True
                    )
            print(name, flush=True)


if __name__ == "__main__":
    main()
