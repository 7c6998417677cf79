"""The page's words: none that it asks for is missing, and none that it has is unused."""

import re
from pathlib import Path

import p2pwild
from p2pwild.i18n import Words

SOURCE = "\n".join(
    path.read_text(encoding="utf-8")
    for folder in ("web", "views/page")
    for path in (Path(p2pwild.__file__).parent / folder).rglob("*")
    if path.suffix in (".js", ".py")
)
WORDS = Words("en").all
SPELT_OUT = set(re.findall(r'"((?:web|tell|term|rules|refused|list)\.[\w.]+)"', SOURCE))
STEMS = tuple(re.findall(r'[`"](web\.[\w.]+)\$?\{', SOURCE))


def test_every_key_that_the_page_spells_out_has_words():
    assert len(SPELT_OUT) > 100
    assert SPELT_OUT - WORDS.keys() == set()


def test_every_word_is_used():
    keys = {re.sub(r"\.(one|text|yes)$", "", key) for key in WORDS if key.startswith("web.")}
    assert {key for key in keys - SPELT_OUT if not key.startswith(STEMS)} == set()
