"""The parts of pages that tell of the evening: a player's next step, announcements and totals."""

from functools import partial

from p2pwild.node.commands import CountIt
from p2pwild.terminal.art import badge
from p2pwild.terminal.context import Key, ScreenContext
from p2pwild.terminal.paint import Line, spread, text, wrap

NEWS_SHOWN = 3
TOTALS_WIDTH = 60


def count_key(context: ScreenContext) -> list[Key]:
    it, words = context.snapshot.next_step, context.words
    if not (it and it.count_without):
        return []
    label = words.say("next.count_it", names=words.join(it.count_without))
    return [Key("v", label, partial(context.peer.command, CountIt()))]


def next_step(context: ScreenContext, width: int, waiting: bool = True) -> list[Line]:
    it = context.snapshot.next_step
    notes = (it.standing, *it.changes, it.waiting if waiting else None) if it else ()
    sentences = [
        context.say("press_ready") if note.key == "next.agree" else context.words.note(note)
        for note in filter(None, notes)
    ]
    return wrap(" ".join(sentences), width, "bold")


def news(context: ScreenContext, width: int) -> list[Line]:
    """The newest first."""
    lobby = context.snapshot.lobby
    latest = lobby.news[: -NEWS_SHOWN - 1 : -1] if lobby and not lobby.practice else ()
    return [
        line
        for number, note in enumerate(latest)
        for line in wrap(context.words.note(note), width, "dim" if number else "", "· ")
    ]


def totals(context: ScreenContext, width: int) -> list[Line]:
    lines = []
    for total in context.snapshot.evening.totals:
        tally = total.player.tally
        name = badge(total.player) + text(f" {context.say('gone')}" * total.gone, "dim")
        score = text(f" {context.say('evening', count=tally.points, wins=tally.wins)}")
        lines.append(spread(text("  ") + name, score, min(width, TOTALS_WIDTH)))
    return [[], context.heading("totals"), *lines] if lines else []
