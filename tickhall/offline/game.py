"""One game with no server, clock or socket.

It makes the calls on a world that a world actor would, so the same seed and moves lead to the same
state. Time passes in *turns*. In a game on a clock a turn is one tick. In a game that ticks on
input, it is one move from each player and then one from the rules' bots.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from actors.runtime.bots import bot_seed
from actors.runtime.cadence import OnInput, check_intervals
from actors.runtime.kind import BUILT_IN, Entrant
from actors.storage import formats
from tickhall.plugin import GamePlugin
from worlds.contract.settings import BadSetting, Settings, with_changes
from worlds.contract.world import AnyWorld, Bot, Refused, Role, Seat, Updates

MAX_TURNS = 5000
_MAX_IDLE_TURNS = 200  # In a row, in a game that ticks on input.
_MOST_BOTS = 25

Actions = Sequence[tuple[Seat, Any]]


def offline_settings(plugin: GamePlugin, changes: Mapping[str, Any]) -> Settings:
    """The game's defaults, changed so that it ends, and then as asked. Raises `BadSetting`."""
    settings = with_changes(plugin.defaults, {**plugin.extras.offline_settings, **changes})
    check_intervals(settings)
    return settings


def is_built_in(url: str) -> bool:
    """By its form alone. A user's module may have a name such as `builtin_killer`."""
    return url.partition(":")[0] == BUILT_IN


def built_in_bots(plugin: GamePlugin) -> list[str]:
    """All that may stand for an entrant's URL."""
    return [*plugin.bots, *(url for wire in plugin.wires for url in wire.opponents)]


def check_built_in(plugin: GamePlugin, name: object, field: str) -> None:
    if name not in (known := built_in_bots(plugin)):
        choices = f"choose from {', '.join(known)}" if known else f"{plugin.name} has none"
        raise BadSetting(field, f"{name!r} names no built-in bot; {choices}")


def servers_deadline_ms(plugin: GamePlugin, settings: Any) -> int:
    """The time that a server gives a polled bot for a move."""
    is_on_input = issubclass(plugin.cadence, OnInput)
    return OnInput.bot_deadline_ms(settings) if is_on_input else int(settings.tick_ms)


def _ask_bot(bot: Bot, seat: Seat, world: AnyWorld) -> Sequence[Any]:
    return bot.decide(world.observe(seat))


def _ask_opponent(
    decide: Callable[..., Any], seat: Seat, seed: int, world: AnyWorld
) -> Sequence[Any]:
    return (decide(world.view(seat), seat, world.state.settings, seed),)


class OfflineGame:
    """Plays the built-in bots itself. The caller plays the other entrants, who are `players`."""

    def __init__(
        self,
        plugin: GamePlugin,
        settings: Settings,
        seed: int,
        entrants: Sequence[Entrant],
        *,
        own_bots: str = BUILT_IN,
        max_turns: int | None = None,
        keeps_history: bool = False,
        tell: Callable[[Updates[Any]], None] | None = None,
    ) -> None:
        """Raises `BadSetting` if these entrants cannot play with these settings.

        `own_bots` plays the seats that the rules fill, or that must be filled for play to start.
        `tell` is given what a wire of the game's own would be: first views, and then updates.
        """
        self.plugin, self.seed, self._own_bots, self._tell = plugin, seed, own_bots, tell
        self.world = world = plugin.versions.newest.create(settings, seed, len(entrants))
        self.first_state = world.save() if keeps_history else b""
        self.history: list[formats.Entry] | None = [] if keeps_history else None
        self.turn, self.was_stopped = 0, False
        self.max_turns = max_turns or max(MAX_TURNS, getattr(settings, "ticks", 0))
        self.ticks_on_input, self._idle_turns = issubclass(plugin.cadence, OnInput), 0
        self.players: list[Seat] = []  # Those of the caller's that are still seated.
        self._bots: dict[Seat, Bot] = {}  # In seats that the rules know as bots'.
        # Built-in bots that the rules know as players, as they would a bot behind a wire.
        self._opponents: dict[Seat, Callable[[AnyWorld], Sequence[Any]]] = {}
        self._past_scores: dict[Seat, int] = {}
        self.seats = [self._seat(index, one) for index, one in enumerate(entrants)]
        self._order = {seat: index for index, seat in enumerate(self.seats)}
        self._fill()
        self._review()
        self._finish_work()

    @property
    def over(self) -> bool:
        return bool(self.world.state.over)

    def step(self, actions: Actions = ()) -> None:
        """Plays one turn, with these actions of `players`. A seat may have several, or none."""
        world = self.world
        if self._opponents:
            actions = self._with_opponents(actions)
        if self._is_bare:
            world.step(actions)
        elif self.ticks_on_input:
            self._play_one_by_one(actions)
        else:
            self._tick([*actions, *self._bot_actions()] if self._bots else actions)
        self.turn += 1
        is_endless = self.turn >= self.max_turns or self._idle_turns >= _MAX_IDLE_TURNS
        if is_endless and not world.state.over:
            self.was_stopped = True
            self._note(formats.End(), world.end())

    def leave(self, seat: Seat) -> None:
        self._past_scores = self.scores()
        self._note(formats.Leave(seat), self.world.leave(seat))
        self._review()
        self._finish_work()

    def scores(self) -> dict[Seat, int]:
        """Also of those whom the rules have put out. A seat that is listed twice has its first."""
        return self._past_scores | {one.id: one.score for one in reversed(self.world.standings())}

    def _seat(self, index: int, entrant: Entrant) -> Seat:
        plugin, url = self.plugin, entrant.url
        opponent = next((w.opponents[url] for w in plugin.wires if url in w.opponents), None)
        if is_built_in(url):
            check_built_in(plugin, url, f"bots[{index}]")
        # Rules that seat their own bots take nobody else as one.
        is_bot = url in plugin.bots and not plugin.extras.seats_own_bots
        try:
            seat = self._join(entrant.name, Role.BOT if is_bot else Role.PLAYER)
        except Refused as refusal:
            raise BadSetting(f"bots[{index}]", str(refusal)) from None
        if is_bot:
            self._bots[seat] = self._make_bot(url, seat)
        elif url in plugin.bots:
            self._opponents[seat] = partial(_ask_bot, self._make_bot(url, seat), seat)
        elif opponent is not None:
            self._opponents[seat] = partial(_ask_opponent, opponent, seat, self.seed)
        else:
            self.players.append(seat)
        return seat

    def _join(self, name: str, role: Role) -> Seat:
        joined = self.world.join(name, role)
        seat, updates = (joined, ()) if isinstance(joined, str) else joined
        self._note(formats.Join(name, role), [one for one in updates if one[0] != seat])
        if self._tell is not None and role is Role.PLAYER:
            self._tell([(seat, self.world.view(seat))])
        return seat

    def _fill(self) -> None:
        """As a server does for someone who plays alone."""
        for number in range(1, _MOST_BOTS + 1 if self.plugin.bots else 0):
            if self.world.ready:
                break
            try:
                self._join(f"bot {number}", Role.BOT)
            except Refused:
                break
        if not self.world.ready:
            raise BadSetting("bots", f"{self.plugin.name} needs more players to start")

    def _make_bot(self, name: str, seat: Seat) -> Bot:
        make = self.plugin.bots.get(name) or self.plugin.bots[BUILT_IN]
        return make(seat, bot_seed(self.seed, seat), self.world.state.settings)

    def _review(self) -> None:
        """Catches up with the world, which may seat and unseat by rules of its own."""
        seats = self.world.seats()
        self._bots = {
            seat: self._bots.get(seat) or self._make_bot(self._own_bots, seat)
            for seat, role in seats.items()
            if role is Role.BOT
        }
        self.players = [seat for seat in self.players if seats.get(seat) is Role.PLAYER]
        self._opponents = {
            seat: one for seat, one in self._opponents.items() if seats.get(seat) is Role.PLAYER
        }
        self._past_scores = self.scores()
        # If so, a turn is one call on the world. An environment takes millions of such turns.
        is_recorded = self.history is not None or self._tell is not None
        self._is_bare = not (self.ticks_on_input or self._bots or self.world.reseats or is_recorded)

    def _with_opponents(self, actions: Actions) -> Actions:
        """In the order of joining, so that moving first goes with the seat and not with the bot."""
        world, order = self.world, self._order
        together = list(actions)
        for seat, decide in self._opponents.items():
            if world.can_act(seat):
                together += [(seat, action) for action in decide(world)]
        together.sort(key=lambda one: order[one[0]])
        return together

    def _bot_actions(self) -> Actions:
        world = self.world
        return [
            (seat, action)
            for seat, bot in self._bots.items()
            if world.can_act(seat)
            for action in bot.decide(world.observe(seat))
        ]

    def _play_one_by_one(self, actions: Actions) -> None:
        self._idle_turns = 0 if actions else self._idle_turns + 1
        for one in actions:
            if not self.over and (one[0] in self.players or one[0] in self._opponents):
                self._tick([one])
                self._finish_work()
        if self._bots and not self.over and (actions := self._bot_actions()):
            self._idle_turns = 0
            self._tick(actions)
            self._finish_work()

    def _finish_work(self) -> None:
        while self.ticks_on_input and self.world.busy and not self.over:
            self._tick([])

    def _tick(self, actions: Actions) -> None:
        world = self.world
        updates = world.step(actions)
        if self.history is not None or self._tell is not None:
            self._note(formats.Step(list(actions)), updates)
        if world.reseats and not world.state.over:
            self._review()

    def _note(self, entry: formats.Entry, updates: Updates[Any] | None) -> None:
        if self.history is not None:
            self.history.append(entry)
        if updates and self._tell is not None:
            self._tell(updates)
