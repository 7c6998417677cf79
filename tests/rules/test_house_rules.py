"""A new house rule is one row and its words: all else follows, and no stored record changes."""

import argparse
from pathlib import Path

import pytest

from p2pwild.cli import flags
from p2pwild.crypto.encoding import encode
from p2pwild.i18n import LANGUAGES, Words
from p2pwild.node import commands as cmd
from p2pwild.rules.charter import Options
from p2pwild.rules.house_rules import HOUSE_RULES, HouseRule
from p2pwild.rules.intents import Refused
from p2pwild.views.replay import open_record

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def siesta(monkeypatch):
    row = HouseRule("--siesta", "a nap", choices=(0, 5), most=9, timed=True)
    monkeypatch.setitem(HOUSE_RULES, "siesta", row)
    monkeypatch.setitem(Words("en").all, "rule.siesta.set", "{by} wants {seconds} s of sleep.")


def test_a_new_rule_gets_a_flag_a_control_an_announcement_and_into_the_record(siesta, room):
    parser = argparse.ArgumentParser()
    flags.add_game_flags(parser, "")
    asked = flags.game_config(parser.parse_args(["--siesta", "5"])).options
    a, b = room.add("A", wishes=asked), room.add("B")
    room.run(3)
    assert room.lobby(b).rules[-1].value == 5
    room.do(b, cmd.SetRule("siesta", 7))
    assert "B wants 7 s of sleep." in room.news(a)
    with pytest.raises(Refused):
        room.do(b, cmd.SetRule("siesta", 10))
    room.start(a, b)
    room.finish(b)
    assert open_record(b"".join(room.disk(a).record)).charter.options.rule("siesta") == 7


def test_a_new_rule_that_is_unset_is_not_encoded_and_old_records_open(siesta):
    assert encode(Options().with_rule("siesta", 5).with_rule("siesta", 0)) == encode(Options())
    assert b"more" not in encode(Options())
    for sample in FIXTURES.glob("record-*.jsonl"):
        assert open_record(sample.read_bytes()).summary.result.finished


@pytest.mark.parametrize("more", [{"siesta": 0}, {"siesta": 10}, {"other": 1}, {"relaxed": 1}])
def test_options_have_one_encoding_and_no_unknown_rule(siesta, more):
    with pytest.raises(ValueError, match="house rule"):
        Options(more=more)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", HOUSE_RULES)
def test_each_rule_has_its_words(name, language):
    parts = [
        "",
        ".set",
        ".unset",
        *([".none", ".some"] if HOUSE_RULES[name].choices else [".text"]),
    ]
    assert {f"rule.{name}{part}" for part in parts} <= Words(language).all.keys()
