"""Opens a record for `verify` and `replay`, and turns its faults into exit statuses."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from p2pwild.card_protocol.public import STANDARD, PublicParts
from p2pwild.card_protocol.record import Reader, UnknownScheme
from p2pwild.card_protocol.record_lines import BadRecord, UnknownRecord
from p2pwild.errors import Failure, UsageError
from p2pwild.views.replay import lines_of


def add_reveal_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reveal",
        metavar="SCHEME",
        help="the simulator's scheme that the game was played with: gradual or a .py file",
    )


def _parts(reveal: str | None) -> PublicParts:
    if reveal is None:
        return STANDARD
    from p2pwild.sim.catalogue import find_scheme
    from p2pwild.sim.mistakes import guarded  # most checks need not load the simulator

    scheme = find_scheme(reveal)
    return PublicParts({scheme.name: guarded(scheme)})


@contextmanager
def reading(path: Path, reveal: str | None = None) -> Iterator[Reader]:
    parts, custom = _parts(reveal), False
    try:
        with path.open("rb") as file:
            reader = Reader(lines_of(file), parts)
            custom = reader.table.scheme not in STANDARD.schemes.values()
            yield reader
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnknownScheme as error:
        advice = f", not '{next(iter(parts.schemes))}'" if reveal else "; give that with --reveal"
        raise UsageError(f"cannot check {path}: {error}{advice}") from None
    except UnknownRecord as error:
        raise UsageError(f"cannot check {path}: {error}") from None
    except BadRecord as error:
        doubt = f" (or it was played with another version of {reveal})" if custom else ""
        raise Failure(f"{path} is {error}{doubt}") from None
    result = reader.table.result
    if result and not result.finished:
        raise Failure(f"{path} is a true record, but its game did not finish: {result.ending}")
