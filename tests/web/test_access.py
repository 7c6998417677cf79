"""Every screen passes axe-core, and fits its window at laptop and phone size."""

import os

import pytest

from tools.lab import ROOT
from tools.screenshots import Tour

pytestmark = pytest.mark.browser

AXE = ROOT / "tools/page/node_modules/axe-core/axe.min.js"
# axe takes a second a screen, and both sizes have the same elements, so it gets one size of each.
ON_A_PHONE = {"lobby-2", "lesson-offer", "reading-8", "suitor-8", "end-2", "menu", "past-games"}
CHECK = """async (thorough) => {
  const options = { resultTypes: ["violations"], preload: false };
  const { violations } = thorough ? await axe.run(options) : { violations: [] };
  const faults = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id} at ${target}`));
  const { scrollWidth, clientWidth, scrollHeight, clientHeight } = document.documentElement;
  if (scrollWidth > clientWidth) faults.push("scrolls sideways");
  const mustFit = document.querySelector(".middle, .projector");
  if (mustFit && scrollHeight > clientHeight) faults.push("is taller than its window");
  const key = /\\b(web|term|tell|rules|ending|refused)\\.[a-z_]+/.exec(document.body.innerText);
  return key ? [...faults, `shows the key ${key[0]}`] : faults;
}"""


def test_no_screen_has_a_serious_finding(chromium, tmp_path):
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs npm install in tools/page")
    axe = AXE.read_text(encoding="utf-8")
    faults, screens = [], 0
    for name, pages in Tour(chromium, tmp_path, ["laptop", "phone"], "en", still=True):
        for size, page in pages.items():
            thorough = len(pages) == 1 or size == ("phone" if name in ON_A_PHONE else "laptop")
            if thorough and not page.evaluate("'axe' in window"):
                page.evaluate(axe)
            faults += [f"{name} on a {size}: {fault}" for fault in page.evaluate(CHECK, thorough)]
            faults += [f"{name} on a {size}: {error}" for error in page.page_errors()]
            screens += 1
    assert not faults, "\n".join(faults)
    assert screens > 40
