"""Plays one seeded game as a crowd of bots and clients would, careless ones among them."""

from collections.abc import Mapping
from random import Random
from typing import Any, NamedTuple

from actors.runtime.kind import BUILT_IN
from protocols.console.artwork import Artwork
from protocols.wires.arbitrary import ArbitraryActions
from tickhall.kit.checked_world import CheckedWorld
from tickhall.kit.findings import Finding, calling
from tickhall.kit.recording import Recording, settings_type
from tickhall.plugin import GamePlugin
from worlds.contract.settings import with_changes
from worlds.contract.world import AnyWorld, Bot, Refused, Role, Seat

_MOST_JOINS = 200
# The first is what every client gets who gives no name, so it comes up twice in a game.
_NAMES = ("player", "player", "player", "Ada", "Bob", "Zoë 😀", "<b>", "x" * 50)


class _Style(NamedTuple):
    share_of_ticks: float
    arbitrary: float = 0  # The chance that a seat sends a made-up action in a tick.
    turnover: float = 0  # The chance that someone joins in a tick, and that someone leaves.
    latecomers: int = 0  # How many more try to join once there are enough.
    leaves_early: bool = False  # Whether someone leaves before there are enough.
    empties: bool = False  # Whether all leave at the end, before the game is ended.


# A seed picks one. The first plays fairly, and for long enough to reach a game's own end.
_STYLES = (
    _Style(1),
    _Style(0.1, arbitrary=0.9, empties=True),
    _Style(0.1, arbitrary=0.3, turnover=0.1, latecomers=4),
    _Style(0.1, arbitrary=0.5, turnover=0.03, leaves_early=True),
    _Style(0.2, arbitrary=0.5),
    _Style(0.003, arbitrary=0.3, latecomers=28, empties=True),
    _Style(0.1, arbitrary=0.1, turnover=0.3, leaves_early=True),
    _Style(0),  # An operator ends it before it has begun.
)


class Playthrough:
    def __init__(
        self, plugin: GamePlugin, rules: type[AnyWorld], settings: Mapping[str, Any], seed: int
    ) -> None:
        self._plugin, self._rules, self._chance = plugin, rules, Random(seed)
        self._style = _STYLES[seed % len(_STYLES)]
        carried = {name for wire in plugin.wires for name in wire.messages(rules)}
        # A wire of the game's own may let only some actions through, and need not send JSON.
        takes_any_action = "action" in carried or not plugin.wires
        self._arbitrary = ArbitraryActions(rules, self._chance) if takes_any_action else None
        has_json_views = "view" in carried or plugin.extras.artwork is Artwork
        known = settings_type(rules).__struct_fields__  # An old version may lack some.
        changes = {name: value for name, value in settings.items() if name in known}
        self.recording = Recording(seed, changes, has_json_views)
        self._settings = with_changes(settings_type(rules)(), changes)
        self._bots: dict[Seat, tuple[Bot, str]] = {}
        self._world: CheckedWorld | None = None
        self._past_seats: list[Seat] = []
        self._last_actions: list[Any] = []
        self.was_cut_short = False  # Whether it was played fairly, and still did not end.

    @property
    def moment(self) -> str:
        if self._world is None:
            return "before anyone had joined"
        return f"at tick {self._world.tick}{', after the end' * self._world.over}"

    def play(self, most_ticks: int) -> None:
        """Raises `Finding`."""
        self._world = world = CheckedWorld(self._plugin, self._rules, self.recording)
        if self._style.share_of_ticks:
            self._gather(world)
            last_tick = max(1, round(most_ticks * self._style.share_of_ticks))
            while not world.over and world.tick < last_tick:
                world.step(self._actions(world))
                self._come_and_go(world)
            self.was_cut_short = self._style is _STYLES[0] and not world.over
        if self._style.empties:
            self._empty(world)
        if not world.over:
            world.end()
        world.check_all_that_was_sent()

    def _gather(self, world: CheckedWorld) -> None:
        if self._style.leaves_early and isinstance(seat := self._join(world), str):
            self._leave(world, seat)
            if world.over:
                return
        refusal = None
        for _ in range(_MOST_JOINS):
            if world.over or (world.ready and world.seats):
                break
            refusal = joined if isinstance(joined := self._join(world), Refused) else refusal
        if not world.ready:
            refused = f", and others were refused ({refusal})" if refusal else ""
            raise Finding(
                f"The game never becomes ready: `ready` is false with {len(world.seats)} seats"
                f" taken{refused}. The server plays no step until it is true, so joining alone"
                " must make it so."
            )
        for _ in range(self._style.latecomers):
            if not world.over:
                self._join(world)

    def _join(self, world: CheckedWorld) -> Seat | Refused:
        seats_bots = self._plugin.bots and not self._plugin.extras.seats_own_bots
        # In turn, so that even a game for two sees both roles.
        is_bot = seats_bots and (len(self._past_seats) + self.recording.seed // 2) % 2 == 1
        role = Role.BOT if is_bot and self._chance.random() < 0.9 else Role.PLAYER
        if isinstance(joined := world.join(self._chance.choice(_NAMES), role), str):
            self._past_seats.append(joined)
            self._bots.pop(joined, None)
        return joined

    def _leave(self, world: CheckedWorld, seat: Seat) -> None:
        world.leave(seat)
        self._bots.pop(seat, None)

    def _come_and_go(self, world: CheckedWorld) -> None:
        if not world.over and self._chance.random() < self._style.turnover:
            self._join(world)
        if not world.over and world.seats and self._chance.random() < self._style.turnover:
            self._leave(world, self._chance.choice(list(world.seats)))

    def _empty(self, world: CheckedWorld) -> None:
        """A game that has started goes on ticking, however few are left."""
        for seat in list(world.seats):
            if not world.over and seat in world.seats:
                self._leave(world, seat)
            if not world.over:
                world.step(self._actions(world))

    def _actions(self, world: CheckedWorld) -> list[tuple[Seat, Any]]:
        chance, is_rough = self._chance, self._style.arbitrary > 0
        if is_rough and chance.random() < 0.05:
            return []
        actions = [(seat, one) for seat in world.acting for one in self._fair_actions(world, seat)]
        self._last_actions = [one for _, one in actions] or self._last_actions
        for seat in world.seats:
            for _ in range(3):  # On a clock, one seat may send several in a tick.
                if chance.random() >= self._style.arbitrary:
                    break
                if (action := self._careless_action(world)) is not None:
                    actions.insert(chance.randint(0, len(actions)), (seat, action))
        return actions

    def _fair_actions(self, world: CheckedWorld, seat: Seat) -> list[Any]:
        controls, is_bot = world.controls.get(seat), world.seats[seat] is Role.BOT
        presses_a_key = not is_bot and self._chance.random() < self._style.arbitrary
        if self._plugin.bots and not (controls and presses_a_key):
            return list(world.ask(seat, *self._bot_for(seat)))
        action = self._chance.choice(controls) if controls else self._careless_action(world)
        return [] if action is None else [action]

    def _careless_action(self, world: CheckedWorld) -> Any:
        """A recent action, which is now late or another's; or one with a part changed; or any."""
        recent = self._chance.choice(self._last_actions or [None])
        if self._arbitrary is None or (recent is not None and self._chance.random() < 0.25):
            return recent
        seats = [*world.seats, *self._past_seats]
        return self._arbitrary.make(seats, self._chance.choice([recent, None]))

    def _bot_for(self, seat: Seat) -> tuple[Bot, str]:
        # After a recovery, a new bot takes over in the middle of a game.
        if seat not in self._bots or self._chance.random() < self._style.turnover:
            name = (
                self._chance.choice(list(self._plugin.bots)) if self._style.arbitrary else BUILT_IN
            )
            with calling(f"Making the bot {name}", "It is given a seat, a seed and the settings."):
                bot = self._plugin.bots[name](seat, self._chance.getrandbits(53), self._settings)
            self._bots[seat] = bot, name
        return self._bots[seat]
