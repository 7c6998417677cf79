"""Cards on screen: my hand, the five sounds, a meet, and the watering hole.

A held card is never drawn in its creature's colour, which a neighbour could read from afar.
"""

from collections import Counter

from p2pwild.rules.cards import Creature
from p2pwild.rules.events import Met
from p2pwild.rules.view import Card, Meet, View
from p2pwild.terminal.art import CARD_BACK, PORTRAITS, badge
from p2pwild.terminal.context import ScreenContext
from p2pwild.terminal.moves import SOUND_KEYS, MoveKeys
from p2pwild.terminal.news import verdict
from p2pwild.terminal.paint import Line, beside, box, fit, spread, text
from p2pwild.views import controls

CARD_WIDTH = 14
CARD_HEIGHT = 6
MEET_WIDTH = 2 * CARD_WIDTH + 9
SLIDE_STEPS = 3
SLIDE_STEP_S = 0.06


def hand(context: ScreenContext, moves: MoveKeys) -> list[Line]:
    return beside(*((_held(context, moves, card), CARD_WIDTH) for card in moves.places))


def hand_row(context: ScreenContext, moves: MoveKeys) -> Line:
    line: Line = []
    for card in filter(None, moves.places):
        name = "?" * 5 if moves.hidden else context.words.say(f"creature.{card.creature}")
        name += "*" * (card.id == moves.view.called)
        line += text(f"►{name} ", "key") if card == moves.chosen else text(f" {name} ")
    return line


def sounds(context: ScreenContext, moves: MoveKeys, width: int) -> list[Line]:
    """Five buttons, in the order of the food chain, each with what it would do."""
    each, columns = width // len(SOUND_KEYS), []
    for key, sound in SOUND_KEYS.items():
        label = text(context.words.say(f"sound.{sound}"), sound)
        button = text(f" {key.upper()} ", "key") + fit(label, each - 4, "^", (sound, " "))
        name = fit(text(context.words.say(f"creature.{sound}")), each - 2, "^") + text("►", "dim")
        columns.append(([button, name, fit(_hint(context, moves, sound), each - 2, "^")], each))
    return beside(*columns)


def sounds_row(context: ScreenContext, moves: MoveKeys, width: int) -> list[Line]:
    each, columns = width // len(SOUND_KEYS), []
    for key, sound in SOUND_KEYS.items():
        label = fit(text(context.words.say(f"call.{sound}"), sound), each - 2, "^", (sound, " "))
        hint = fit(_hint(context, moves, sound), each - 1, "^")
        columns.append(([text(key.upper(), "key") + label, hint], each))
    return beside(*columns)


def meet(context: ScreenContext, view: View, it: Meet | Met, since: float) -> list[Line]:
    """The two cards slide together face down, and flip. Mine is on the left."""
    left, right = (1, 0) if it.seats[1] == view.me else (0, 1)
    apart = sum(context.before(since + (n + 1) * SLIDE_STEP_S) for n in range(SLIDE_STEPS))
    faces = (None, None) if apart or not it.cards else it.cards
    middle = [[], text(context.words.say(f"call.{it.call}"), it.call), []]
    style = "bold"
    if isinstance(it, Met) and not apart:
        word, style = verdict(it, it.seats[left])
        arrow = {"mate": "♥", "eat": "►►►", "eaten": "◄◄◄"}.get(word, "")
        middle += [text(context.say(f"verdict_{word}").upper(), style), text(arrow, style)]
    a, b = (
        _card(context, faces[side], badge(view.seats[it.seats[side]].player), style, public=True)
        for side in (left, right)
    )
    gap = MEET_WIDTH - 2 * CARD_WIDTH - (0 if apart == 0 else 2 * (SLIDE_STEPS - apart))
    between = [fit(line, gap, "^") for line in middle]
    edge = (MEET_WIDTH - 2 * CARD_WIDTH - gap) // 2
    return beside(([], edge), (a, CARD_WIDTH), (between, gap), (b, CARD_WIDTH))


def watering_hole(context: ScreenContext, view: View) -> list[Line]:
    say, count = context.words.say, Counter(view.watering_hole)
    rows = [text(say("term.watering_hole"))]
    for it in Creature:
        name = text(say(f"creature.{it}"), "dim")
        rows.append(spread(name, text(str(count[it] or "·")), CARD_WIDTH))
    return rows


def _hint(context: ScreenContext, moves: MoveKeys, sound: Creature) -> Line:
    if moves.chosen is None or moves.hidden:
        return []
    hint = controls.hint(context.words, moves.chosen.creature, sound)
    return text(hint.label, "dim" if hint.risky else "")


def _held(context: ScreenContext, moves: MoveKeys, card: Card | None) -> list[Line]:
    if card is None:
        return []
    chosen = card == moves.chosen
    label: Line = []
    if card == moves.pending_discard:
        label = text(f" {context.say('discard')}? ", "bad")
    elif card.id == moves.view.called:
        label = text(f" {context.say('called')} ", "key")
    elif chosen:
        label = text(" ▲ ", "bold")
    face = None if moves.hidden else card.creature
    return _card(context, face, label, "bold" if chosen else "dim", strong=chosen)


def _card(
    context: ScreenContext,
    face: Creature | None,
    label: Line,
    style: str,
    *,
    strong: bool = False,
    public: bool = False,
) -> list[Line]:
    inner = CARD_WIDTH - 2
    if face is None:
        rows = [text(CARD_BACK, "dim")] * (CARD_HEIGHT - 2)
    else:
        ink = str(face) if public else "bold" if strong else ""
        name = fit(text(context.words.say(f"creature.{face}"), ink), inner, "^", (ink, " "))
        rows = [name, *map(text, PORTRAITS[face])]
    centred = [fit(row, inner, "^") for row in rows]
    return box(centred, CARD_WIDTH, bottom=label, style=style, strong=strong)
