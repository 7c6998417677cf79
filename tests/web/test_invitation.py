import pytest

from p2pwild.views.page.messages import Declined
from p2pwild.web.invitation import CODE_ALPHABET, CODE_CHARS, GUESSES_AT_ONCE, OLD_CODE_S, Code


def answer(code, typed, address, now):
    try:
        code.check(typed, address, now)
    except Declined as declined:
        return declined.key.removeprefix("web.door.")
    return "in"


@pytest.mark.parametrize("typed", ["BCD3467", "bcd 3467", " Bcd-3467\n", "ＢＣＤ３４６７"])
def test_a_code_is_taken_as_people_type_it(typed):
    code = Code()
    code.text = "BCD3467"
    assert answer(code, typed, "phone", 0) == "in"


def test_a_fumbler_waits_even_with_the_right_code_and_holds_nobody_else_up():
    code = Code()
    answers = [answer(code, "é", "phone", 0) for _ in range(GUESSES_AT_ONCE + 1)]
    assert answers == ["wrong_code"] * GUESSES_AT_ONCE + ["slow_down"]
    assert answer(code, code.text, "phone", 1) == "slow_down"
    assert answer(code, code.text, "other phone", 1) == "in"
    assert answer(code, code.text, "phone", 11) == "in"


def test_a_day_of_guessing_from_endless_addresses_has_under_one_chance_in_50000():
    code = Code()
    hour = [answer(code, "?", f"address {n}", n / 10) for n in range(36_000)]
    assert 24 * hour.count("wrong_code") / len(CODE_ALPHABET) ** CODE_CHARS < 1 / 50_000


def test_a_code_changed_against_one_address_lets_the_others_finish_typing():
    code = Code()
    old = code.text
    code.renew_against("10.0.0.9", 0)
    code.check(old, "10.0.0.2", OLD_CODE_S - 1)
    for address, now in ("10.0.0.9", 1), ("10.0.0.2", OLD_CODE_S + 1):
        with pytest.raises(Declined, match="wrong_code"):
            code.check(old, address, now)
    assert Code(code.text).text == code.text != old != Code("nonsense").text
