"""The rules and the keys, one key away from every page."""

from collections.abc import Iterable

from p2pwild.rules.cards import Creature
from p2pwild.terminal.context import Drawing, Key, ScreenContext
from p2pwild.terminal.paint import Line, flow, text, wrap

RULES = ("pack", "call", "meet", "mate", "eat", "avoid", "hunt", "discard", "sunset", "score")
KEYS = ("choose", "call", "offer", "withdraw", "discard", "hide", "menu")


class ManualPage:
    """Draws the rules, the keys and the Objectives in play. It keeps no state."""

    def __init__(self, context: ScreenContext) -> None:
        self.context = context

    def keys(self) -> list[Key]:
        context = self.context
        others = [context.key(key, "", context.toggle_rules) for key in ("?", "q", "enter")]
        return [context.key("esc", "back", context.toggle_rules), context.language_key(), *others]

    def draw(self, width: int, height: int) -> Drawing:
        context, say = self.context, self.context.words.say

        def listed(sentences: Iterable[str]) -> list[Line]:
            return [line for sentence in sentences for line in wrap(sentence, width, bullet="· ")]

        def section(heading: str, sentences: Iterable[str]) -> list[Line]:
            return [[], context.heading(heading), *listed(sentences)]

        chain = [text(f" {say(f'creature.{c}')} ", c) + text(" ► ") for c in Creature]
        lines = wrap(say("rules.goal"), width, "bold") + flow(chain, width, gap=0)
        lines += listed(say(f"rules.{rule}") for rule in ("chain", *RULES))
        lines += section("keys", (context.say(f"keys_{key}") for key in KEYS))
        options = say("rules.mating_bonus"), say("rules.objectives"), context.say("house_rules")
        lines += section("options", options)
        game, lobby = context.snapshot.game, context.snapshot.lobby
        deck = game.view.options.deck if game else lobby.options.deck if lobby else ()
        if deck:
            cards = [(*context.words.objective(card), card.points) for card in deck]
            lines += section("objectives", (f"{name} (+{n}). {rule}" for name, rule, n in cards))
        return Drawing([*lines, [], *wrap(say("rules.credit"), width, "dim")])
