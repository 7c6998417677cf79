"""What is left of typed text."""

from xml.etree import ElementTree

import msgspec
import pytest

from p2pwild.rules.charter import Player
from p2pwild.rules.text import tidy

INVISIBLE = [
    *"\u200d\u200c\u3164\uffa0\u115f\u1160\u2800\xad\u034f\u180e\ufe0f\u17b4\U000e0041\U0001d159",
    "\u200d \u3164\ufe0f",
    "\u200d" * 24,
]


@pytest.mark.parametrize("name", INVISIBLE, ids=ascii)
def test_a_name_that_shows_as_nothing_is_refused_but_a_stored_one_still_opens(name):
    assert tidy(name) == ""
    stored = msgspec.json.encode(Player("a", name, 0, "guest"))
    assert msgspec.json.decode(stored, type=Player).name == name


def test_a_name_whose_visible_part_is_cut_off_is_refused():
    assert tidy("\u3164" * 24 + "Ana") == ""


@pytest.mark.parametrize(
    "name",
    [
        "👩\u200d👩\u200d👧",
        "❤\ufe0f",
        "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
        "علی\u200cرضا",
        "ശ്രീജന്\u200d",
        "लक्\u200dष्मी",
    ],
    ids=ascii,
)
def test_joiners_stay_beside_what_is_visible(name):
    assert tidy(name) == name


def test_whatever_is_left_can_be_written_as_xml():
    everything = "".join(map(chr, range(0x20000)))
    element = ElementTree.Element("text")
    element.text = tidy(everything, len(everything))
    assert ElementTree.fromstring(ElementTree.tostring(element)).text == element.text
