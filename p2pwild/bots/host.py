"""The child process in which a Python file plays a live game, as a JSON-lines program.

In a process of its own, a bot can neither stall its peer's votes nor end it.
"""

import faulthandler
import os
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import msgspec

from p2pwild.bots import lines
from p2pwild.bots.base import Bot
from p2pwild.bots.guard import BadBot, Guard, Guarded, prepare_child_process
from p2pwild.bots.loading import load_bot
from p2pwild.rules.intents import Refused


def command(path: Path) -> list[str]:
    """-P, so that a stray random.py in the working folder cannot stand in for the real one."""
    start = "import sys; sys.path.append(sys.argv[1]); from p2pwild.bots.host import main; main()"
    return [sys.executable, "-P", "-c", start, str(Path(__file__).parents[2]), str(path)]


def main() -> None:
    path = Path(sys.argv[2])
    sys.argv[:] = [str(path)]
    with open(os.dup(0), "rb") as messages, open(os.dup(1), "wb", buffering=0) as answers:
        prepare_child_process()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

        def say(answer: lines.Answer) -> None:
            with suppress(OSError):  # The peer has gone.
                answers.write(msgspec.json.encode(answer) + b"\n")

        def fail(why: str) -> None:
            say(lines.Fail(why.encode(errors="backslashreplace").decode()))

        guard = Guard(fail, exit_if_starved=False)
        decoder = msgspec.json.Decoder(lines.Message)
        try:
            bot = Guarded(guard, str(path), load_bot(path, guard))
            bot.rng = Random()
            for line in messages:
                if answer := _tell(bot, decoder.decode(line)):
                    say(answer)
        except BadBot as error:
            fail(str(error))
        faulthandler.cancel_dump_traceback_later()


def _tell(bot: Bot, message: lines.Message) -> lines.Answer:
    match message:
        case lines.Play(view):
            intent = bot.play(view)
            return intent or lines.Wait(min(max(bot.wake_at(view) - view.now, 0), lines.MAX_WAIT_S))
        case lines.Start(_, view):
            bot.start(view)
        case lines.WasRefused(intent, reason):
            bot.refused(intent, Refused(reason))
        case lines.GameOver(view):
            bot.game_over(view)
    return None
