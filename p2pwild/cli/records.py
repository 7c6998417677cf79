"""Opens a record for `verify` and `replay`, and turns its faults into exit statuses."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from p2pwild.card_protocol.record import Reader
from p2pwild.card_protocol.record_lines import BadRecord, UnknownRecord
from p2pwild.errors import Failure, UsageError
from p2pwild.views.replay import lines_of


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    try:
        with path.open("rb") as file:
            reader = Reader(lines_of(file))
            yield reader
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnknownRecord as error:
        raise UsageError(f"cannot check {path}: {error}") from None
    except BadRecord as error:
        raise Failure(f"{path} is {error}") from None
    result = reader.table.result
    if result and not result.finished:
        raise Failure(f"{path} is a true record, but its game did not finish: {result.ending}")
