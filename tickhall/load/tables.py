"""Plays one game of a kind: makes it, seats simulated players, and always ends it."""

import random
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from http import HTTPStatus
from typing import Any

import trio

from protocols.transport.binding import CannotListen
from tickhall.client.api import is_loopback
from tickhall.games.arena.bot_host import BotHost, open_bot_host
from tickhall.games.arena.simulated import ArenaPlayer
from tickhall.games.dynablaster.simulated import DynablasterPlayer
from tickhall.games.nuggets.simulated import NuggetsPlayer
from tickhall.load.api import Api, ApiError, open_api
from tickhall.load.nodes import MOVE_WITHIN_S
from tickhall.load.plan import Behaviour, Target
from tickhall.load.player import PATIENCE_S
from tickhall.load.recorder import Recorder
from tickhall.load.roaming import RoamingArenaPlayer, RoamingDynablasterPlayer
from tickhall.system.errors import CommandError

REFUSED = "game refused"
NOT_POLLED = "the bots are not polled"
_GOLD_PIECES = 250
# What the players' checks assume, whatever the server's own defaults.
_PLAIN_NUGGETS = {
    "gold_pieces": _GOLD_PIECES,
    "rules": "original",
    "dialect": "original",
    "status_line": False,
    "teleport_spots": 0,
    "teleport_pairs": 0,
    "hearing_range_spots": 0,
    "steal_pieces": 0,
    "treasure_items": 0,
    "lifetime_moves": 0,
    "built_in_players": 0,
}
_MATCH_TICKS = (200, 400)  # Uneven, so that matches which start together do not end together.


class Tables:
    def __init__(self, api: Api, bots: BotHost, behaviour: Behaviour) -> None:
        self._api, self._bots, self._behaviour = api, bots, behaviour
        self.recorder = Recorder()
        self.live = dict.fromkeys(("dynablaster", "nuggets", "arena"), 0)
        self._games_may_move = api.nodes.are_several
        api.on_silence = lambda url: self.recorder.errors.update([f"no answer from {url}"])

    @property
    def calls_waiting(self) -> int:
        return self._api.turns.statistics().tasks_waiting

    async def play(self, kind: str, chance: random.Random) -> None:
        """Returns when the game is over. Cancelled, it first ends the game on the server."""
        await getattr(self, f"_play_{kind}")(chance)

    def _temperaments(self, kind: str, chance: random.Random) -> list[dict[str, Any]]:
        return [
            {
                "seed": chance.getrandbits(32),
                "misbehaves": chance.random() < self._behaviour.bad_share,
                "recorder": self.recorder,
            }
            for _ in range(self._behaviour.players_in(kind))
        ]

    async def _play_dynablaster(self, chance: random.Random) -> None:
        rate, tick_ms = (
            self._behaviour.actions_per_second,
            self._behaviour.tick_ms_in("dynablaster"),
        )

        async def play(game: dict[str, Any]) -> None:
            seat: Callable[..., DynablasterPlayer]
            seat = partial(DynablasterPlayer, game["endpoints"]["websocket"])
            if self._games_may_move:
                seat = partial(RoamingDynablasterPlayer, self._api.nodes, game["id"])
            async with trio.open_nursery() as nursery:
                for one in self._temperaments("dynablaster", chance):
                    player = seat(actions_per_second=rate, tick_ms=tick_ms, **one)
                    nursery.start_soon(player.play)

        await self._host(
            "dynablaster", chance, {"settings": {"tick_ms": tick_ms, "max_humans": 4}}, play
        )

    async def _play_nuggets(self, chance: random.Random) -> None:
        options = {"actions_per_second": self._behaviour.actions_per_second}

        async def play(game: dict[str, Any]) -> None:
            host, _, port = game["endpoints"]["udp"].rpartition(":")
            async with trio.open_nursery() as nursery:
                for one in self._temperaments("nuggets", chance):
                    one |= {"gold_pieces": _GOLD_PIECES, **options}
                    nursery.start_soon(NuggetsPlayer(host.strip("[]"), int(port), **one).play)

        await self._host("nuggets", chance, {"settings": _PLAIN_NUGGETS}, play)

    async def _play_arena(self, chance: random.Random) -> None:
        tick_ms, ticks = self._behaviour.tick_ms_in("arena"), chance.randint(*_MATCH_TICKS)
        seat = RoamingArenaPlayer if self._games_may_move else ArenaPlayer
        players = [seat(tick_ms=tick_ms, **one) for one in self._temperaments("arena", chance)]

        async def follow(_: dict[str, Any]) -> None:
            seen, polled_at = -1, trio.current_time()
            # All may be dead in the last tick, and so not be polled.
            while (left := ticks - 2 - seen) > 0:
                await trio.sleep(min(left * tick_ms / 1000, PATIENCE_S) + 2 * tick_ms / 1000)
                earlier, seen = seen, max(player.tick for player in players)
                if seen != earlier:
                    polled_at = trio.current_time()
                    continue
                self.recorder.errors[f"arena: {NOT_POLLED}"] += 1
                if not self._may_yet_move(polled_at):
                    return

        urls = [self._bots.add(player) for player in players]
        body = {
            "settings": {"tick_ms": tick_ms, "ticks": ticks, "pace": "clock", "min_players": 1},
            "bots": [{"name": "simulated", "url": url} for url in urls],
        }
        try:
            await self._host("arena", chance, body, follow)
        finally:
            for url in urls:
                self._bots.remove(url)

    async def _host(
        self,
        kind: str,
        chance: random.Random,
        body: dict[str, Any],
        play: Callable[[dict[str, Any]], Awaitable[None]],
    ) -> None:
        try:
            # Shielded, or a game could be made and its id never learnt.
            async with self._api.turns:
                with trio.CancelScope(shield=True):
                    self.recorder.counts[f"{kind}.games"] += 1
                    seed = chance.getrandbits(48)
                    game = await self._api.create({"game": kind, "seed": seed, **body})
        except ApiError as error:
            self.recorder.errors[f"{kind}: {REFUSED}: {error}"] += 1
            return
        self.live[kind] += 1
        try:
            await play(game)
        finally:
            self.live[kind] -= 1
            with trio.CancelScope(shield=True):
                await self._end(kind, game["id"])

    async def _end(self, kind: str, game_id: str) -> None:
        began = trio.current_time()
        while True:
            try:
                async with self._api.turns:
                    if (await self._api.end(game_id)).get("state") == "failed":
                        self.recorder.errors[f"{kind}: the game failed on the server"] += 1
                return
            except ApiError as error:
                if error.status == HTTPStatus.NOT_FOUND:  # It ended long enough ago to be gone.
                    return
                if not (error.may_pass and self._may_yet_move(began)):
                    self.recorder.errors[f"{kind}: cannot end the game: {error}"] += 1
                    return
            await trio.sleep(1)

    def _may_yet_move(self, lost_at: float) -> bool:
        return self._games_may_move and trio.current_time() < lost_at + MOVE_WITHIN_S


@asynccontextmanager
async def open_tables(target: Target, behaviour: Behaviour, index: int) -> AsyncIterator[Tables]:
    """`index` numbers the generator. Its bots listen on loopback only, if that is enough."""
    public = target.bot_host.strip("[]")
    host = public if is_loopback(public) else "::" if ":" in public else "0.0.0.0"
    port = target.bot_port and target.bot_port + index
    try:
        async with open_api(target) as api, open_bot_host(host, port, public_host=public) as bots:
            yield Tables(api, bots, behaviour)
    except CannotListen as error:
        raise CommandError(f"{error.strerror} (see --bot-port)") from None
