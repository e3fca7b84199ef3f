"""The smallest game that shows what the runtime does: players add numbers to their scores."""

from contextlib import asynccontextmanager

import trio

from actors.runtime.cadence import OnClock, OnInput, OnReplies
from actors.runtime.channels import Outbox, drain, receive_all
from actors.runtime.handle import Attachment
from actors.runtime.kind import GameKind
from actors.runtime.lobby import open_lobby
from actors.runtime.metrics import Metrics
from actors.runtime.metronome import Metronome
from actors.runtime.reports import report_of
from actors.runtime.subscriber import Feed
from actors.storage.replay import Playback, read_replay, write_replay
from protocols.console.artwork import Artwork
from worlds.contract.rules import Rules
from worlds.contract.settings import Settings
from worlds.contract.world import Refused, Role, Standing, State, World

POISON = 666  # The rules raise on it, half way through a tick.
UNSAVEABLE = 777  # It leaves something in the state that cannot be saved.
CADENCES = {"clock": OnClock, "input": OnInput, "replies": OnReplies}


class TallySettings(Settings, frozen=True):
    cadence: str = "clock"
    pace: str = "clock"
    tick_ms: int = 100
    seats: int = 3
    ticks: int = 1000


class TallyState(State, kw_only=True):
    settings: TallySettings
    scores: dict[str, int] = {}
    bots: list[str] = []
    junk: None = None


class Tally(World):
    version = 1
    state_type = TallyState
    action_type = int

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
            if number == UNSAVEABLE:
                state.junk = object()
        state.over = state.tick >= state.settings.ticks
        if state.settings.cadence == "replies":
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
    attachment = Attachment()
    attachment.links = {seat: game.take_over(seat, Outbox(1000)) for seat in game.summary.bindings}
    return attachment


TALLY = GameKind(
    name="tally",
    rules=Rules("tally", [Tally]),
    defaults=TallySettings(),
    cadence=lambda settings: CADENCES[settings.cadence](settings),
    renderer=Artwork("tally", None),
    bots={"builtin": lambda *_: AlwaysOne()},
)
FAST = {"cadence": "replies", "pace": "fast"}


@asynccontextmanager
async def open_tally_lobby(store, attach=attach):
    """One run of a server. Leaving the block without `close` is a crash."""
    async with open_lobby(store, Metronome(Metrics())) as lobby:
        lobby.register(TALLY, [attach])
        yield lobby


def join(game, name, limit=1000):
    feed = Feed.QUESTIONS if game.settings.cadence == "replies" else Feed.UPDATES
    return game.join(name, Role.PLAYER, Outbox(limit), feed=feed)


async def take(link):
    return await receive_all(link.subscriber.outbox.updates)


def waiting_for(link):
    return drain(link.subscriber.outbox.updates)


def scores(game):
    return {one.id: one.score for one in game.report().players}


def metric(lobby, name, **labels):
    return lobby.metrics.registry.get_sample_value(f"tickhall_{name}", labels)


async def tick_times(link, count):
    """In milliseconds."""
    times = []
    while len(times) < count:
        ticks = [one for one in await take(link) if one[0] == "tick"]
        times += [round(trio.current_time() * 1000)] * len(ticks)
    return times


async def verified(lobby, game):
    """Plays the game's replay to its end."""
    chunks = await lobby.archive.store.history(game.id)
    playback = Playback(read_replay(write_replay(await report_of(lobby, game.id), chunks)), Tally)
    playback.played = len(list(playback.ticks())) - 1
    return playback
