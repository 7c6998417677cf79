"""Deck files as people really save them, and what they are told about a mistake."""

import re
import unicodedata
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from p2pwild.rules.charter import COUNTERS, Objective, Options
from p2pwild.rules.deck import MAX_FILE_BYTES, BadDeck, built_in_deck, load_deck, parse_deck

TYPED = """\
[[objective]]
name = "Coração"
text = "Acople 3 vezes."
points = 3
at_least = { mates = 3 }

[[objective]]
name = "Calm"
text = "Don’t eat."  # at all
points = 2
at_most = { eats = 0 }
"""
DECK = (
    Objective("Coração", "Acople 3 vezes.", 3, at_least={"mates": 3}),
    Objective("Calm", "Don’t eat.", 2, at_most={"eats": 0}),
)
MANUAL = (Path(__file__).parents[2] / "protocol/rules.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_any_usual_encoding_and_line_ending_reads_the_same(encoding, newline):
    assert parse_deck(TYPED.replace("\n", newline).encode(encoding)) == DECK


@pytest.mark.parametrize(
    "typed",
    [
        re.sub(r"(?m)^[\w\[\]]+|mates|eats", lambda key: key[0].upper(), TYPED),
        TYPED.replace("[[objective]]", "[[ Objectives ]]", 1),
        TYPED.replace("at_least = { mates = 3 }", "[Objective.At-Least]\nMates = 3"),
        TYPED.replace("mates", '"Mátes"'),
        TYPED.replace("points = 3", 'points = "3"').replace("points = 2", "points = 2.0"),
        re.sub('"(.*?)"', r"“\1”", TYPED),
        re.sub('"(.*?)"', r"‘\1’", TYPED),
        re.sub('"(.*?)"', r'"\1”', TYPED),
        TYPED.replace(" ", "\xa0"),
        TYPED.replace("\n\n", "\n\ufeff") + "\x1a",
        TYPED.replace('"Acople 3 vezes."', '"""\n  Acople 3\n  vezes.\n"""'),
        unicodedata.normalize("NFD", TYPED),
        f"```toml\n{TYPED}```\n",
    ],
)
def test_other_spellings_read_the_same(typed):
    assert parse_deck(typed.encode()) == DECK


def test_curly_quotes_inside_a_text_are_kept():
    typed = TYPED.replace('"Calm"', "“Calm”").replace("Acople 3 vezes.", "Say = “yip”")
    assert [card.text for card in parse_deck(typed.encode())] == ["Say = “yip”", "Don’t eat."]


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("eats", "eatz", '"eatz" is not a counter; did you mean eats?'),
        ("eats", "zzz", "use one of: meets, mates"),
        ("points = 2", "pionts = 2", "did you mean points?"),
        ("points = 2", "", "it has no points"),
        ("points = 2", "points = 2\nPoints = 3", "points is given twice"),
        ("points = 2", "points = 2\npoints = 3", "line 11: .* given twice"),
        ("points = 2", "points = -2", 'whole number, 0 to 99, not "-2"'),
        ("points = 2", "points = 100", "whole number"),
        ("points = 2", "points = 2.5", "whole number"),
        ("points = 2", "points = true", "whole number"),
        ("at_most = { eats = 0 }", "", "no condition"),
        ("at_most = { eats = 0 }", "eats = 0", "did you mean at_least = { eats"),
        ("at_most = { eats = 0 }", "at_most = 0", "has to say what it counts"),
        ("at_most = { eats = 0 }", "at_most = { eats = 0", "line 11: .*unclosed"),
        ("at_most", "at most", "line 11: .*did you mean at_most?"),
        ("at_most", "at_least.eats = 1\nat_most", "cannot be at least 1 and at most 0"),
        ("eats = 0", ", ".join(f"{c} = 1" for c in COUNTERS[:9]), "8 conditions at most"),
        ('"Don’t eat."', "Be calm", "line 9: .*double quotes"),
        ('"Don’t eat."', "7", "text has to be words"),
        ("Don’t eat.", " ", "text is empty"),
        ("Don’t eat.", "x" * 201, "201 characters"),
        ("Don’t eat.", "x" * 2_000, "line 9: longer than"),
        ("\n\n[[objective]]", "\n\n[objective]", "double brackets"),
    ],
)
def test_a_mistake_names_the_card_and_the_cause(right, wrong, cause):
    with pytest.raises(BadDeck, match=rf'^card 2 \("Calm"\).*{cause}'):
        parse_deck(TYPED.replace(right, wrong).encode())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no cards"),
        (b"[[objetive]]", "did you mean objective?"),
        (b"name = 'x'", "below the card's"),
        (b"[objective]", "double brackets"),
        (b"objective = [1]", "card 1"),
        (b"{\\rtf1 [[objective]]}", "plain text"),
        (bytes(range(256))[1:], "UTF-8"),
        (b"\xef\xbb\xbf" + TYPED.encode("cp1252"), "line 1"),
        (b"a = " + b"[\n" * 5_000, "nested"),
        (b'\\"""\n' * 50_000 + b"\\", "line 1"),  # each quote would be scanned to the end
        (b"\n" * (MAX_FILE_BYTES + 1), "256 KiB"),
        (TYPED.encode() * 33, "66 cards"),
        (
            re.sub("Don’t eat|Acople 3 vezes", "🦖" * 199, TYPED).encode() * 32,
            r"card .* 32 KiB",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_deck_says_why(data, cause):
    with pytest.raises(BadDeck, match=cause):
        parse_deck(data)


def test_a_file_is_named_in_its_errors(tmp_path):
    path = tmp_path / "ours.toml"
    with pytest.raises(BadDeck, match=r"cannot read .*ours\.toml"):
        load_deck(path)
    path.write_bytes(b"")
    with pytest.raises(BadDeck, match=r"ours\.toml: there are no cards"):
        load_deck(path)
    path.write_text(TYPED, encoding="utf-16")
    assert load_deck(path) == DECK


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.integers(0, len(TYPED)), st.integers(0, 9), st.text('"\\[]{}=.#\n\x1b“ a1\u202e'))
def test_a_damaged_file_is_a_deck_that_a_charter_takes_or_one_safe_line(at, cut, junk):
    try:
        options = Options(deck=parse_deck((TYPED[:at] + junk + TYPED[at + cut :]).encode()))
    except BadDeck as error:
        assert str(error).isprintable()
    else:
        assert msgspec.json.decode(msgspec.json.encode(options), type=Options) == options


def test_the_manual_shows_a_working_file_every_counter_and_every_built_in_card():
    (example,) = re.findall(r"```toml\n(.*?)```", MANUAL, re.S)
    assert [card.name for card in parse_deck(example.encode())] == ["Picky Eater", "Good Company"]
    for counter in COUNTERS:
        assert f"`{counter}`" in MANUAL or f"`{counter.rpartition('_')[0]}_CREATURE`" in MANUAL
    for card in built_in_deck():
        assert f"| {card.name} | {card.text} | {card.points} |" in MANUAL


DOTS = ".".join("a" * 490)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"[{DOTS}]\n" + "".join(f"b{n}.{DOTS}=1\n" for n in range(258)), "line 1: a key has over"),
        (f"[[objective]]\ntext='b'\nname=[\n{{{DOTS}=1}}]", "line 4: a key has over"),
        ("x" + ".\"a\" . 'b'" * 5 + "=1", "line 1: a key has over"),
        ("[[objective]]\nname=" + "[\n" * 2000, "line 10: brackets are nested"),
        ("[[objective]]\nname=" + "{a=[\n" * 2000, "line 6: brackets are nested"),
    ],
    ids=["heading", "inline-key", "quoted-parts", "arrays", "tables"],
)
def test_depth_is_refused_before_it_is_parsed(text, cause, monkeypatch):
    monkeypatch.setattr("tomllib.loads", lambda text: pytest.fail("it was parsed"))
    with pytest.raises(BadDeck, match=cause):
        parse_deck(text.encode())


@pytest.mark.parametrize("quotes", ['""', "''", "“”", ['"""\n', '"""']], ids=str)
def test_dots_and_brackets_in_a_cards_words_are_only_words(quotes):
    words = "W.i.l.d.e.r.n.e.s.s [[[[[[[[[["
    text = (
        f"[[objective]] # {words}\nname='A'\ntext={words.join(quotes)}\npoints=1\nat_least.mates=1"
    )
    assert parse_deck(text.encode())[0].text == words
