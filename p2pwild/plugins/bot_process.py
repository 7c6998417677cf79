"""The pipes to a bot's process: lines out, checked answers in, and an orderly shutdown."""

import subprocess
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress

import msgspec
import trio

from p2pwild.plugins import json_lines
from p2pwild.plugins.supervisor import MAX_LOAD_S, MAX_THINK_S, BadPlugin
from p2pwild.rules.intents import Intent
from p2pwild.rules.text import tidy

MAX_ANSWER_S = 2 * MAX_THINK_S  # so that a hung Python bot can first say where it hangs
MAX_FIRST_ANSWER_S = MAX_LOAD_S + MAX_ANSWER_S  # a program may still be starting up
MAX_EXIT_S = 1.0  # to finish up once its input closes
MAX_PARTING_S = MAX_THINK_S + MAX_EXIT_S  # instead, after a game: it may save what it has learnt
MAX_SEND_S = 30.0  # to take a line off a full pipe
MAX_LAST_WORDS = 8
READ_BYTES = 4096
QUOTED_CHARS = 80

_ANSWER = msgspec.json.Decoder(json_lines.Answer)
_PIPE_GONE = (trio.BrokenResourceError, trio.ClosedResourceError)


class GaveUp(BadPlugin):
    """A program said that it has failed. The message is its own."""


class Program:
    """Owns the pipes to a bot's process, and its output that is not yet a whole line."""

    def __init__(self, name: str, process: trio.Process) -> None:
        if process.stdin is None or process.stdout is None:
            raise ValueError("a program needs both of its pipes")
        self.name = name
        self.exit_s = MAX_EXIT_S
        self._process = process
        self._input, self._output = process.stdin, process.stdout
        self._buffer = bytearray()

    async def send(self, message: json_lines.Message) -> None:
        # If it has ended, `receive` says so, along with any failure that it reported.
        with suppress(*_PIPE_GONE), trio.move_on_after(MAX_SEND_S) as scope:
            await self._input.send_all(msgspec.json.encode(message) + b"\n")
        if scope.cancelled_caught:
            raise BadPlugin(f"{self.name} is not reading its standard input")

    async def receive(self) -> Intent | json_lines.Wait | None:
        """The next answer. Raises `BadPlugin` if the program fails, ends or writes a bad line."""
        line = await self._line()
        if line is None:
            with trio.move_on_after(MAX_EXIT_S):
                await self._process.wait()
            status = self._process.returncode
            how = "closed its output" if status is None else f"exited with status {status}"
            raise BadPlugin(f"{self.name} {how} before the game was over")
        try:
            answer: json_lines.Answer = _ANSWER.decode(line)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            quoted = tidy(line.decode(errors="replace"), QUOTED_CHARS)
            raise BadPlugin(
                f"{self.name} wrote {quoted!r}, which is not an answer: {error}. "
                "Its own notes belong on standard error."
            ) from None
        if isinstance(answer, json_lines.Fail):
            raise GaveUp(answer.why)
        return answer

    def silent(self, limit_s: float) -> BadPlugin:
        return BadPlugin(
            f"{self.name} gave no answer in {limit_s:g} s: it hangs, or does not flush its output"
        )

    def out_of_turn(self) -> BadPlugin:
        return BadPlugin(f'{self.name} answered out of turn: answer each "play" once')

    async def _line(self) -> bytes | None:
        """The next line that is not blank, or None at the end."""
        blank = 0
        while True:
            line, newline, rest = self._buffer.partition(b"\n")
            if len(line) + blank > json_lines.MAX_LINE_BYTES:
                raise BadPlugin(
                    f"{self.name} wrote a line of over {json_lines.MAX_LINE_BYTES} bytes"
                )
            if newline:
                self._buffer = rest
                if text := line.removeprefix(b"\xef\xbb\xbf").strip():
                    return bytes(text)
                blank += len(line) + 1
            elif data := await self._output.receive_some(READ_BYTES):
                self._buffer += data
            else:
                return None

    async def last_words(self) -> list[json_lines.Answer]:
        """Close its input, and wait for it to exit. Gives its first few answers meanwhile."""
        await self._input.aclose()
        answers: list[json_lines.Answer] = []
        with suppress(BadPlugin):
            while len(answers) < MAX_LAST_WORDS and (line := await self._line()) is not None:
                await trio.lowlevel.checkpoint()
                with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
                    answers.append(_ANSWER.decode(line))
                    if isinstance(answers[-1], json_lines.Fail):
                        return answers
            if len(answers) < MAX_LAST_WORDS:
                await self._process.wait()
        return answers

    async def finish(self) -> None:
        """Pass on a failure in its last moments, as in `game_over`."""
        for answer in await self.last_words():
            if isinstance(answer, json_lines.Fail):
                print(answer.why, file=sys.stderr)


@asynccontextmanager
async def open_program(
    name: str, argv: Sequence[str], env: Mapping[str, str] | None = None
) -> AsyncIterator[Program]:
    try:
        process = await trio.lowlevel.open_process(
            list(argv), stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env
        )
    except OSError as error:
        raise BadPlugin(f"cannot run {name}: {error.strerror}") from None
    program = Program(name, process)
    try:
        yield program
    finally:
        with trio.CancelScope(shield=True):
            with trio.move_on_after(program.exit_s) as scope:
                await program.finish()
            if scope.cancelled_caught and program.exit_s > MAX_EXIT_S:
                print(f"{name} was still running after the game, and was ended", file=sys.stderr)
            process.kill()
            await process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                await pipe.aclose()
