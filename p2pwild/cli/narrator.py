"""Prints a game's events: as JSON lines, or as a story with asides on what the protocol did."""

import sys
from collections.abc import Sequence

import msgspec

from p2pwild.card_protocol.public import PublicGame
from p2pwild.card_protocol.settlement import Settlement
from p2pwild.consensus.committee import quorum
from p2pwild.i18n import Words
from p2pwild.rules import events as ev
from p2pwild.views.controls import why_no_winner
from p2pwild.views.summary import summarise


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()


class Narrator:
    """Owns how much of a game has been printed, and which asides have been given."""

    def __init__(self, as_json: bool, asides: bool = False) -> None:
        self.as_json = as_json
        self._asides = asides
        self._table: PublicGame | None = None
        self._told = 0
        self._explained: set[type] = set()

    def say(self, text: str) -> None:
        """A line that is no event. With --json it keeps off standard output."""
        print(text, file=sys.stderr if self.as_json else sys.stdout, flush=True)

    def follow(self, table: PublicGame, settlement: Settlement | None = None) -> None:
        """Print what is new. A game counts once it is dealt: a set-up may yet be called off.

        The result waits for a `settlement`, on which its receipt rests.
        """
        if table is not self._table:
            self._table, self._told = table, 0
        if table.phase == "setup" or table.unchecked:
            return
        for event in table.events[self._told :]:
            if isinstance(event, ev.Result) and settlement is None:
                return
            self._told += 1
            if self.as_json:
                print_json(event)
            elif settlement and isinstance(event, ev.Result):
                self.say("\n".join(["", *scoreboard(table, event, settlement, Words())]))
            else:
                self._tell(table, event)

    def _tell(self, table: PublicGame, event: ev.Event) -> None:
        words = Words()
        players = table.charter.players
        line = words.tell(event, players, None, chatter=True)
        if line:
            self.say(f"* {line}" if isinstance(event, ev.Met) else line)
        aside = self._aside(table, event, words) if self._asides else None
        if aside:
            self.say(f"    [{aside}]")

    def _aside(self, table: PublicGame, event: ev.Event, words: Words) -> str | None:
        first = type(event) not in self._explained
        self._explained.add(type(event))
        peers = len(table.peers)
        values: dict[str, object] = {"peers": peers, "quorum": quorum(peers)}
        names = [player.name for player in table.charter.players]
        match event:
            case ev.Started():
                return words.say("aside.start", game=event.game[:8], **values)
            case ev.Committed():
                return words.say("aside.commit", name=names[event.seats[0]])
            case ev.Seeded():
                return words.say("aside.seed", seed=event.seed[:8])
            case ev.Flipped():
                who = [table.charter.names[peer] for peer in event.peers]
                key = "aside.flip" if first else "aside.flip_again"
                return words.say(key, names=words.join(who))
            case ev.Released() if first:
                key = f"aside.release.{table.scheme.name}"
                return words.say(key, name=names[event.seat], **values)
            case (
                ev.Proven()
                | ev.Drew()
                | ev.Called()
                | ev.Locked()
                | ev.Audited()
                | ev.Expelled()
                | ev.WentAway()
            ):
                key = f"aside.{event.__struct_config__.tag}"
                return words.say(key, **values) if first else None
        return None


def scoreboard(
    table: PublicGame, result: ev.Result, settlement: Settlement, words: Words
) -> Sequence[str]:
    summary = summarise(table, result, None, settlement.receipt, ())
    lines = [words.tell(result, table.charter.players, None) or ""]
    if remark := why_no_winner(summary, len(table.board.history)):
        lines.append(words.note(remark))
    if settlement.needs_assents and (absent := settlement.awaited(None)):
        names = [table.charter.names[peer] for peer in absent]
        lines.append(words.say("cli.unconfirmed", names=words.join(names)))
    for player, line in zip(summary.players, summary.lines, strict=True):
        parts = [words.say("score.cards", points=line.cards)]
        if line.bonus:
            parts.append(words.say("score.bonus", points=line.bonus))
        if line.objective:
            parts.append(f"{line.objective_points} {words.objective(line.objective)[0]}")
        standing = words.say(f"standing.{line.standing}")
        lines.append(f"{line.total:4}  {player.name}: {' + '.join(parts)} ({standing})")
    lines += ["", *map(words.note, summary.receipt)]
    return [
        *lines,
        words.say("score.head", words=words.receipt(summary.words)),
        words.say("receipt.words"),
    ]
