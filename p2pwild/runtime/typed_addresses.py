"""What comes of an address that a player types: the table that it leads to, or why it does not."""

import math

from msgspec.structs import replace

from p2pwild.i18n.note import Note
from p2pwild.lobby.presence import Presence
from p2pwild.net.addresses import format_address, parse
from p2pwild.net.report import NetReport

SHOW_FAILURE_S = 20.0
FOLLOW_S = 60.0  # how long a typed address may take to answer, and still lead to its table


class TypedAddresses:
    """Owns the addresses of the player's latest attempt to join, until something comes of it."""

    def __init__(self) -> None:
        self._addresses: set[str] = set()
        self._shown_until = self._follow_until = -math.inf
        self._answered: set[bytes] = set()

    def typed(self, text: str, now: float, follow: bool) -> None:
        """Raises `ValueError` if that is no address."""
        self._addresses, self._answered = {_plain(text)}, set()
        self._shown_until = now + SHOW_FAILURE_S
        self._follow_until = now + FOLLOW_S if follow else -math.inf

    def given(self, texts: tuple[str, ...], follow: bool) -> None:
        """The command line's, which are waited for as long as it takes."""
        self._addresses = set(map(_plain, texts))
        self._shown_until, self._follow_until = math.inf, math.inf if follow else -math.inf

    def forget(self) -> None:
        self._addresses, self._answered, self._follow_until = set(), set(), -math.inf

    def found_company(self) -> None:
        if self._shown_until == math.inf:
            self._shown_until = -math.inf

    def answered(self, key: bytes, now: float) -> None:
        if now < self._follow_until:
            self._answered.add(key)

    def friends(self, others: list[Presence]) -> list[Presence]:
        """Those to follow, as soon as they are at a table."""
        return [it for it in others if it.key in self._answered]

    def notes(self, others: list[Presence]) -> list[Note]:
        waiting = (it for it in self.friends(others) if not it.table)
        return [Note("advice.typed.no_table", {"name": it.name}) for it in waiting]

    def current(self, report: NetReport, now: float) -> NetReport:
        """The report, without the failures of attempts that the player has moved on from."""
        shown = self._addresses if now < self._shown_until else set()
        failures = (it for it in report.failures if it.source != "typed" or it.address in shown)
        return replace(report, failures=tuple(failures))


def _plain(text: str) -> str:
    return format_address(*parse(text))
