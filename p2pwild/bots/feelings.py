"""Feelings about other players. They go by name, to last across rematches, and they fade."""

from p2pwild.rules.view import Seat

FADE = 0.8  # with each of my own meets
FORGIVEN = 0.25  # a feeling fainter than this is gone


class Feelings:
    """Owns one bot's feeling toward each name. Above zero is fondness, below it a grudge."""

    def __init__(self) -> None:
        self._by_name: dict[str, float] = {}

    def toward(self, seat: Seat) -> float:
        return self._by_name.get(seat.player.name, 0.0)

    def feel(self, seat: Seat, feeling: float) -> None:
        self._by_name[seat.player.name] = feeling

    def fade(self) -> None:
        """Also bounds the memory: a meet adds one name at most, and every name fades away."""
        faded = {name: feeling * FADE for name, feeling in self._by_name.items()}
        self._by_name = {name: it for name, it in faded.items() if abs(it) >= FORGIVEN}
