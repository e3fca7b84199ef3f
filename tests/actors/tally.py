"""The smallest game that shows what the runtime does: players add numbers to their scores."""

import trio

from actors.runtime.cadence import OnClock, OnInput, OnReplies
from actors.runtime.kind import GameKind, Wire
from actors.runtime.mailbox import Mailbox
from actors.storage.replay import Playback, read_replay, write_replay
from worlds.contract.rng import Rng
from worlds.contract.settings import Settings
from worlds.contract.world import Refused, Role, Standing, State, World

POISON = 666  # The rules raise on it, half way through a tick.
CADENCES = {
    "clock": lambda: OnClock(100),
    "input": OnInput,
    "replies": lambda: OnReplies(100, fast=False),
    "fast": lambda: OnReplies(100, fast=True),
}


class TallySettings(Settings, frozen=True):
    cadence: str = "clock"
    seats: int = 3
    ticks: int = 1000


class TallyState(State, kw_only=True):
    settings: TallySettings
    scores: dict[str, int] = {}
    bots: list[str] = []


class Tally(World):
    version = 1
    state_type = TallyState
    action_type = int

    @classmethod
    def create(cls, settings, seed, expected_players=0):
        return cls(TallyState(rng=Rng(seed), settings=settings))

    @property
    def ready(self):
        return bool(self.state.scores)

    def join(self, name, role):
        if len(self.state.scores) == self.state.settings.seats:
            raise Refused("no room")
        self.state.scores[name] = 0
        if role is Role.BOT:
            self.state.bots.append(name)
        return name, ()

    def leave(self, seat):
        del self.state.scores[seat]
        return ()

    def step(self, actions):
        state = self.state
        state.tick += 1
        for seat, number in actions:
            state.scores[seat] += number
            if number == POISON:
                raise ArithmeticError
        state.over = state.tick >= state.settings.ticks
        if state.settings.cadence in ("replies", "fast"):
            return ()
        return [(seat, ("tick", state.tick)) for seat in state.scores]

    def view(self, seat):
        return "view", dict(self.state.scores)

    def seats(self):
        state = self.state
        return {seat: Role.BOT if seat in state.bots else Role.PLAYER for seat in state.scores}

    def standings(self):
        return [Standing(seat, seat, score) for seat, score in self.state.scores.items()]


class AlwaysOne:
    def decide(self, _):
        return [1]


def attach(game):
    wire = Wire()
    wire.links = {seat: game.take_over(seat, Mailbox(1000)) for seat in game.record.bindings}
    return wire


TALLY = GameKind(
    name="tally",
    rules=Tally,
    defaults=TallySettings(),
    cadence=lambda settings: CADENCES[settings.cadence](),
    attach=attach,
    bot=lambda *_: AlwaysOne(),
)


def join(game, name, limit=1000):
    return game.join(name, Role.PLAYER, Mailbox(limit))


def scores(game):
    return {one.id: one.score for one in game.report().players}


def metric(lobby, name, **labels):
    return lobby.metrics.registry.get_sample_value(f"tickhall_{name}", labels)


async def tick_times(link, count):
    """In milliseconds."""
    times = []
    while len(times) < count:
        ticks = [one for one in await link.outbox.take() if one[0] == "tick"]
        times += [round(trio.current_time() * 1000)] * len(ticks)
    return times


async def verified(lobby, game):
    """Plays the game's replay to its end."""
    chunks = await lobby.archive.store.history(game.id)
    playback = Playback(read_replay(write_replay(await lobby.report(game.id), chunks)), Tally)
    playback.played = len(list(playback.ticks())) - 1
    return playback
