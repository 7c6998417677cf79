"""Every page fits its terminal, and says what a player needs at a glance."""

import re
from itertools import product

import pytest
import urwid
from msgspec.structs import replace

from p2pwild.i18n import LANGUAGES
from p2pwild.rules.charter import Tally
from p2pwild.terminal.art import PALETTE
from p2pwild.terminal.paint import plain, text, width_of, wrap
from tests.terminal.scenes import HARD_NAMES, NAMES, SCENES, staged

STYLES = {"", *(entry[0] for entry in PALETTE)}


@pytest.mark.parametrize(("scene", "language"), list(product(SCENES, LANGUAGES)))
def test_every_page_fits_any_size_with_eight_awkward_names(scene, language):
    stage = staged(scene, HARD_NAMES, language)
    for stage.size in (80, 24), (79, 23), (40, 16), (61, 40), (200, 60), (39, 9), (1, 1):
        lines = stage.screen.draw(stage.size, stage.now)
        assert len(lines) == stage.size[1]
        for line in lines:
            words = "".join(words for _, words in line)
            assert words.isprintable() and not re.search(r"\b(tty|tell|term)\.\w", words), words
            assert urwid.calc_width(words, 0, len(words)) <= stage.size[0], words
            assert plain(words).isascii() and len(plain(words)) == width_of(line)
            assert {style for style, _ in line} <= STYLES


@pytest.mark.parametrize(("scene", "language"), list(product(SCENES, LANGUAGES)))
@pytest.mark.parametrize("seats", [3, 8])
def test_none_of_our_own_words_is_cut_short_at_80_by_24(scene, language, seats):
    assert not re.search(r"\w…[│║]|[{}]", staged(scene, NAMES[:seats], language).look())


@pytest.mark.parametrize("names", [NAMES, HARD_NAMES])
def test_eight_seats_a_hand_the_sounds_and_the_news_share_80_by_24(names):
    screen = staged("calling", names).look()
    assert re.findall(r"[┌╔](\d) ", screen) == list("2345678")
    assert "Mate with an honest Snerlep" in screen
    for words in "wants to meet you", "Snerlep   ║", "Gentle", "double-cross", "· ", "? rules":
        assert words in screen


def test_tiles_and_buttons_stay_put_whatever_happens():
    def places(scene):
        screen = staged(scene, NAMES).look()
        return [screen.index(mark) for mark in ("● Ana", "2 ■", "8 ♥", " A ", " G ")]

    assert places("reading") == places("calling") == places("eaten") == places("paused")


@pytest.mark.parametrize(
    ("scene", "expected"),
    [
        ("home", ["Ana!", "playing: you can watch", "10.0.0.7:7777"]),
        ("lobby", ["Bo (bot)", "Cy (new key!)", "another key", "left off", "can promise"]),
        ("reading", ["Read your cards", "Gentle (+4). Mate at least twice"]),
        ("countdown", ["█████"]),
        ("calling", ["to accept", "Bo discards"]),
        ("locked", ["meeting Bo", "░░░"]),
        ("eaten", ["EATEN", "Bo called Yip, but was a Megalotaur. It eats your Snerlep."]),
        ("paused", ["hear from Bo", "out of reach", "too late releasing a card", "0 of 3"]),
        ("expelled", ["with proof: Bo, for playing a card that was not the sealed one"]),
        ("watching", ["It eats Ana's Snerlep", "dealt into the next game", "Q leave"]),
        ("rules", ["Double-cross by calling", "The game goes on"]),
        ("over", ["Bo wins with 3", "echo kiwi tuba yoga", "friday.jsonl", "21 pts", "next game"]),
        ("finale", ["Ana wins the match!", "Biggest liar: Bo", "eaten 2 times by Bo", "rematch"]),
        ("unsettled", ["Not confirmed yet", "for Cy to confirm", "V Count it without Cy"]),
        ("unsettled_lobby", ["not confirmed by Cy", "V Count it without Cy"]),
        ("on_hold", ["Bo paused the game. V ends the pause.", "V play on"]),
        ("vote", ["For ending the match now: Cy."]),
        ("warm_up", ["Warm up! Everybody, out loud: Yip"]),
    ],
)
def test_a_page_says_who_and_why(scene, expected):
    screen = staged(scene).look()
    assert [words for words in expected if words not in screen] == []


def test_no_winner_and_no_alarm_is_shown_before_a_result_is_settled():
    assert not re.search("wins|won|►", staged("unsettled").look().partition("evening so far")[0])
    assert not re.search("Paused|! |Press ", staged("closing").look(after=5))


def test_a_game_with_no_meet_says_why_nobody_wins():
    stage = staged("over")
    summary = stage.trouble["summary"]
    stage.trouble["summary"] = replace(summary, result=replace(summary.result, winners=()))
    assert "no meet" not in stage.look()
    stage.view_changes = {"history": ()}
    assert "There was no meet" in stage.look()


@pytest.mark.parametrize("size", [(80, 24), (50, 18)])
def test_hidden_cards_leave_nothing_on_screen_that_depends_on_them(size):
    one, other = staged("calling", size=size), staged("calling", size=size)
    hand = other.snapshot().game.view.hand
    swapped = tuple(type(card)(card.id, card.creature.prey) for card in hand)
    other.view_changes = {"hand": swapped, "objective": None}
    open_cards = one.look()
    assert open_cards != other.look()
    for stage in one, other:
        stage.press("h")
    assert one.screen.draw(size, one.now) == other.screen.draw(size, other.now)
    one.press("tab")
    assert "Gentle" in one.look(after=0.5) and "Gentle" not in one.look(after=0.5)


def test_the_advice_names_the_card_that_a_suitor_would_meet():
    def advice():
        return " ".join(" ".join(line[28:66] for line in stage.look().splitlines()).split())

    stage = staged("calling")
    called, other = (card.creature.title() for card in stage.snapshot().game.view.hand)
    assert f"Press 2 to accept with your {called}." in advice()
    stage.press(" ")
    assert f"Press 2 to offer your {other} instead." in advice()


def test_a_tile_counts_honest_meets_over_the_whole_evening():
    stage = staged("eaten")
    seats = stage.game.board.seats
    seats[1] = replace(seats[1], player=replace(seats[1].player, tally=Tally(meets=6, honest=4)))
    assert "honest 4 of 7" in stage.look()


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_blank_is_left_unfilled_on_any_page(language):
    assert [scene for scene in SCENES if "{" in staged(scene, NAMES, language).look()] == []


def test_the_news_says_who_got_there_first_and_who_is_on_their_last_card():
    stage = staged("calling")
    stage.game.call(2, stage.game.seats[0].call.sound)
    stage.game.offer(0, 2)
    stage.game.offer(1, 2)
    stage.game.offer(2, 1)
    assert "Bo got there first." in stage.look()
    stage.game.discard(3, 8)
    assert "Di: last card!" in stage.look()


def test_an_idle_table_asks_for_no_frames_and_a_countdown_for_one_a_second():
    stage = staged("calling")
    stage.look(after=10)
    assert stage.screen.context.next_change == float("inf")
    stage = staged("countdown")
    assert stage.screen.context.next_change == pytest.approx(stage.now + 0.5)


def test_a_long_page_scrolls_to_its_last_line():
    stage = staged("rules")
    assert "Rather Fun Games" not in stage.look()
    stage.press(*["page down"] * 5)
    assert "Rather Fun" in stage.look()


def test_a_long_path_is_wrapped_whole():
    path = "/野生/" + "x" * 50
    assert "".join(words for line in wrap(path, 20) for _, words in line) == path


def test_without_utf8_accents_and_frames_become_their_nearest_ascii():
    assert plain(text("┌Pôr do Sol… 野┐")[0][1]) == "+Por do Sol~ ??+"
