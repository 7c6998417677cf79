"""One step of a running game, and what passes between that game and the lobby meanwhile."""

from p2pwild.lobby.lobby import Lobby
from p2pwild.node.game import Game
from p2pwild.node.local_players import LocalPlayers
from p2pwild.node.player_session import PlayerSession


def advance(
    session: PlayerSession, players: LocalPlayers, lobby: Lobby, leaving: bool, now: float
) -> None:
    """Let the game and this peer's players do all that they can. With `leaving`, they all go."""
    game = session.game
    for player, seat in session.numbers.items():
        # With no other peer there is no game to leave the bots in, so it simply stops.
        goes = leaving and (len(game.keys) > 1 or player not in players.bots)
        if goes or player not in players or seat in game.table.forfeited:
            game.leave([seat])
    if len(game.keys) == 1 and len(game.leaving) == len(session.numbers) and game.table.in_play:
        game.table.stop("abandoned")  # or the last of them to go would win at dusk
    heed_hurry(game, lobby, now)
    game.step(now)
    signed = game.consensus.next_seq
    players.play(session, now)
    if signed != game.consensus.next_seq:
        game.step(now)
        players.wake_bots(session, now)
    paused_for = game.timers.missing if game.timers.paused else ()
    in_game = tuple(who for who, seat in session.numbers.items() if seat not in game.leaving)
    if (paused_for, in_game) != (lobby.me.paused_for, lobby.me.in_game):
        lobby.update(paused_for=paused_for, in_game=in_game)


def heed_hurry(game: Game, lobby: Lobby, now: float) -> None:
    """Cut the time for reading short, once one of the game's peers asks for that."""
    if game.table.phase == "reading" and any(
        it.hurry and it.playing == game.id and it.key in game.keys for it in lobby.roster.here
    ):
        game.timers.hurry(now)
