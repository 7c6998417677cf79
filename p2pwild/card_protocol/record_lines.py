"""A record's lines: their shapes, and reading them however the file was saved or sent."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from p2pwild.card_protocol.settlement import Assent
from p2pwild.consensus.messages import Action, Block, Certificate, Fork, PeerNumber
from p2pwild.crypto.encoding import Malformed, Signature, Strict, decode, encode
from p2pwild.rules.charter import SignedCharter
from p2pwild.rules.events import Ending

RECORD_FORMAT = 3
MAX_RECORD_BYTES = 64 * 1024 * 1024
MAX_LINE_CHARS = 4 * 1024 * 1024
MAX_NESTING = 64
MAX_DIGITS = 40  # a number cut down to this many is still too big for any field

_SPACING = (
    "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007"
    "\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
)
_BLANK = re.compile("(```[a-z]*)?")  # a chat puts a code fence round what is pasted into it
_ARRAY = re.compile(r"\[ *(\{|\Z)")
_OBJECT = re.compile(r'\{[ \t]*("|\Z)')
_TYPES = ("p2pwild-record", "final", "block", "fork", "action", "assent", "seal")
_ALL_BUT_BRACKETS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^][{}"]+', re.S)
_REPEATS_A_KEY = object()
_ONE_A_LINE = "A record has one JSON object a line: use the file as p2pwild wrote it"


class BadRecord(ValueError):
    """A record that is altered, or `incomplete`. The message says which, and where."""

    def __init__(self, line: int, problem: str, incomplete: bool = False) -> None:
        super().__init__(f"{'incomplete' if incomplete else 'altered'} at line {line}: {problem}")
        self.line = line
        self.incomplete = incomplete


class UnknownRecord(ValueError):
    """A record that may well be true, but that this version cannot judge."""


class NoRecord(UnknownRecord):
    """A file of some other kind."""

    def __init__(self) -> None:
        super().__init__("it is not a p2pwild record, since it does not start as one does")


class Header(Strict, frozen=True, tag="p2pwild-record"):
    """The first line."""

    format: Annotated[int, Meta(ge=0)]
    charter: SignedCharter


class Logged(Strict, frozen=True, tag="final"):
    """A final block. It has no certificate if a later one made it final."""

    block: Block
    certificate: Certificate | None


class Seal(Strict, frozen=True, tag="seal"):
    """The last line: its writer's signature on all the lines above."""

    ending: Ending
    peer: PeerNumber
    signature: Signature


Line = Header | Logged | Block | Fork | Action | Assent | Seal
_DECODER: msgspec.json.Decoder[Line] = msgspec.json.Decoder(Line)


class Lines:
    """Owns the place in a file of lines, and yields those that are not blank, parsed."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.number = 0  # of the line read last
        self._lines = lines

    def altered(self, problem: str) -> BadRecord:
        return BadRecord(self.number, problem)

    def __iter__(self) -> Iterator[Line]:
        first = True
        torn: tuple[int, str] | None = None  # a line that was cut short, if nothing follows it
        for raw in self._lines:
            self.number += 1
            text = raw.strip(_SPACING)
            if first and _ARRAY.match(text):
                raise UnknownRecord(f"it is no record, or one wrapped in an array. {_ONE_A_LINE}")
            too_long = len(raw) > MAX_LINE_CHARS
            if _BLANK.fullmatch(text) and not too_long:
                continue
            if first and text and not _OBJECT.match(text):
                raise NoRecord
            if torn and torn[1] == "{" and text.startswith('"'):
                raise UnknownRecord(f"it is no record, or a pretty-printed one. {_ONE_A_LINE}")
            if torn:
                raise BadRecord(torn[0], "this line is not JSON")
            if too_long or _nesting(text) > MAX_NESTING:
                raise self.altered("this line is larger, or nested deeper, than any game's")
            try:
                value = _JSON.decode(text)
            except json.JSONDecodeError:
                if not text.startswith("{"):
                    raise self.altered("this line is not JSON") from None
                torn = (self.number, text)
            else:
                yield self._typed(value, first)
            first = False
        if torn:
            raise BadRecord(torn[0], "the last line is cut short", incomplete=True)

    def _typed(self, value: Any, first: bool) -> Line:
        if first and isinstance(value, dict):
            kind, version = value.get("type"), value.get("format")
            if kind not in _TYPES and "charter" not in value:
                raise NoRecord
            if kind == "p2pwild-record" and type(version) is int and version > RECORD_FORMAT:
                raise UnknownRecord("its format is newer than this p2pwild, or it was altered")
        try:
            canonical = encode(value)
            line = decode(_DECODER, canonical)
        except Malformed as error:
            raise self.altered(str(error)) from None
        except (ValueError, OverflowError, TypeError):
            raise self.altered("this line repeats a key, or holds an impossible value") from None
        if encode(line) != canonical:
            raise self.altered("a value is missing, or is not in its canonical form")
        return line


def _not_json(word: str) -> object:
    raise json.JSONDecodeError("NaN and Infinity are Python's, not JSON's", word, 0)


def _nesting(text: str) -> int:
    brackets = _ALL_BUT_BRACKETS.sub("", text)
    return max(accumulate(1 if bracket in "[{" else -1 for bracket in brackets), default=0)


def _object(pairs: list[tuple[str, object]]) -> object:
    found = dict(pairs)
    return found if len(found) == len(pairs) else _REPEATS_A_KEY


# No hook but the last raises, so that a line which is torn further on is still found to be so.
_JSON = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_int=lambda digits: int(digits[:MAX_DIGITS]),
    parse_constant=_not_json,
)
