"""Makes games on the server for a load test to play, counts them, and always ends them."""

import random
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from http import HTTPStatus
from typing import Any

import trio

from protocols.transport.binding import CannotListen
from tickhall.client.api import ApiError, is_loopback
from tickhall.load.bot_host import BotHost, open_bot_host
from tickhall.load.network import Network, current_network, using_network
from tickhall.load.nodes import MOVE_WITHIN_S
from tickhall.load.plan import Behaviour, Levels, Target
from tickhall.load.recorder import Recorder
from tickhall.load.service import Json, Service, may_pass, open_service
from tickhall.load.watcher import Watcher
from tickhall.system.errors import CommandError

REFUSED = "game refused"
NOT_INSTALLED = "the server does not have this game"


class GameRunner:
    """One for each generator process, shared by every kind of game."""

    def __init__(self, service: Service, bots: BotHost, behaviour: Behaviour) -> None:
        self.service, self.bots, self.behaviour = service, bots, behaviour
        self.recorder, self.network = Recorder(), current_network()
        self.is_closing = False  # If so, it does not wait again for a server that has gone silent.
        self._is_unanswered = False
        self._games_at: Counter[str] = Counter()
        self.live: Levels = {}
        self.games_may_move = service.nodes.are_several
        service.on_silence = lambda url: self.recorder.errors.update([f"no answer from {url}"])

    @property
    def calls_waiting(self) -> int:
        return self.service.turns.statistics().tasks_waiting

    def player_options(self, chance: random.Random) -> dict[str, Any]:
        """The arguments that every `Player` takes."""
        return {
            "seed": chance.getrandbits(32),
            "misbehaves": chance.random() < self.behaviour.bad_share,
            "recorder": self.recorder,
        }

    def count_error(self, kind: str, cause: str) -> None:
        self.recorder.errors[f"{kind}: {cause}"] += 1

    async def run_game(
        self,
        kind: str,
        chance: random.Random,
        body: Json,
        play: Callable[[Json], Awaitable[bool | None]],
    ) -> bool:
        """Creates a game with this `body`, and passes on what `play` returns for it."""
        try:
            # Shielded, or a game could be made and its id never learnt.
            async with self.service.turns:
                with trio.CancelScope(shield=True):
                    self.recorder.counts[f"{kind}.games"] += 1
                    seed = chance.getrandbits(48)
                    game = await self.service.create({"game": kind, "seed": seed, **body})
        except ApiError as error:
            why = NOT_INSTALLED if error.field == "game" else error.brief
            self.count_error(kind, f"{REFUSED}: {why}")
            return False
        self.live[kind] = self.live.get(kind, 0) + 1
        try:
            if not (watchers := self.behaviour.of(kind).watchers):
                return bool(await play(game))
            async with trio.open_nursery() as nursery:
                for _ in range(watchers):
                    options = self.player_options(chance) | {"misbehaves": False}
                    watcher = Watcher(kind, game["id"], self.service.nodes, **options)
                    nursery.start_soon(watcher.watch, partial(self.has_ended, game["id"]))
                was_played_out = bool(await play(game))
                nursery.cancel_scope.cancel()
            return was_played_out
        finally:
            self.live[kind] -= 1
            with trio.CancelScope(shield=True):
                await self._end(kind, game["id"])

    async def run_game_at(
        self, kind: str, addresses: list[str], play: Callable[[str], Awaitable[bool]]
    ) -> bool:
        """With no API, a game is whatever the least busy of these addresses gives its players."""
        address = min(addresses, key=self._games_at.__getitem__)
        self.recorder.counts[f"{kind}.games"] += 1
        self.live[kind] = self.live.get(kind, 0) + 1
        self._games_at[address] += 1
        try:
            return await play(address)
        finally:
            self.live[kind] -= 1
            self._games_at[address] -= 1

    async def has_ended(self, game_id: str) -> bool:
        """False if the service cannot say."""
        try:
            async with self.service.turns:
                game = await self.service.call("GET", "games", game_id)
        except ApiError as error:
            return error.status == HTTPStatus.NOT_FOUND
        return game.get("state") in ("finished", "failed")

    def may_yet_move(self, lost_at: float) -> bool:
        """Whether another node may still take up a game that went silent then."""
        return self.games_may_move and trio.current_time() < lost_at + MOVE_WITHIN_S

    async def _end(self, kind: str, game_id: str) -> None:
        began = trio.current_time()
        while True:
            try:
                async with self.service.turns:
                    if self.is_closing and self._is_unanswered:
                        return
                    game = await self.service.call("DELETE", "games", game_id)
                self._is_unanswered = False
                if game.get("state") == "failed":
                    self.count_error(kind, "the game failed on the server")
                return
            except ApiError as error:
                if error.status == HTTPStatus.NOT_FOUND:  # It ended long enough ago to be gone.
                    return
                if not (may_pass(error) and self.may_yet_move(began)):
                    self._is_unanswered = error.status is None
                    self.count_error(kind, f"cannot end the game: {error.brief}")
                    return
            await trio.sleep(1)


@asynccontextmanager
async def open_runner(
    target: Target, behaviour: Behaviour, index: int
) -> AsyncIterator[GameRunner]:
    """`index` numbers the generator. Its bots listen on loopback only, if that is enough."""
    public = target.bot_host.strip("[]")
    host = public if is_loopback(public) else "::" if ":" in public else "0.0.0.0"
    port = target.bot_port and target.bot_port + index
    try:
        with using_network(Network(behaviour.network)):
            async with (
                open_service(target) as service,
                open_bot_host(host, port, public_host=public) as bots,
            ):
                yield GameRunner(service, bots, behaviour)
    except CannotListen as error:
        raise CommandError(f"{error.strerror} (see --bot-port)") from None
