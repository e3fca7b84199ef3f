"""Load-tests Dynablaster with simulated players on its WebSocket."""

import random
from typing import Any

import trio

from protocols.dynablaster.codec import ACTIONS
from protocols.dynablaster.wire import PATH
from tickhall.games.dynablaster.simulated import DynablasterPlayer
from tickhall.load.load_test import LoadTest
from tickhall.load.nodes import MOVE_WITHIN_S, RECONNECT_AFTER_S, Nodes, websocket_url
from tickhall.load.plan import Behaviour
from tickhall.load.player import NO_ANSWER, PATIENCE_S
from tickhall.load.player_classes import PlayerClasses
from tickhall.load.runner import GameRunner
from tickhall.plugin import GamePlugin

_USUAL_TICK_MS = 250


class DynablasterLoadTest(LoadTest):
    usual_players, most_players = 1, 4
    schemes, most_players_at_an_address = ("ws", "wss"), 1  # The spec has only solo games.

    def __init__(self, plugin: GamePlugin, behaviour: Behaviour) -> None:
        super().__init__(plugin, behaviour)
        tick_ms = behaviour.tick_ms or _USUAL_TICK_MS
        self.tick_s = tick_ms / 1000
        self._pace: dict[str, Any] = {
            "actions_per_second": behaviour.actions_per_second,
            "tick_ms": tick_ms,
        }
        is_action = ACTIONS.__contains__
        self._classes = PlayerClasses(behaviour.player_classes, DynablasterPlayer, is_action)
        self._classes.try_out("", **self._pace)

    async def play(self, runner: GameRunner, chance: random.Random) -> bool:
        async def play(game: dict[str, Any]) -> None:
            url, variant = game["endpoints"]["websocket"], None
            if runner.games_may_move:
                url, variant = f"{PATH}?game={game['id']}", _FailoverPlayer
            async with trio.open_nursery() as nursery:
                for _ in range(self.players):
                    seat = self._classes.pick(chance, variant)
                    player = seat(url, **self._pace, **runner.player_options(chance))
                    if isinstance(player, _FailoverPlayer):
                        nursery.start_soon(player.play_through, runner.service.nodes)
                    else:
                        nursery.start_soon(player.play)

        body = {"settings": {"tick_ms": self._pace["tick_ms"], "max_humans": self.most_players}}
        return await runner.run_game(self.kind, chance, body, play)

    async def play_at(self, address: str, runner: GameRunner, chance: random.Random) -> bool:
        seat = self._classes.pick(chance, _LenientPlayer)
        await seat(address, **self._pace, **runner.player_options(chance)).play()
        return False


class _LenientPlayer(DynablasterPlayer):
    """For someone else's server."""

    _is_strict = False


class _FailoverPlayer(DynablasterPlayer):
    """Comes back for its seat through the next node, whenever it loses the game.

    Its URL is only the part after the node's.
    """

    async def play_through(self, nodes: Nodes) -> None:
        resource, self._played_at = self._url, trio.current_time()
        while trio.current_time() < self._played_at + MOVE_WITHIN_S:
            node = nodes.in_turn()[0]
            self._url = websocket_url(node, resource)
            self._over = False
            self._heard_at = began = trio.current_time()
            await self.play()
            if self._heard_at == began:
                nodes.failed(node)
            self._sent_commands.write_off()
            await trio.sleep(RECONNECT_AFTER_S * (0.5 + self.random.random()))

    def _read(self, message: bytes, now: float) -> None:
        self._heard_at = trio.current_time()
        super()._read(message, now)

    def _take_turn(self, turn: float) -> str | None:
        """A frozen node closes nothing, so only silence shows it."""
        self._played_at = turn
        allowed = PATIENCE_S + 2 * (self._beat.interval + self._period) + self._network_s
        if turn > max(self._heard_at, self._deaf_until) + allowed:
            self._stop(NO_ANSWER)
        return super()._take_turn(turn)
