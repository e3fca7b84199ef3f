"""One world's built-in bots. A quick one thinks within the tick, and a slow one in a thread.

Nobody can tell beforehand how long a plug-in's bot takes, so it starts in a thread, and moves into
the tick once it has been quick for a while. In a thread it sees the same view, but its actions
wait for the first tick after it has finished.
"""

import time
import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import trio

from actors.runtime.kind import BUILT_IN, GameKind
from actors.runtime.messages import Decision
from actors.runtime.spare_time import SpareTime
from actors.runtime.supervision import start_apart
from actors.storage.journal import Journal
from worlds.contract.world import Bot, Role, Seat

_QUICK_TO_BE_TRUSTED, _QUICK_TO_BE_FORGIVEN = 20, 1000  # Decisions.
_TICK_S = 0.005  # What all of a game's bots may take, though one may always take `_LEAST_S`.
_LEAST_S = 0.001
_TOO_SLOW_S = 0.02  # Anything less must happen twice in a row: the process may just have paused.
_THREADS = 4


def bot_seed(game_seed: int, seat: Seat) -> int:
    return game_seed ^ zlib.crc32(seat.encode())


class BotThreads:
    """Runs the slow decisions of one kind of game, so that its bots can hold up no other's."""

    def __init__(self, nursery: trio.Nursery, spare: SpareTime) -> None:
        self._nursery, self._spare, self._limiter = nursery, spare, trio.CapacityLimiter(_THREADS)
        self.quick_in_a_row: Counter[str] = Counter()  # By the bot's name, in all games.

    def start(self, bot: Bot, view: object, send: Callable[[Decision], None]) -> None:
        start_apart(self._nursery, partial(self._think, bot, view, send), "a built-in bot")

    async def _think(self, bot: Bot, view: object, send: Callable[[Decision], None]) -> None:
        send(await self._spare.in_thread(_decide, bot, view, limiter=self._limiter))


def _decide(bot: Bot, view: object) -> Decision:
    cpu_s, wall_s = time.thread_time(), time.monotonic()
    try:
        actions = tuple(bot.decide(view))
    except Exception as error:
        return Decision(bot, (), 0, error)
    # A short wait may have been for the loop, and only a long one shows that the bot sleeps.
    wall_s = time.monotonic() - wall_s
    return Decision(bot, actions, wall_s if wall_s > _TOO_SLOW_S else time.thread_time() - cpu_s)


class _Player:
    __slots__ = ("bot", "decided", "is_thinking", "name", "to_prove", "was_slow")

    def __init__(self, bot: Bot, name: str, to_prove: int) -> None:
        self.bot, self.name = bot, name
        self.to_prove = to_prove  # The quick decisions that it needs to leave the thread.
        self.decided: Sequence[Any] | None = None  # In a thread, and not yet played.
        self.is_thinking = self.was_slow = False


class Bots:
    """Part of the world actor."""

    __slots__ = ("_journal", "_kind", "_threads", "may_have_slow", "players")

    def __init__(self, journal: Journal, kind: GameKind, threads: BotThreads) -> None:
        self._journal, self._kind, self._threads = journal, kind, threads
        self.players: dict[Seat, _Player] = {}
        self.may_have_slow = False  # If not, `ask_the_slow` has nothing to do.

    def review(self, seats: Mapping[Seat, Role]) -> None:
        self.players = {
            seat: self.players.get(seat) or self._make(seat)
            for seat, role in seats.items()
            if role is Role.BOT
        }
        self.may_have_slow = True

    def forget(self) -> None:
        """After a fault, since a bot's plans may be what raised."""
        self.players = {}

    @property
    def are_thinking(self) -> bool:
        return any(player.is_thinking for player in self.players.values())

    def actions(self) -> list[tuple[Seat, Any]]:
        """For the tick that is about to be played."""
        world = self._journal.world
        actions: list[tuple[Seat, Any]] = []
        for seat, player in self.players.items():
            if player.decided is not None:
                decided, player.decided = player.decided, None
            elif player.to_prove or not world.can_act(seat):
                continue
            elif world.shows_bots_its_state:
                decided = player.bot.decide(world.observe(seat))
            else:
                began = trio.current_time()
                decided = player.bot.decide(world.observe(seat))
                self._judge(player, trio.current_time() - began)
            for action in decided:
                actions.append((seat, action))
        return actions

    def ask_the_slow(self, send: Callable[[Decision], None]) -> None:
        self.may_have_slow = any(player.to_prove for player in self.players.values())
        for seat, player in self.players.items():
            if player.to_prove and not player.is_thinking and player.decided is None:
                world = self._journal.world
                if world.can_act(seat):
                    self._threads.start(player.bot, world.observe(seat), send)
                    player.is_thinking = True

    def take(self, decision: Decision) -> None:
        """Raises what the bot raised. One from a bot that has lost its seat is ignored."""
        for player in self.players.values():
            if player.bot is decision.bot:
                if decision.error is not None:
                    raise decision.error
                player.decided, player.is_thinking = decision.actions, False
                self._judge(player, decision.took_s)

    def _judge(self, player: _Player, took_s: float) -> None:
        is_slow = took_s > _LEAST_S and took_s * len(self.players) > _TICK_S
        if not is_slow:
            player.to_prove = max(0, player.to_prove - 1)
            self._threads.quick_in_a_row[player.name] += 1
        elif player.was_slow or took_s > _TOO_SLOW_S:
            player.to_prove, self._threads.quick_in_a_row[player.name] = _QUICK_TO_BE_FORGIVEN, 0
            self.may_have_slow = True
        player.was_slow = is_slow

    def _make(self, seat: Seat) -> _Player:
        record, world, makers = self._journal.record, self._journal.world, self._kind.bots
        usual = record.room.bots if record.room else BUILT_IN
        if (name := record.bots.get(seat, usual)) not in makers:
            name = BUILT_IN  # A later release of the plug-in has dropped it.
        bot = makers[name](seat, bot_seed(record.seed, seat), world.state.settings)
        is_trusted = (
            self._kind.has_quick_bots
            or world.shows_bots_its_state
            or self._threads.quick_in_a_row[name] >= _QUICK_TO_BE_TRUSTED
        )
        return _Player(bot, name, 0 if is_trusted else _QUICK_TO_BE_TRUSTED)
