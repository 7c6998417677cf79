"""`p2pwild trace`: shows a file written by `--trace`, whole or as one meet's diagram."""

import argparse
from pathlib import Path

import msgspec

from p2pwild.crypto.encoding import Malformed, decode
from p2pwild.errors import UsageError
from p2pwild.rules.text import tidy
from p2pwild.runtime.trace import MAX_TRACE_BYTES, Traced
from p2pwild.sim import diagram
from p2pwild.views.replay import lines_of

MAX_LINE_SHOWN = 400


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="from --trace of any command")
    parser.add_argument("--meet", type=int, metavar="N", help="draw this meet; the first is 0")
    parser.add_argument("--mermaid", action="store_true", help="draw it in Mermaid, not as text")


def run(args: argparse.Namespace) -> int:
    rows = _read(args.file)
    try:
        if args.meet is None and not args.mermaid:
            lines = [
                f"{diagram.when(row):10.2f}  {row.sender} > {row.receiver}  "
                + tidy(diagram.describe(row.message), MAX_LINE_SHOWN)
                for row in sorted(rows, key=diagram.when)
            ]
        else:
            arrows = diagram.meet_arrows(rows, args.meet or 0)
            if not arrows:
                raise UsageError(f"{args.file} has no meet {args.meet or 0}")
            arrows = [arrow._replace(label=tidy(arrow.label, MAX_LINE_SHOWN)) for arrow in arrows]
            lines = (diagram.as_mermaid if args.mermaid else diagram.as_text)(arrows)
    except (LookupError, TypeError, AttributeError):
        raise UsageError(f"{args.file} holds a message that no trace would") from None
    print("\n".join(lines))
    return 0


def _read(path: Path) -> list[Traced]:
    decoder, rows = msgspec.json.Decoder(Traced), []
    try:
        if path.stat().st_size > 2 * MAX_TRACE_BYTES:
            raise UsageError(f"{path} is larger than any trace")
        with path.open("rb") as file:
            for number, line in enumerate(lines_of(file), 1):
                try:
                    rows += [decode(decoder, line)] if line.strip() else []
                except Malformed as error:
                    raise UsageError(f"{path}, line {number}, is not a trace: {error}") from None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    return rows
