"""The house rules. The flags, both lobbies, consent and the announcements all read this table.

To add one, add its row here, its words to each language's `house_rules.json`, and its effect, which
reads `options.rule(name)`. No stored record changes, since a rule that is unset is not encoded.
"""

from typing import NamedTuple


class HouseRule(NamedTuple):
    """A switch, of 0 or 1, or with `choices` a number of seconds."""

    flag: str
    help: str
    default: int = 0
    choices: tuple[int, ...] = ()  # that screens offer
    most: int = 1
    timed: bool = False  # it rests on clocks, and not on the log


HOUSE_RULES = {
    "mating_bonus": HouseRule("--mating-bonus", "other players' cards score 2"),
    "relaxed": HouseRule("--relaxed", "a short rest after each meet, for beginners", timed=True),
    "discard_pace_s": HouseRule(
        "--discard-pace",
        "the least time between two of a player's discards",
        choices=(0, 2, 5, 10),
        most=60,
        timed=True,
    ),
    "spectators": HouseRule("--no-spectators", "let nobody watch", default=1),
}
