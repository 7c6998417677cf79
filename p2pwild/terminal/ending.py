"""The page after a game: the match so far or its finale, the scores, and the receipt."""

from p2pwild.node.commands import BackToLobby, Rematch
from p2pwild.terminal import evening, match
from p2pwild.terminal.alerts import expulsions
from p2pwild.terminal.art import badge
from p2pwild.terminal.context import Drawing, Key, ScreenContext
from p2pwild.terminal.paint import Line, fit, spread, text, wrap
from p2pwild.views import controls
from p2pwild.views.snapshot import GameView, Summary

NUMBER_WIDTH = 6
EVENING_WIDTH = 14
OBJECTIVE_WIDTH = 20
ALL_COLUMNS_WIDTH = 76
CANNOT_WIN = ("receipt.left", "receipt.unaudited")  # told beside the scores, which they explain


class EndPage:
    """Draws a finished game's summary. It keeps no state."""

    def __init__(
        self, context: ScreenContext, game: GameView, summary: Summary, has_news: bool
    ) -> None:
        self._has_news = has_news
        self.context = context
        self.game = game
        self.summary = summary

    def keys(self) -> list[Key]:
        context = self.context
        next_step = context.snapshot.next_step
        again = "rematch" if (it := context.snapshot.match) and it.finale else "next_game"
        return [
            *([context.key("r", again, Rematch())] if next_step and next_step.may_agree else []),
            *evening.count_key(context),
            context.key("b", "to_lobby", BackToLobby()),
            *match.end_key(context),
            *context.sit_keys(),
            context.profile_keys()[0],
            context.evening_keys()[0],
            context.language_key(),
            context.rules_key(),
            context.key("q", "leave_table", context.leave),
        ]

    def draw(self, width: int, height: int) -> Drawing:
        context, words, summary = self.context, self.context.words, self.summary
        result, me = summary.result, self.game.view.me
        told = None if summary.awaited else words.tell(result, summary.players, me)
        remark = controls.why_no_winner(summary, len(self.game.view.history))
        remark = remark or controls.tie(summary)
        won = me in controls.celebrated(summary)
        lines = match.finale(context, width)
        lines += wrap(told or words.say("tell.unconfirmed"), width, "good" if won else "bold")
        lines += wrap(words.say(f"ending.{result.ending}.text"), width, "dim")
        lines += wrap(words.note(remark), width) if remark else []
        lines += [[], *match.standings(context, width), *self._scores(width), []]
        next_step = context.snapshot.next_step
        waiting = not (summary.awaited or (next_step and next_step.may_agree))
        lines += evening.next_step(context, width, waiting)
        lines += evening.news(context, width) if self._has_news else []
        for sentence in self._remarks():
            lines += wrap(sentence, width)
        lines += wrap(context.receipt(summary), width, "bold")
        lines += wrap(words.say("receipt.words"), width, "dim")
        for note in summary.receipt:
            if note.key not in CANNOT_WIN:
                lines += wrap(words.note(note), width, bullet="· ")
        if summary.record:
            lines += wrap(context.say("record", path=summary.record), width, "dim")
        return Drawing(
            lines + context.notes(width) + self._objectives(width) + evening.totals(context, width)
        )

    def _scores(self, width: int) -> list[Line]:
        say, summary, options = self.context.say, self.summary, self.game.view.options
        wide = width >= ALL_COLUMNS_WIDTH

        def row(name: Line, den: str, bonus: str, goal: str, total: str, evening: str) -> Line:
            style = "" if name else "dim"
            cells = fit(text(den, style), NUMBER_WIDTH, ">")
            if options.mating_bonus:
                cells += fit(text(bonus, style), NUMBER_WIDTH, ">")
            if options.deck and wide:
                cells += text(" ") + fit(text(goal, style), OBJECTIVE_WIDTH - 1, ">")
            cells += fit(text(total, style or "bold"), NUMBER_WIDTH, ">")
            if wide and not summary.awaited:
                cells += fit(text(evening, "dim"), EVENING_WIDTH, ">")
            return spread(name, cells, width)

        titles = ("den", "bonus", "objective", "total", "evening")
        lines = [row([], *(say(f"column_{title}") for title in titles))]
        winners = controls.celebrated(summary)
        for seat in controls.ranking(summary):
            it, player = summary.lines[seat], summary.players[seat]
            goal = ""
            if it.objective:
                name = self.context.words.objective(it.objective)[0]
                goal = "".join(words for _, words in fit(text(name), OBJECTIVE_WIDTH - 5, ">"))
                goal += f"{it.objective_points:+4}"
            evening = say("evening", count=player.tally.points, wins=player.tally.wins)
            who = text("► " if seat in winners else "  ", "good") + badge(player)
            lines.append(row(who, str(it.cards), f"+{it.bonus}", goal, str(it.total), evening))
        return lines

    def _remarks(self) -> list[str]:
        """Whatever a reader of the bare scores would wonder about."""
        say, words, summary = self.context.say, self.context.words, self.summary
        remarks = [words.note(note) for note in summary.receipt if note.key in CANNOT_WIN]
        remarks += expulsions(self.context, self.game)
        if summary.betrayal:
            story = words.tell(summary.betrayal, summary.players, self.game.view.me)
            remarks.append(say("betrayal", story=story))
        return remarks

    def _objectives(self, width: int) -> list[Line]:
        context, lines = self.context, []
        for player, it in zip(self.summary.players, self.summary.lines, strict=True):
            if it.objective:
                name, words = context.words.objective(it.objective)
                spoiled = f" ({context.say('spoiled')})" if it.spoiled else ""
                told = f"{player.name}: {name}, +{it.objective_points}{spoiled}. {words}"
                lines += wrap(told, width, bullet="· ")
        return [[], context.heading("objectives"), *lines] if lines else []
