"""One record, verified and laid out for stepping through."""

from msgspec.structs import replace

from p2pwild.i18n import Words
from p2pwild.rules import events as ev
from p2pwild.rules.charter import Options
from p2pwild.views import controls
from p2pwild.views.page.frames import scoreboard
from p2pwild.views.page.messages import PastGame, PastStep
from p2pwild.views.replay import open_record

MAX_STEPS = 1500  # beyond which calls are left out, and then the earliest steps


def past_game(data: bytes, words: Words) -> PastGame:
    """Raises as `open_record` does. It takes seconds, so call it in a thread."""
    past = open_record(data)
    steps = []
    for step in past.steps:
        chatter = isinstance(step.event, ev.Called)
        if text := words.tell(step.event, past.charter.players, None, chatter=chatter):
            # The deck and all earlier meets would make every step many times its size.
            view = replace(step.view, options=Options(), history=step.view.history[-1:])
            steps.append(PastStep(step.event, text, view, controls.facts(view), step.hands))
    if len(steps) > MAX_STEPS:
        steps = [step for step in steps if not isinstance(step.event, ev.Called)][-MAX_STEPS:]
    scores = scoreboard(past.summary, past.steps[-1].view, words)
    return PastGame(past.charter.table, past.summary, scores, tuple(steps))
