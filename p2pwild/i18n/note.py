"""A message for a person, before it is put into their language."""

from msgspec import Struct


class Note(Struct, frozen=True):
    """Something to tell a person: a key of the word lists, and the values for its blanks."""

    key: str
    values: dict[str, str] = {}
