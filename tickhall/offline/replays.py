"""The replay of a game that was played with no server."""

from msgspec import Raw

from actors.storage.formats import Chunk, GameState, Report, encode
from actors.storage.replay import write_replay
from tickhall.offline.game import OfflineGame


def replay_of(game: OfflineGame, game_id: str) -> bytes:
    """The game must have kept its history."""
    assert game.history is not None
    world, name = game.world, game.plugin.name
    standings = list(world.standings())
    result = Report(game_id, name, GameState.FINISHED, world.state.tick, standings, game.seed)
    chunk = Chunk(0, [Raw(encode(game.history))], world.digest(), game.first_state)
    return write_replay(result, [encode(chunk)])
