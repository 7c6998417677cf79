"""Programs that break the JSON-lines protocol, at a table of one real peer."""

import re
import sys

import pytest
import trio

from p2pwild.runtime import external_bot
from p2pwild.runtime.config import Config
from p2pwild.runtime.lifetime import open_peer

ASKED = "input(); input(); "  # has read "start" and "play"


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("raise SystemExit(7)", "exited with status 7"),
        ("print('hello'); input()", "wrote 'hello', which is not an answer"),
        ("print('x' * 70_000); input()", "a line of over"),
        ("while True: print()", "a line of over"),
        ("print('[' * 9_000); input()", "not an answer"),
        ("while True: print('null')", "out of turn"),
        (ASKED + """print('{"do": "call", "card": 1}'); input()""", "missing required field"),
        (ASKED + """print('{"do": "fail", "why": "tired"}'); input()""", "^tired$"),
    ],
)
async def test_a_program_that_talks_nonsense_is_told_what_was_wrong(tmp_path, code, told):
    assert re.search(told, str(await failure(tmp_path, code)))


async def test_a_program_that_never_answers_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(external_bot, "MAX_FIRST_ANSWER_S", 0.5)
    assert "no answer in 0.5 s" in str(await failure(tmp_path, "import time; time.sleep(60)"))


async def failure(home, code):
    config = Config(
        interface="127.0.0.1",
        port=0,
        mdns=False,
        home=home,
        headless=True,
        table="lab",
        bots=1,
        players=2,
        pace=0,
    )
    async with open_peer(config) as peer:
        with trio.fail_after(45), pytest.raises(external_bot.BadPlugin) as caught:
            await external_bot.run_program(peer, [sys.executable, "-u", "-c", code])
    return caught.value
