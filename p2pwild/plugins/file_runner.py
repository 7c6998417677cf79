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

from p2pwild.bots.base import Bot
from p2pwild.plugins import json_lines
from p2pwild.plugins.loading import load_bot
from p2pwild.plugins.supervisor import BadPlugin, SupervisedBot, Supervisor, prepare_child_process
from p2pwild.rules.intents import Refused


def command(path: Path) -> list[str]:
    """-P, so that a stray random.py in the working folder cannot stand in for the real one."""
    start = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import main; main()"
    return [sys.executable, "-P", "-c", start, str(Path(__file__).parents[2]), str(path)]


def main() -> None:
    path = Path(sys.argv[2])
    sys.argv[:] = [str(path)]
    with open(os.dup(0), "rb") as messages, open(os.dup(1), "wb", buffering=0) as answers:
        prepare_child_process()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

        def say(answer: json_lines.Answer) -> None:
            with suppress(OSError):  # The peer has gone.
                answers.write(msgspec.json.encode(answer) + b"\n")

        def fail(why: str) -> None:
            say(json_lines.Fail(why.encode(errors="backslashreplace").decode()))

        supervisor = Supervisor(fail, exit_if_blocked=False)
        decoder = msgspec.json.Decoder(json_lines.Message)
        try:
            bot = SupervisedBot(supervisor, str(path), load_bot(path, supervisor))
            bot.rng = Random()
            for line in messages:
                if answer := _dispatch(bot, decoder.decode(line)):
                    say(answer)
        except BadPlugin as error:
            fail(str(error))
        faulthandler.cancel_dump_traceback_later()


def _dispatch(bot: Bot, message: json_lines.Message) -> json_lines.Answer:
    match message:
        case json_lines.Play(view):
            if intent := bot.play(view):
                return intent
            return json_lines.Wait(min(max(bot.wake_at(view) - view.now, 0), json_lines.MAX_WAIT_S))
        case json_lines.GameStart(_, view):
            bot.start(view)
        case json_lines.WasRefused(intent, reason):
            bot.refused(intent, Refused(reason))
        case json_lines.GameOver(view):
            bot.game_over(view)
    return None
