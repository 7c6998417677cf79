"""The page before a game: who is here, the options, and what this roster can promise."""

from functools import partial

from msgspec.structs import replace

from p2pwild.node.commands import AddBot, Join, Leave, LeaveOff, RemovePlayer, SetOptions, SetReady
from p2pwild.node.local_players import OWNER
from p2pwild.rules.charter import Objective, Options, Player
from p2pwild.rules.deck import built_in_deck
from p2pwild.terminal.art import badge
from p2pwild.terminal.context import Drawing, Key, ScreenContext
from p2pwild.terminal.paint import Line, beside, spread, text, wrap
from p2pwild.views.snapshot import LobbyPeer, LobbyView

DISCARD_PACES_S = (0, 2, 5, 10)
WEAK_REVEAL = "promise.weak_reveal"  # shown at the top, where it cannot scroll out of sight
OPTIONS_WIDTH = 32
TWO_COLUMNS_WIDTH = 76

_Row = tuple[LobbyPeer, Player]


class LobbyPage:
    """Owns the cursor in the roster, and the deck of Objectives while it is switched off."""

    def __init__(self, context: ScreenContext, lobby: LobbyView) -> None:
        self.context = context
        self.lobby = lobby
        self._chosen: tuple[str, str] | None = None  # a peer's key and its player's id
        self._deck: tuple[Objective, ...] = ()  # kept, so that off and on again does not lose it

    def keys(self) -> list[Key]:
        context, lobby = self.context, self.lobby
        self._deck = lobby.options.deck or self._deck
        ready = SetReady(not lobby.ready, lobby.terms)
        keys = [
            context.key("enter", "not_ready" if lobby.ready else "ready", ready),
            context.key("b", "add_bot", partial(context.choose_difficulty, AddBot)),
            *self._roster_keys(),
        ]
        for number, (_, _, changed) in enumerate(self._options(), 1):
            keys.append(context.key(str(number), "", SetOptions(changed)))
        if lobby.spare_table:
            keys.append(context.key("t", "split", Join(lobby.spare_table)))
        leave = context.key("q", "leave_table", Leave())
        return [*keys, *context.profile_keys(), context.language_key(), context.rules_key(), leave]

    def draw(self, width: int, height: int) -> Drawing:
        context, lobby, rows = self.context, self.lobby, self._rows()
        seated = sum(peer.place == "seated" for peer, _ in rows)
        left = width - OPTIONS_WIDTH - 2 if width >= TWO_COLUMNS_WIDTH else width
        roster = [context.heading("roster", seated=seated), *(self._row(row, left) for row in rows)]
        options = [context.heading("options")]
        for number, (name, value, _) in enumerate(self._options(), 1):
            label = text(f" {number} ", "key") + text(f" {name}")
            style = "dim" if value == context.say("off") else "good"
            options.append(spread(label, text(f" {value}", style), min(width, OPTIONS_WIDTH)))
        if left == width:
            lines = [*roster, [], *options]
        else:
            lines = beside((roster, left), ([], 2), (options, OPTIONS_WIDTH))
        state = "need_players" if seated < 2 else "wait_for_ready" if lobby.ready else "press_ready"
        lines += [[], *wrap(context.say(state), width, "good" if lobby.ready else "bold")]
        for warning in self._warnings():
            lines += wrap(warning, width, "bad", "! ")
        lines += context.notes(width) + ([] if lobby.practice else context.addresses(width))
        if lobby.promises:
            lines += [[], context.heading("promises")]
        for promise in lobby.promises:
            if promise.key != WEAK_REVEAL:
                lines += wrap(context.words.note(promise), width, bullet="· ")
        ids = [(peer.key, player.id) for peer, player in rows]
        return Drawing(lines, 1 + ids.index(self._chosen) if self._chosen in ids else None)

    def _rows(self) -> list[_Row]:
        peers = sorted(self.lobby.peers, key=lambda peer: not peer.is_me)
        return [(peer, player) for peer in peers for player in peer.players]

    def _roster_keys(self) -> list[Key]:
        """The cursor visits whoever can be removed: my bots and guests, and other peers."""
        context = self.context
        rows = {
            (peer.key, player.id): peer
            for peer, player in self._rows()
            if (player.id != OWNER if peer.is_me else player == peer.players[0])
        }
        if not (ids := list(rows)):
            return []
        at = ids.index(self._chosen) if self._chosen in ids else 0
        self._chosen = key, player = ids[at]
        peer = rows[key, player]
        if peer.is_me:
            remove = context.key("x", "remove", RemovePlayer(player))
        else:
            label = "take_back" if peer.left_off_by_me else "leave_off"
            remove = context.key("x", label, LeaveOff(key, not peer.left_off_by_me))
        return [
            context.key("up", "", partial(self._choose, ids[at - 1])),
            context.key("down", "choose", partial(self._choose, ids[(at + 1) % len(ids)])),
            remove,
        ]

    def _choose(self, row: tuple[str, str]) -> None:
        self._chosen = row

    def _row(self, row: _Row, width: int) -> Line:
        peer, player = row
        say, first = self.context.say, player == peer.players[0]
        line = text("► " if (peer.key, player.id) == self._chosen else "  ", "bold")
        line += text("" if first else "└ ", "dim") + badge(player)
        if player.kind != "person" or peer.is_me:
            line += text(f" {say(f'kind_{player.kind}')}", "dim")
        elif peer.friend != "stranger":
            line += text(f" {say(peer.friend)}", "bad" if peer.friend == "new_key" else "dim")
        if player.tally.games:
            line += text(f" · {say('points', points=player.tally.points)}", "dim")
        if not first:
            return spread(line, [], width)
        if peer.place != "seated":
            return spread(line, text(f" {say(f'place_{peer.place}')}", "warn"), width)
        state = text(f" √ {say('is_ready')}", "good") if peer.ready else text(" …", "dim")
        return spread(line, state, width)

    def _options(self) -> list[tuple[str, str, Options]]:
        """Each option's name, its value now, and the options as its key would make them."""
        say, now = self.context.say, self.lobby.options
        switch = {True: say("on"), False: say("off")}
        if not now.deck or now.deck == built_in_deck():
            deck = switch[bool(now.deck)]
        else:
            deck = say("own_deck", cards=len(now.deck))
        other_deck = () if now.deck else self._deck or built_in_deck()
        pace = f"{now.discard_pace_s} s" if now.discard_pace_s else switch[False]
        slower = next((s for s in DISCARD_PACES_S if s > now.discard_pace_s), 0)
        bonus = self.context.words.say("term.mating_bonus")
        spectators = replace(now, spectators=not now.spectators)
        return [
            (bonus, switch[now.mating_bonus], replace(now, mating_bonus=not now.mating_bonus)),
            (say("objectives"), deck, replace(now, deck=other_deck)),
            (say("relaxed"), switch[now.relaxed], replace(now, relaxed=not now.relaxed)),
            (say("discard_pace"), pace, replace(now, discard_pace_s=slower)),
            (say("spectators"), switch[now.spectators], spectators),
        ]

    def _warnings(self) -> list[str]:
        say, lobby = self.context.say, self.lobby
        warnings = [
            say("new_key_warning", name=peer.players[0].name)
            for peer in lobby.peers
            if peer.friend == "new_key" and peer.players
        ]
        warnings += [self.context.words.note(it) for it in lobby.promises if it.key == WEAK_REVEAL]
        if lobby.spare_table:
            warnings.append(say("too_many", table=lobby.spare_table))
        return warnings
