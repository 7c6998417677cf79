"""An error in somebody's cheat or scheme is theirs, and is told so."""

import pickle

import pytest

import p2pwild
from p2pwild.errors import UsageError
from p2pwild.sim import Broken, Cheat, Classic, Mistake, Recipe, Reveal
from p2pwild.sim.game_report import account


def mistake(**parts):
    told = account(Recipe(2, calm=True, **{"cheat": "none", **parts}).scenario(0))
    assert told.failure is None
    return told.mistake


def fails(*args):
    return {}["oops"]


def fails_later(self, *args):
    yield args[-1]
    raise p2pwild.Refused("locked")  # which the game's own code would swallow


@pytest.mark.parametrize("hook", ["__init__", "pack", "act", "propose", "send", "receive", "turn"])
def test_an_error_in_a_cheat_is_told_with_only_its_own_frames(hook):
    told = mistake(cheat=type("Mine", (Cheat,), {hook: fails}))
    assert told.startswith(f"the cheat 'mine' raised an error in {hook}():")
    assert told.count('File "') == 1 and told.endswith("KeyError: 'oops'")


@pytest.mark.parametrize("hook", ["release", "well_formed", "flip", "accepts", "open", "needs"])
def test_an_error_in_a_scheme_is_told_likewise(hook):
    told = mistake(reveal=type("Mine", (Classic,), {hook: fails}))
    assert told.startswith(f"the reveal scheme 'mine' raised an error in {hook}():")


@pytest.mark.parametrize(
    ("hook", "code", "told"),
    [
        ("act", fails_later, "Refused"),
        ("act", lambda self, body: None, "must yield bodies"),
        ("act", lambda self, body: body, "must yield bodies"),
        ("act", lambda self, body: [p2pwild.Withdraw()], "must yield bodies"),
        ("send", lambda self, to, message: [object()], "must yield messages"),
        ("receive", lambda self, sender, message: ["hi"], "must yield messages"),
        ("propose", lambda self, actions: None, "must return actions"),
        ("pack", lambda self, cards: cards[:9], "must return ten creatures"),
        ("turn", lambda self, now: self.post(self.sign_vote("nullify", 1, b""), 9), "no peer 9"),
        ("crack", lambda self, *args: "a guess", "must return a Creature"),
        ("__init__", lambda self, *args: None, "must call super"),
    ],
)
def test_a_cheats_impossible_answer_says_what_the_hook_must_give(hook, code, told):
    assert told in mistake(cheat=type("Mine", (Cheat,), {hook: code}))


@pytest.mark.parametrize(
    ("hook", "answer", "told"),
    [
        ("release", b"card", "tuple of byte strings"),
        ("release", (bytes(3000),), "too much"),
        ("flip", "text", "bytes or None"),
        ("open", [b"card"], "dict of bytes"),
    ],
)
def test_a_schemes_impossible_answer_does_too(hook, answer, told):
    assert told in mistake(reveal=type("Mine", (Classic,), {hook: lambda *args: answer}))


@pytest.mark.parametrize(
    ("part", "base", "fields", "told"),
    [
        ("reveal", Classic, {"rounds": 0}, "rounds must be 1 to 16"),
        ("reveal", Classic, {"promises": "fair-meet"}, "a list of any of fair-meet"),
        ("reveal", Classic, {"promises": ["fair"]}, "a list of any of fair-meet"),
        ("reveal", Classic, {"name": "threshold"}, "is taken"),
        ("reveal", Reveal, {}, r"still needs accepts\(\), flip"),
        ("cheat", Cheat, {"copies": "all"}, "copies must be"),
        (
            "cheat",
            Cheat,
            {"verdict": "expelled"},
            "no verdict 'expelled'; choose from .*false_card",
        ),
        ("cheat", Cheat, {"table_size": 9}, "table_size must be"),
    ],
)
def test_a_wrong_declaration_is_turned_down_before_any_game(part, base, fields, told):
    with pytest.raises(UsageError, match=told):
        Recipe(**{part: type("Mine", (base,), fields)}).scenario(0)


@pytest.mark.parametrize("args", [(), (3,)])
def test_an_instance_of_a_cheat_says_to_give_the_class(args):
    with pytest.raises(UsageError, match=r"give the class Mine, not Mine\(\)"):
        Recipe(cheat=type("Mine", (Cheat,), {})(*args))


def test_from_python_a_mistake_is_no_broken_promise_and_keeps_its_cause():
    with pytest.raises(Mistake) as caught:
        Recipe(2, type("Mine", (Cheat,), {"turn": fails}), calm=True).play(0)
    assert not isinstance(caught.value, Broken) and isinstance(caught.value.__cause__, KeyError)


def test_a_broken_promise_travels_between_processes():
    broken = pickle.loads(pickle.dumps(Broken("Secret", "it leaks")))
    assert (broken.promise, str(broken)) == ("Secret", "Secret: it leaks")
