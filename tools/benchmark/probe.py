"""What every Python probe shares: it notes when things happen, and answers questions later.

A command is a line of JSON: [wants an answer, name, arguments...]. Nothing is printed when an event
happens, so the benchmark does not compete with what it is timing. All hosts of the lab share one
monotonic clock. This file runs in the baselines' environments too.
"""

import inspect
import json
import time
from collections.abc import Callable

import trio

stamps: dict[str, float] = {}


def stamp(name: str) -> None:
    stamps.setdefault(name, time.monotonic())


async def obey(**commands: Callable[..., object]) -> None:
    """Returns when the input ends."""
    commands |= {"stamp": stamps.get, "cpu": time.process_time}
    pending = b""
    async with trio.lowlevel.FdStream(0) as stream:
        async for data in stream:
            *lines, pending = (pending + data).split(b"\n")
            for line in lines:
                wants_answer, name, *args = json.loads(line)
                answer = commands[name](*args)
                if inspect.isawaitable(answer):
                    answer = await answer
                if wants_answer:
                    print(json.dumps(answer), flush=True)
