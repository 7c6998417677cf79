import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from p2pwild.card_protocol import record_lines
from p2pwild.card_protocol.record import Reader, write_record
from p2pwild.card_protocol.record_lines import BadRecord, UnknownRecord
from p2pwild.consensus.genesis import agree, game_domain
from p2pwild.crypto.keys import Identity
from p2pwild.rules.charter import Charter, Member, Options, Player, SignedCharter
from p2pwild.views import replay
from p2pwild.views.replay import open_record

VECTORS = Path(__file__).parents[2] / "protocol" / "vectors"
DATA = (VECTORS / "abandoned.jsonl").read_bytes()  # short, and with a header, blocks and a seal
LINES = DATA.splitlines(keepends=True)
RESULT = open_record(DATA).summary.result


def refusal(data):
    with pytest.raises(BadRecord) as caught:
        open_record(data)
    return caught.value


def reworded(**dumps):
    return "".join(json.dumps(json.loads(line), **dumps) + "\n" for line in LINES).encode()


@pytest.mark.parametrize(
    "data",
    [
        DATA.replace(b"\n", b"\r\n"),
        DATA.replace(b"\n", b"\r"),
        b"\xef\xbb\xbf" + DATA,
        DATA.decode().encode("utf-16"),
        DATA.decode().encode("utf-16-le"),
        b"\n \n" + DATA.replace(b"\n", b" \t\n\n  "),
        DATA.rstrip(),
        b"```json\n" + DATA + b"```\n",
        reworded(separators=(" , ", " : ")),
        DATA.replace(b"/", b"\\/"),
        b"".join(json.dumps(dict(reversed(json.loads(x).items()))).encode() + b"\n" for x in LINES),
    ],
    ids=[
        "crlf",
        "cr",
        "bom",
        "utf-16",
        "no-bom",
        "blanks",
        "no-end",
        "fenced",
        "spaced",
        "escaped",
        "order",
    ],
)
def test_a_record_that_went_through_an_editor_still_verifies(data):
    assert open_record(data).summary.result == RESULT


def test_any_changed_character_is_refused_at_its_own_line_or_the_next():
    rng = random.Random(1)
    for _ in range(150):
        number = rng.randrange(len(LINES))
        line = bytearray(LINES[number])
        place = rng.randrange(len(line) - 1)
        line[place] = rng.choice([c for c in b"019AZaz" if c != line[place]])
        try:
            open_record(b"".join([*LINES[:number], line, *LINES[number + 1 :]]))
        except BadRecord as error:
            assert error.line - 1 in (number, number + 1)
        except UnknownRecord:
            assert number == 0
        else:
            raise AssertionError(f"accepted a change at line {number + 1}, column {place + 1}")


def test_a_line_that_is_dropped_repeated_or_moved_is_refused():
    for n in range(len(LINES) - 1):
        for lines in (
            LINES[:n] + LINES[n + 1 :],
            LINES[: n + 1] + LINES[n:],
            [*LINES[:n], LINES[n + 1], LINES[n], *LINES[n + 2 :]],
        ):
            assert not refusal(b"".join(lines)).incomplete


def test_dropping_a_certificate_that_the_log_does_not_need_is_still_noticed():
    line = json.loads(LINES[2])
    assert line["certificate"]
    data = b"".join(
        [*LINES[:2], json.dumps(line | {"certificate": None}).encode() + b"\n", *LINES[3:]]
    )
    assert "seal" in str(refusal(data))


def test_a_record_cut_anywhere_is_incomplete():
    ends = [sum(map(len, LINES[:n])) for n in range(len(LINES))]
    for size in ends + random.Random(2).sample(range(len(DATA) - 2), 30):
        assert refusal(DATA[:size]).incomplete


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"format":3', b'"format":3,"format":3'),
        (b'"format":3', b'"format":3.0'),
        (b'"format":3', b'"format":0'),
        (b'"format":3', b'"format":3,"extra":1'),
        (b'"format":3', b'"format":-' + b"9" * 5000),
        (b'"format":3', b'"format":NaN'),
        (b'"relaxed":false,', b""),
        (b'"name":"Ana"', b'"name":"\\ud800"'),
        (b'"format":3', b'"format":' + b"[" * 100_000),
    ],
    ids=["repeat", "float", "zero", "extra", "huge", "nan", "missing", "surrogate", "deep"],
)
def test_what_json_would_let_by_is_refused(old, new):
    error = refusal(DATA.replace(old, new, 1))
    assert (error.line, error.incomplete) == (1, False)


def test_nothing_may_follow_the_seal():
    assert not refusal(DATA + LINES[1]).incomplete
    assert refusal(DATA + b'{"type":').line == len(LINES) + 1


def test_a_newer_format_is_not_called_altered():
    with pytest.raises(UnknownRecord):
        open_record(DATA.replace(b'"format":3', b'"format":4'))


def test_size_is_limited(monkeypatch):
    assert "larger" in str(refusal(b'{"' + b" " * record_lines.MAX_LINE_CHARS))
    monkeypatch.setattr(replay, "MAX_RECORD_BYTES", len(DATA))
    assert open_record(DATA).summary.result == RESULT
    with pytest.raises(UnknownRecord, match="larger"):
        open_record(DATA + b"\n")


def test_a_name_that_is_not_allowed_is_refused_in_words():
    why = str(refusal(DATA.replace(b'"name":"Ana"', b'"name":"A\\u202e"', 1)))
    assert "Expected text of an allowed length and characters - at `$.charter" in why
    assert "[^" not in why


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.integers(0, 2500), st.integers(0, 50), st.binary(max_size=20))
def test_fuzzed_bytes_are_refused_and_never_crash(place, cut, junk):
    start = b"".join(LINES[:2])
    with pytest.raises((BadRecord, UnknownRecord)):
        open_record(start[:place] + junk + start[place + cut :])


def test_the_steps_of_a_past_game_show_every_hand_as_the_audit_revealed_it():
    past = open_record((VECTORS / "honest.jsonl").read_bytes())
    meets = [n for n, step in enumerate(past.steps) if step.event in past.steps[-1].view.history]
    assert meets
    for n in meets:
        met = past.steps[n].event
        locked = next(s for s in past.steps if any(m.number == met.number for m in s.view.meets))
        assert all(
            card in locked.hands[seat] for seat, card in zip(met.seats, met.cards, strict=True)
        )


def test_a_game_takes_its_version_from_its_charter_and_an_unknown_one_is_not_called_altered():
    me = Identity(bytes(32))
    players = (Player("a", "A", 0, "bot"), Player("b", "B", 1, "bot"))

    def check(version):
        charter = Charter(version, "t", (Member(me.key, bytes(32), players),), Options())
        signed = SignedCharter(charter, (agree(me, charter),))
        assert b"p2pwild/%d/" % version in game_domain(charter).statement("any")
        return Reader(map(bytes.decode, write_record(signed, (), None, "abandoned", me))).check()

    assert check(1).ending == "abandoned"
    with pytest.raises(UnknownRecord, match="protocol 99"):
        check(99)
