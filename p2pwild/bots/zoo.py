"""`LocalGame` as a PettingZoo parallel environment. Public; needs the `pettingzoo` extra.

In a step every seat makes one move at once. The moves land in a random order, as they would in a
race, and one that has lost its race does nothing. manual/bots.md lists actions and observations.
"""

from collections import Counter
from collections.abc import Mapping
from random import Random
from typing import Any

try:
    import numpy as np
    from gymnasium import spaces
    from pettingzoo import ParallelEnv  # type: ignore[import-untyped]
except ImportError as error:
    raise ImportError("p2pwild.bots.zoo needs PettingZoo: pip install pettingzoo") from error

from p2pwild.bots.local_game import LocalGame
from p2pwild.bots.odds import RING, stance
from p2pwild.rules.cards import CREATURES, MAX_SEATS, MIN_SEATS, PACK_SIZE, Creature, hand_limit
from p2pwild.rules.charter import Options, Player
from p2pwild.rules.intents import Call, Discard, Intent, Offer, Refused, Withdraw
from p2pwild.rules.view import Card, Seat, View

__all__ = ["WildEnv", "parallel_env"]

MAX_SCORE = 3 * PACK_SIZE  # ten eats, with the mating bonus

Observation = dict[str, Any]
_Infos = dict[str, dict[str, Any]]


class WildEnv(ParallelEnv[str, Observation, int]):  # type: ignore[misc]
    """Owns one `LocalGame` and its step count, and turns moves and views into numbers."""

    def __init__(
        self,
        players: int = 4,
        mating_bonus: bool = False,
        max_cycles: int = 500,
        render_mode: str | None = None,
    ) -> None:
        if not MIN_SEATS <= players <= MAX_SEATS:
            raise ValueError(f"a game seats {MIN_SEATS} to {MAX_SEATS}")
        if render_mode not in (None, "ansi"):
            raise ValueError('render_mode is None or "ansi"')
        self.metadata = {"name": "p2pwild_v0", "render_modes": ["ansi"], "is_parallelizable": True}
        self.render_mode = render_mode
        self.max_cycles = max_cycles
        self.possible_agents = [f"seat_{seat}" for seat in range(players)]
        self.agents: list[str] = []
        self._players = [Player(f"seat-{n}", f"Seat {n}", n, "bot") for n in range(players)]
        self._options = Options(mating_bonus=mating_bonus)
        self._rng = Random()
        self._deal()
        view = self._game.view(0, 0.0)
        size, actions = len(_features(view)), len(_moves(view))
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, MAX_SCORE, (size,), np.int8),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def view(self, agent: str) -> View:
        """What a `Bot` in this seat would see. Its clock counts steps."""
        return self._game.view(self.possible_agents.index(agent), float(self._steps))

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], _Infos]:
        if seed is not None:
            self._rng = Random(int(seed))
        self._deal()
        self.agents = self.possible_agents.copy()
        return self._observe(), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], _Infos]:
        agents, board = self.agents, self._game.board
        if not agents:
            raise RuntimeError("no game is on: call reset()")
        for agent, action in actions.items():
            if agent not in agents or not self.action_space(agent).contains(action):
                raise ValueError(f"{action!r} is not an action of {agent!r}")
        before = [seat.score for seat in board.seats]
        chosen = [int(actions.get(agent, 0)) for agent in agents]
        intents = [_moves(self.view(agent))[chosen[seat]] for seat, agent in enumerate(agents)]
        infos: _Infos = {agent: {} for agent in agents}
        self._steps += 1
        for seat in self._rng.sample(range(len(agents)), len(agents)):
            if intent := intents[seat]:
                try:
                    self._game.play(seat, intent, float(self._steps))
                except Refused as refusal:
                    infos[agents[seat]]["refused"] = refusal.reason
            elif chosen[seat]:
                infos[agents[seat]]["refused"] = "masked"
        observations = self._observe()
        rewards = {a: float(board.seats[s].score - before[s]) for s, a in enumerate(agents)}
        ended = board.ending is not None
        cut_short = not ended and self._steps >= self.max_cycles
        if ended or cut_short:
            winners = self._game.result().winners
            for seat, agent in enumerate(agents):
                infos[agent]["won"] = seat in winners
            self.agents = []
        ends, cuts = dict.fromkeys(agents, ended), dict.fromkeys(agents, cut_short)
        return observations, rewards, ends, cuts, infos

    def render(self) -> str | None:
        if self.render_mode is None:
            return None
        return "\n".join(
            f"seat_{seat.number}: score {seat.score}, {seat.pack + len(seat.hand)} cards"
            + (f", calls {seat.call.sound}" if seat.call else "")
            + "".join(f", offers to seat_{to}" for to in seat.offers)
            for seat in self._game.board.seats
        )

    def _deal(self) -> None:
        self._game = LocalGame(self._players, self._options, self._rng)
        self._steps = 0

    def _observe(self) -> dict[str, Observation]:
        observations = {}
        for agent in self.agents:
            view = self.view(agent)
            mask = [1] + [move is not None for move in _moves(view)[1:]]
            observations[agent] = {
                "observation": np.array(_features(view), np.int8),
                "action_mask": np.array(mask, np.int8),
            }
        return observations


parallel_env = WildEnv


def _seats_from_mine(view: View) -> list[Seat]:
    me = view.mine.number
    return [*view.seats[me:], *view.seats[:me]]


def _places(view: View) -> list[Card | None]:
    return [*view.hand, *[None] * (hand_limit(len(view.seats)) - len(view.hand))]


def _moves(view: View) -> list[Intent | None]:
    """What each action means just now. None is the wait, or an action that is masked."""
    mine, *others = _seats_from_mine(view)
    places = _places(view)
    moves: list[Intent | None] = [None, Withdraw() if mine.call else None]
    moves += [Discard(card.id) if card else None for card in places]
    moves += [Call(card.id, sound) if card else None for card in places for sound in CREATURES]
    for seat in others:
        for card in places:
            repeat = card and card.id == view.called and seat.number in mine.offers
            moves.append(
                Offer(seat.number, card.id, seat.call.id)
                if card and seat.call and not repeat
                else None
            )
    return moves if view.phase == "playing" else [None] * len(moves)


def _one_hot(creature: Creature | None) -> list[int]:
    return [int(creature is each) for each in CREATURES]


def _features(view: View) -> list[int]:
    features: list[int] = []
    for card in _places(view):
        features += _one_hot(card.creature if card else None)
        features.append(card is not None and card.id == view.called)
    seats = _seats_from_mine(view)
    stances = Counter(
        (seat, stance(card, met.call))
        for met in view.history
        for seat, card in zip(met.seats, met.cards, strict=True)
        if card
    )
    for seat in seats:
        features += _one_hot(seat.call.sound if seat.call else None)
        features += [seat.shown.count(creature) for creature in CREATURES]
        features += [stances[seat.number, taking] for taking in range(RING)]
        features += [seat.score, len(seat.hand), seat.pack, seat.face_down]
        features += [other.number in seat.offers for other in seats]
    return features
