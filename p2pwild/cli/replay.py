"""`p2pwild replay`: tells a record's game, event by event, checking it on the way."""

import argparse
from pathlib import Path

from p2pwild.cli.narrator import Narrator
from p2pwild.cli.records import add_reveal_flag, reading


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    add_reveal_flag(parser)


def run(args: argparse.Namespace) -> int:
    narrator = Narrator(args.json)
    with reading(args.file, args.reveal) as reader:
        for _ in reader.actions():
            if not reader.table.result:  # a result is told only once the seal has been checked
                narrator.follow(reader.table)
        narrator.follow(reader.table, reader.settlement)
    return 0
