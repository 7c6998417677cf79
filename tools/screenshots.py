"""Photograph every screen of the browser table.

python -m tools.screenshots FOLDER [--language pt-BR] [--sizes 320x454 ...] [--readme FILE]
"""

import argparse
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tools.browsing import launch
from tools.layout import Size, in_every_size
from tools.tour import DEVICES, Tour

ANIMATIONS_OVER = """async () => {
  const finite = (it) => it.effect.getComputedTiming().endTime < Infinity;
  await Promise.allSettled(document.getAnimations().filter(finite).map((it) => it.finished));
}"""


def _size(text: str) -> Size:
    width, height = text.split("x")
    return int(width), int(height)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.screenshots")
    add = parser.add_argument
    add("folder", type=Path)
    add("--language", default="en")
    add("--sizes", nargs="+", type=_size, metavar="WxH", help="also in windows of these sizes")
    add("--readme", type=Path, metavar="FILE", help="also save the README's there")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    languages = dict.fromkeys(DEVICES, args.language)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as home:
        for name, pages in Tour(launch(playwright), Path(home), languages, still=False):
            for device, page in pages.items():
                page.evaluate(ANIMATIONS_OVER)
                picture = page.screenshot(path=args.folder / f"{name}-{device}.png")
                if args.readme and (name, device) == ("meet-8", "laptop"):
                    small = Image.open(BytesIO(picture)).convert("RGB").quantize(256)
                    small.save(args.readme, optimize=True)
                for size in in_every_size(page, args.sizes) if args.sizes else ():
                    page.screenshot(path=args.folder / f"{name}-{device}-{size}.png")
            print(name, flush=True)


if __name__ == "__main__":
    main()
