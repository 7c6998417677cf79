"""`p2pwild verify`: checks a record from scratch, offline."""

import argparse
from pathlib import Path

from p2pwild.cli.narrator import print_json, scoreboard
from p2pwild.cli.records import add_reveal_flag, reading
from p2pwild.i18n import Words
from p2pwild.views.evidence import evidence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print the result as a JSON object")
    add_reveal_flag(parser)


def run(args: argparse.Namespace) -> int:
    with reading(args.file, args.reveal) as reader:
        result = reader.check()
        if args.json:
            print_json(result)
        else:
            words = Words()
            print(words.say("cli.true", blocks=reader.blocks, actions=sum(reader.next_seq)))
            print(
                *evidence(reader, words),
                "",
                *scoreboard(reader.table, result, reader.settlement, words),
                sep="\n",
            )
    return 0
