"""Objective decks from TOML files, the built-in one included.

People type these files, so any usual encoding, line ending and letter case is read, and every
mistake is reported with its card and its cause. Nothing is ever dropped or guessed.
"""

import re
import tomllib
import unicodedata
from collections.abc import Collection
from functools import cache
from importlib.resources import files
from pathlib import Path

import msgspec

from p2pwild.errors import UsageError
from p2pwild.rules.charter import COUNTERS, MAX_CONDITIONS, MAX_DECK_CARDS, MAX_POINTS, Objective
from p2pwild.rules.phrase import Phrase
from p2pwild.rules.text import MAX_SENTENCE_CHARS, MAX_TITLE_CHARS, NOT_TEXT, folded, text_of, tidy

MAX_FILE_BYTES = 256 * 1024
MAX_LINE_CHARS = 1_000
MAX_NESTING = 8  # of a key's dotted parts, and of brackets. A deck needs three.
MAX_DECK_BYTES = 32 * 1024  # as it travels in the charter

_FIELDS = Objective.__struct_fields__
_HEADER = re.compile(r"^([ \t]*\[\[?[ \t]*)objectives?(?=[ \t]*[\].])", re.I | re.M)
_FENCE = re.compile(r"^```\w*$", re.M)  # round a deck that was copied from a chat
_QUOTED = re.compile(  # a string or a comment
    r'"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)|"(?:\\.|[^"\\\n])*"?|#[^\n]*'
    r"|'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?",
    re.S,
)
_DOTTED = re.compile(rf"(?:\.[ \t]*[\w-]+[ \t]*){{{MAX_NESTING}}}")
_OPENS, _CLOSES = "“”„«", "“”»"
_CURLY = re.compile(
    rf"""^([^=]*=[ \t]*)(?:[{_OPENS}](.*?)[{_CLOSES}"]|"([^"]*?)[{_CLOSES}]|[‘’](.*?)[’'])"""
    r"(?=[ \t]*(?:#.*)?$)"
)


class BadDeck(UsageError):
    """A deck file that cannot be used. The message names the card and the cause."""

    def __init__(self, template: str, /, **values: object) -> None:
        self.phrase = Phrase(template, **values)
        super().__init__(str(self.phrase))


def load_deck(path: Path | str) -> tuple[Objective, ...]:
    try:
        with open(path, "rb") as file:
            return parse_deck(file.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        raise BadDeck("cannot read {what}: {why}", what=path, why=error.strerror) from None
    except BadDeck as error:
        raise BadDeck("{where}: {why}", where=path, why=error.phrase) from None


def parse_deck(data: bytes) -> tuple[Objective, ...]:
    if len(data) > MAX_FILE_BYTES:
        raise BadDeck("a deck file may be {most} KiB at most", most=MAX_FILE_BYTES // 1024)
    return _cards(_decode(data))


def _cards(text: str) -> tuple[Objective, ...]:
    cards = _known(_read_toml(text), ["objective"], Phrase("heading")).get("objective", [])
    if not isinstance(cards, list):
        raise BadDeck("start each card with [[objective]], in double brackets")
    if not cards:
        raise BadDeck("there are no cards: start each with a line that says [[objective]]")
    if len(cards) > MAX_DECK_CARDS:
        raise BadDeck(
            "there are {count} cards, and a deck holds {most} at most",
            count=len(cards),
            most=MAX_DECK_CARDS,
        )
    deck = []
    for number, card in enumerate(cards, 1):
        if not isinstance(card, dict):
            raise BadDeck("card {number}: start it with [[objective]]", number=number)
        try:
            deck.append(_objective(card))
        except BadDeck as error:
            name = next((value for key, value in card.items() if _plain(key) == "name"), "")
            raise BadDeck("{where}: {why}", where=_label(number, name), why=error.phrase) from None
        if len(msgspec.json.encode(deck)) > MAX_DECK_BYTES:
            raise BadDeck(
                "{card} takes the deck past {most} KiB: use fewer cards or shorter texts",
                card=_label(number, deck[-1].name),
                most=MAX_DECK_BYTES // 1024,
            )
    return tuple(deck)


@cache
def built_in_deck() -> tuple[Objective, ...]:
    return _cards(files(__package__).joinpath("objectives.toml").read_text("utf-8"))


# From bytes to TOML


def _decode(data: bytes) -> str:
    if data.startswith((b"{\\rtf", b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0")):
        raise BadDeck("this is a formatted document: save it as plain text")
    if (text := text_of(data)) == NOT_TEXT:
        raise BadDeck("this is not text that can be read: save it as UTF-8")
    # Files that were joined end to end have a byte order mark in the middle.
    return re.sub("\r+\n?", "\n", text.replace("\ufeff", "")).rstrip("\x00\x1a")


def _read_toml(text: str) -> dict[str, object]:
    text = _FENCE.sub("", text)
    # Headings are respelt first, or TOML would make a separate list of each spelling.
    lines = _HEADER.sub(r"\1objective", text).split("\n")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_CHARS:
            raise BadDeck(
                "{where}: longer than {most} characters",
                where=_place(lines, number),
                most=MAX_LINE_CHARS,
            )
    try:
        try:
            return _load_toml(lines)
        except (tomllib.TOMLDecodeError, BadDeck):
            return _load_toml(list(map(_straighten, lines)))
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"\(at line (\d+)", str(error))
        number = int(at[1]) if at else len("\n".join(lines).rstrip().split("\n"))
        cause = _syntax_advice(lines[number - 1], str(error).rpartition(" (at ")[0])
        raise BadDeck("{where}: {why}", where=_place(lines, number), why=cause) from None


def _load_toml(lines: list[str]) -> dict[str, object]:
    """Depth is refused first: it costs tomllib time and memory, and overflows Python's stack."""
    text, depth = "\n".join(lines), 0
    bare = _QUOTED.sub(lambda found: "_" + "\n" * found[0].count("\n"), text)
    for number, line in enumerate(bare.split("\n"), 1):
        if _DOTTED.search(line):
            raise BadDeck(
                "{where}: a key has over {most} dotted parts",
                where=_place(lines, number),
                most=MAX_NESTING,
            )
        for bracket in re.findall(r"[][{}]", line):
            depth += 1 if bracket in "[{" else -1
            if depth > MAX_NESTING:
                raise BadDeck(
                    "{where}: brackets are nested too deeply", where=_place(lines, number)
                )
    return tomllib.loads(text)


def _straighten(line: str) -> str:
    """Undo a word processor's curly quotes round a value, and its no-break spaces."""
    line = re.sub(r"[^\S\t]", " ", line)
    return _HEADER.sub(r"\1objective", _CURLY.sub(_straight_value, line, count=1))


def _straight_value(found: re.Match[str]) -> str:
    return found[1] + msgspec.json.encode(found[2] or found[3] or found[4] or "").decode()


def _syntax_advice(line: str, cause: str) -> str:
    if re.match(r"\s*\[\s*objective\s*\]", line):
        advice = Phrase("start each card with [[objective]], in double brackets")
    elif re.match(r"\s*(name|text)\s*=\s*[^\s\"']", line, re.I):
        advice = Phrase("put the words in double quotes")
    elif spaced := re.match(r"\s*at\s+(least|most)\b", line, re.I):
        advice = Phrase("did you mean {word}?", word=f"at_{spaced[1].lower()}")
    elif "overwrite" in cause:
        advice = Phrase("this is given twice; is [[objective]] missing above it?")
    else:
        advice = Phrase("{cause}", cause=tidy(cause[:1].lower() + cause[1:], MAX_SENTENCE_CHARS))
    return Phrase("cannot read {what}: {why}", what=_quoted(line), why=advice)


def _place(lines: list[str], number: int) -> str:
    """A line of a file that does not parse, and the card that it seems to belong to."""
    starts = [n for n, line in enumerate(lines) if re.match(r"\s*\[+\s*objective\s*\]", line)]
    card = sum(start < number for start in starts)
    if not card:
        return Phrase("line {number}", number=number)
    own = lines[starts[card - 1] : [*starts, len(lines)][card]]
    names = (re.match(r"\s*name\s*=\s*\W?([^\"”]*)", line, re.I) for line in own)
    name = next((found[1] for found in names if found), "")
    return Phrase("{card}, line {number}", card=_label(card, name), number=number)


# From TOML to cards


def _objective(card: dict[str, object]) -> Objective:
    fields = _known(card, _FIELDS, Phrase("field"))
    for required in "name", "text", "points":
        if required not in fields:
            raise BadDeck("it has no {field}", field=required)
    at_least, at_most = (_bounds(side, fields.get(side, {})) for side in ("at_least", "at_most"))
    if not at_least and not at_most:
        raise BadDeck("it has no condition: add one, such as at_least = {{ mates = 3 }}")
    for counter, least in at_least.items():
        if least > at_most.get(counter, least):
            raise BadDeck(
                "{counter} cannot be at least {least} and at most {most}",
                counter=counter,
                least=least,
                most=at_most[counter],
            )
    return Objective(
        name=_text("name", fields["name"], MAX_TITLE_CHARS),
        text=_text("text", fields["text"], MAX_SENTENCE_CHARS),
        points=_number("points", fields["points"]),
        at_least=at_least,
        at_most=at_most,
    )


def _bounds(side: str, value: object) -> dict[str, int]:
    if not isinstance(value, dict):
        raise BadDeck("{side} has to say what it counts, as in {side} = {{ mates = 3 }}", side=side)
    bounds = _known(value, COUNTERS, Phrase("counter"))
    if len(bounds) > MAX_CONDITIONS:
        raise BadDeck("{side} may hold {most} conditions at most", side=side, most=MAX_CONDITIONS)
    return {counter: _number(counter, bounds[counter]) for counter in sorted(bounds)}


def _text(field: str, value: object, limit: int) -> str:
    if not isinstance(value, str):
        raise BadDeck("its {field} has to be words in double quotes", field=field)
    text = tidy(value, MAX_FILE_BYTES)
    if not text:
        raise BadDeck("its {field} is empty", field=field)
    if len(text) > limit:
        raise BadDeck(
            "its {field} has {count} characters, and {most} is the most",
            field=field,
            count=len(text),
            most=limit,
        )
    return text


def _number(field: str, value: object) -> int:
    digits = re.fullmatch(r"\+?0*([0-9]{1,9})(\.0)?", str(value).strip())
    if not digits or int(digits[1]) > MAX_POINTS:
        raise BadDeck(
            "{field} has to be a whole number, 0 to {most}, not {typed}",
            field=field,
            most=MAX_POINTS,
            typed=_quoted(value),
        )
    return int(digits[1])


def _known(table: dict[str, object], keys: Collection[str], kind: str) -> dict[str, object]:
    """The table under our own spelling of its keys."""
    known: dict[str, object] = {}
    for typed, value in table.items():
        key = _plain(typed)
        if key not in keys:
            raise BadDeck(
                "{typed} is not a {kind}; {advice}",
                typed=_quoted(typed),
                kind=kind,
                advice=_suggestion(key, keys),
            )
        if key in known:
            raise BadDeck("{key} is given twice", key=key)
        known[key] = value
    return known


def _suggestion(key: str, keys: Collection[str]) -> str:
    from difflib import get_close_matches

    if key in _FIELDS:
        return Phrase("put {key} straight below the card's [[objective]] line", key=key)
    if key in COUNTERS:
        return Phrase("did you mean {word}?", word=f"at_least = {{ {key} = ... }}")
    if close := get_close_matches(key, keys, n=1):
        return Phrase("did you mean {word}?", word=close[0])
    return Phrase("use one of: {words}", words=", ".join(keys))


def _plain(key: str) -> str:
    letters = unicodedata.normalize("NFD", folded(key))
    return re.sub(r"[ -]+", "_", "".join(c for c in letters if not unicodedata.combining(c)))


def _label(number: int, name: object) -> str:
    if tidy(str(name)):
        return Phrase("card {number} ({name})", number=number, name=_quoted(name))
    return Phrase("card {number}", number=number)


def _quoted(value: object) -> str:
    return f'"{tidy(str(value), MAX_TITLE_CHARS)}"'
