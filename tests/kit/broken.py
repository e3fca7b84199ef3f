"""A small game that keeps the contract, and games that each break it in one way."""

import itertools
import random
import time
from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

import tickhall
from tickhall import Control, Label, Role, Scene, Sprite, Tile

STARTED = time.monotonic()


class Settings(tickhall.Settings, frozen=True, kw_only=True):
    ticks: int = 30
    broken: bool = False


class State(tickhall.State, kw_only=True):
    settings: Settings
    roles: dict[str, Role] = {}
    scores: dict[str, int] = {}
    pots: list[int] = field(default_factory=lambda: [1, 2, 3])
    notes: Any = None


class Take(Struct, frozen=True, tag="take"):
    pot: int


class Give(Struct, frozen=True, tag="give"):
    seat: str
    points: Annotated[int, Meta(ge=0, le=5)] = 1


class View(Struct, frozen=True):
    seat: str | None
    pots: list[int]
    players: int
    over: bool


class Sound(tickhall.World):
    """Players take turns to take the points in a pot."""

    version = 1
    state_type = State
    action_type = Take | Give
    view_type = View

    @property
    def ready(self):
        return len(self.state.roles) >= 2

    def join(self, name, role):
        state = self.state
        if not (free := [seat for seat in "ABC" if seat not in state.roles]):
            raise tickhall.Refused("the game is full")
        state.roles[free[0]], state.scores[free[0]] = role, 0
        return free[0]

    def leave(self, seat):
        del self.state.roles[seat], self.state.scores[seat]

    def can_act(self, seat):
        seats = list(self.state.roles)
        return seat == seats[self.state.tick % len(seats)]

    def step(self, actions):
        state = self.state
        for seat, action in actions:
            if self.allows(seat, action):
                self.play(seat, action)
        state.tick += 1
        state.over = state.tick >= state.settings.ticks
        self.after_step()

    def allows(self, seat, action):
        if isinstance(action, Give):
            return self.can_act(seat) and action.seat in self.state.scores
        return self.can_act(seat) and 0 <= action.pot < len(self.state.pots)

    def play(self, seat, action):
        state = self.state
        if isinstance(action, Give):
            state.scores[action.seat] += action.points
        else:
            state.scores[seat] += state.pots[action.pot]
            state.pots[action.pot] = self.refill()

    def refill(self):
        return self.state.rng.below(100)

    def after_step(self):
        pass

    def view(self, seat):
        return View(seat, list(self.state.pots), len(self.state.roles), self.state.over)

    def seats(self):
        return dict(self.state.roles)

    def standings(self):
        return [tickhall.Standing(seat, seat, score) for seat, score in self.state.scores.items()]


class Bot:
    def __init__(self, seat, seed, settings):
        pass

    def decide(self, view):
        return [Take(view.pots.index(max(view.pots)))]


def draw(view):
    return Scene(status=str(view.pots), controls=[Control("1", "Take the first", Take(0))])


def plugin(*rules, bot=Bot, **changes):
    usual = {"wires": [tickhall.JsonSocket()], "bots": {"builtin": bot}, "draw": draw}
    rules = rules or [Sound]
    return tickhall.GamePlugin(
        name="pots", rules=rules, cadence=tickhall.OnInput, **usual | changes
    )


class LoopsOverASet(Sound):
    def after_step(self):
        for seat in set(self.state.scores) & {"A", "B"}:
            self.state.scores[seat] += self.refill()


class ShowsASetInOrder(Sound):
    view_type = Any

    def view(self, seat):
        return replace(super().view(seat), seat="".join({"A", "B"}))


class WatchesForAnHour(Sound):
    def refill(self):
        return super().refill() + (time.monotonic() - STARTED > 3600)


class ReadsTheTimeOfDay(Sound):
    def refill(self):
        return datetime.now().astimezone().utcoffset().seconds


class ReadsTheClock(Sound):
    def refill(self):
        return time.perf_counter_ns()


class ShowsTheClock(Sound):
    def view(self, seat):
        return replace(super().view(seat), players=time.perf_counter_ns())


class UsesRandom(Sound):
    def refill(self):
        return random.randrange(100)


class RarelyUsesRandom(Sound):
    def refill(self):
        return super().refill() + (random.random() < 1e-12)


class SeedsRandom(UsesRandom):
    @classmethod
    def create(cls, settings, seed, expected_players=0):
        random.seed(seed)
        return super().create(settings, seed)


COUNTER = itertools.count()


class CountsInTheModule(Sound):
    def refill(self):
        return next(COUNTER)


class KeepsADeckInTheClass(Sound):
    @classmethod
    def create(cls, settings, seed, expected_players=0):
        cls.deck = tickhall.Rng(seed).sample(range(100), 100)
        return super().create(settings, seed)

    def refill(self):
        return self.deck[self.state.tick]


class CountsInTheInstance(Sound):
    count = 0

    def refill(self):
        self.count += 1
        return self.count


class ShowsAnAttribute(Sound):
    steps = 0

    def after_step(self):
        self.steps += 1

    def view(self, seat):
        return replace(super().view(seat), players=self.steps)


class SavesTheWrongType(Sound):
    def after_step(self):
        self.state.pots[0] = 0.5

    def standings(self):
        return []

    view_type = Any


class SavesATuple(Sound):
    def after_step(self):
        self.state.notes = {"last": (1, 2)}


class SavesAnObject(Sound):
    def after_step(self):
        self.state.notes = object()


class ChangesWhenSaved(Sound):
    def saved_state(self):
        self.state.pots.sort()
        return self.state


class SharesItsListWithViews(Sound):
    def view(self, seat):
        return replace(super().view(seat), pots=self.state.pots)


class SharesItsListWithUpdates(Sound):
    def step(self, actions):
        super().step(actions)
        return [(seat, self.state.pots) for seat in self.state.roles]


class TrustsTheRange(Sound):
    def allows(self, seat, action):
        return isinstance(action, Take)


class TrustsTheSeat(Sound):
    def allows(self, seat, action):
        return isinstance(action, Give) or super().allows(seat, action)


class RaisesOutOfTurn(Sound):
    def allows(self, seat, action):
        assert self.can_act(seat), "not your turn"
        return super().allows(seat, action)


class LoopsAsOftenAsAsked(Sound):
    def allows(self, seat, action):
        for _ in range(getattr(action, "pot", 0)):
            pass
        return super().allows(seat, action)


class NeedsAPlayer(Sound):
    def after_step(self):
        max(self.state.scores)


class RaisesOnLeaving(Sound):
    def leave(self, seat):
        raise NotImplementedError


class KeepsALeaver(Sound):
    def leave(self, seat):
        pass


class CountsOnlyMoves(Sound):
    def step(self, actions):
        if actions:
            super().step(actions)


class ScoresAFraction(Sound):
    def standings(self):
        return [replace(one, score=one.score / 2) for one in super().standings()]


class ScoresWhatIsAsked(Sound):
    def allows(self, seat, action):
        self.state.scores[seat] += getattr(action, "pot", 0)
        return False


class ShowsOnlookersNothing(Sound):
    def view(self, seat):
        return seat and super().view(seat)


class ShowsMoreThanItsType(Sound):
    def view(self, seat):
        return {"seat": seat, "pots": [], "players": 0, "over": False, "secret": 7}


class ShowsAnObject(Sound):
    def view(self, seat):
        return replace(super().view(seat), pots=[object()])


class ForgetsOnlookers(Sound):
    def view(self, seat):
        return replace(super().view(seat), players=self.state.scores[seat])


class ChangesWhenViewed(Sound):
    def view(self, seat):
        return replace(super().view(seat), players=self.refill())


class ChangesWhenRanked(Sound):
    def standings(self):
        self.state.pots.sort()
        return super().standings()


class LetsBotsSeeTheState(Sound):
    def observe(self, seat):
        return self.state


class ChangesBeforeRefusing(Sound):
    def join(self, name, role):
        self.state.pots[0] = self.refill()
        return super().join(name, role)


class ForgetsRoles(Sound):
    def seats(self):
        return dict.fromkeys(self.state.roles, Role.PLAYER)


class SeatsByName(Sound):
    def join(self, name, role):
        self.state.roles[name], self.state.scores[name] = role, 0
        return name


class NeedsMoreThanFit(Sound):
    @property
    def ready(self):
        return len(self.state.roles) >= 4


class ForgetsTheProperty(Sound):
    def ready(self):
        return False


class NeverEnds(Sound):
    def end(self):
        pass


class Untagged(Struct):
    pot: Literal[0]


class HasUntaggedActions(Sound):
    action_type = Take | Untagged


class BreaksLate(Sound):
    def after_step(self):
        assert not (self.state.settings.broken and self.state.tick == 1500)


class RevealsBadly(Sound):
    def replay_view(self):
        return self.state.secrets


class SoundSecondVersion(Sound):
    version = 2


def bot_that(decide):
    return type("Bot", (Bot,), {"decide": staticmethod(decide)})


def draws(**fields):
    return lambda view: Scene(**fields)


def fails_to_draw_when(test):
    return lambda view: draw(None if test(view) else view)


# Each with what its finding must say.
IN_THIS_PROCESS = {
    "the clock": (plugin(ReadsTheClock), r"outside its state: played again.*state\.pots\[.*clock"),
    "the clock in a view": (plugin(ShowsTheClock), r"played again.*`view\(None\).players`.*clock"),
    "random": (plugin(UsesRandom), "outside its state: played again.*`random`"),
    "seeded random": (plugin(SeedsRandom), "outside its state: played beside other games"),
    "a global": (plugin(CountsInTheModule), "outside its state.*in a module or a class"),
    "a class attribute": (plugin(KeepsADeckInTheClass), "played beside other games.*a class"),
    "an attribute": (plugin(CountsInTheInstance), "saved and restored.*attributes of `self`"),
    "an attribute in a view": (plugin(ShowsAnAttribute), r"restored.*`view\('A'\).players` was 1"),
    "a mistyped field": (plugin(SavesTheWrongType), r"save does not restore.*\$\.pots\[0\]"),
    "a vague field": (plugin(SavesATuple), r"does not restore: `state.notes.last` was \(1, 2\)"),
    "an object in the state": (plugin(SavesAnObject), "`save` raised TypeError"),
    "a save that changes": (plugin(ChangesWhenSaved), r"`save` changed the state: `state\.pots"),
    "a shared view": (plugin(SharesItsListWithViews), r"`view\(.*\)` changed after it was sent"),
    "a shared update": (plugin(SharesItsListWithUpdates), "update from `step` changed after"),
    "out of range": (plugin(TrustsTheRange), r"Take\(pot=.*raised IndexError.*broken.py, line"),
    "no such seat": (plugin(TrustsTheSeat), r"Give\(seat=.*raised KeyError"),
    "out of turn": (plugin(RaisesOutOfTurn), "raised AssertionError: not your turn"),
    "an empty game": (plugin(NeedsAPlayer), r"`step\(\[\]\)` raised ValueError"),
    "a leave that raises": (plugin(RaisesOnLeaving), r"`leave\('.'\)` raised NotImplementedError"),
    "a leaver who stays": (plugin(KeepsALeaver), "still lists it as a player's"),
    "an uncounted tick": (plugin(CountsOnlyMoves), "`state.tick`.*Every step must add 1"),
    "a fraction": (plugin(ScoresAFraction), "score that cannot be stored.*got `float`"),
    "a huge score": (plugin(ScoresWhatIsAsked), "score that cannot be stored.*64 bits"),
    "no view": (plugin(ShowsOnlookersNothing), r"`view\(None\)` does not fit `view_type`"),
    "a larger view": (plugin(ShowsMoreThanItsType), "`view_type`, which has no `secret`"),
    "an object in a view": (plugin(ShowsAnObject), "cannot be encoded as JSON"),
    "no onlookers": (
        plugin(ForgetsOnlookers),
        r"anyone had joined: `view\(None\)` raised KeyError",
    ),
    "a view that changes": (plugin(ChangesWhenViewed), "`view` changed the state: `state.rng"),
    "standings that change": (plugin(ChangesWhenRanked), "`standings` changed the state"),
    "a refusal that changes": (plugin(ChangesBeforeRefusing), "Refused, but changed the state"),
    "no roles": (plugin(ForgetsRoles), "Keep the role"),
    "a seat given twice": (plugin(SeatsByName), "which another player holds"),
    "never ready": (plugin(NeedsMoreThanFit), r"never becomes ready.*3 seats.*the game is full"),
    "ready as a method": (plugin(ForgetsTheProperty), "Mark it with @property"),
    "no end": (plugin(NeverEnds), "`end` must set `state.over`"),
    "untagged actions": (plugin(HasUntaggedActions), "`action_type` is not a type.*tag"),
    "an old version": (plugin(UsesRandom, SoundSecondVersion), "^pots, version 1: .*`random`"),
    "a bot that changes": (
        plugin(LetsBotsSeeTheState, bot=bot_that(lambda state: [Take(state.rng.below(3))])),
        "The bot builtin, or `observe`, changed the state",
    ),
    "a bot's text": (plugin(bot=bot_that(lambda _: ["take"])), "'take', which is not of `action_"),
    "a bot's dict": (
        plugin(bot=bot_that(lambda _: [{"type": "take", "pot": 0}])),
        "not of `action_type`: once stored",
    ),
    "a bot with no list": (plugin(bot=bot_that(lambda _: Take(0))), "must return a list"),
    "another bot": (
        plugin(bots={"builtin": Bot, "builtin:odd": bot_that(lambda _: 1 / 0)}),
        "The bot builtin:odd.*raised ZeroDivisionError",
    ),
    "a control's action": (
        plugin(draw=draws(controls=[Control("g", "Give", Give("A", 6))])),
        "control 'Give'.*not of `action_type`",
    ),
    "drawing a seat": (
        plugin(draw=fails_to_draw_when(lambda view: view.seat)),
        r"`draw`, given `view\('A'\)`, raised",
    ),
    "drawing for an onlooker": (
        plugin(draw=fails_to_draw_when(lambda view: view.players and not view.seat)),
        r"`draw`, given `view\(None\)`, raised",
    ),
    "drawing nobody": (
        plugin(draw=fails_to_draw_when(lambda view: not view.players)),
        "before anyone had joined: `draw`",
    ),
    "drawing the end": (
        plugin(draw=fails_to_draw_when(lambda view: view.over)),
        "after the end: `draw`",
    ),
    "a draw that changes": (plugin(draw=lambda view: draw(view.pots.pop() and view)), "changed it"),
    "no scene": (plugin(draw=lambda view: ["##"]), "not a tickhall.Scene"),
    "a replay's view": (plugin(RevealsBadly), r"`replay_view\(\)` raised AttributeError"),
    "a colour": (plugin(draw=draws(tiles={"#": Tile("pink")})), "'pink'.*Choose from black"),
    "a position": (plugin(draw=draws(sprites=[Sprite(0.5, 0)])), r"bad Scene.*sprites\[0\].x"),
    "a long sign": (plugin(draw=draws(tiles={"##": Tile("red")})), "is one character"),
    "a long sprite": (plugin(draw=draws(sprites=[Sprite(0, 0, "100")])), "2 characters at most"),
    "two lines": (plugin(draw=draws(labels=[Label(0, 0, "a\nb")])), "is one line"),
    "a key": (plugin(draw=draws(controls=[Control("tab", "Take", Take(0))])), "not 'tab'"),
    "a key twice": (plugin(draw=draws(controls=[Control("t", "Take", Take(0))] * 2)), "two contr"),
}
IN_OTHER_PROCESSES = {
    "hash order": (plugin(LoopsOverASet), r"hash order.*PYTHONHASHSEED=\d+.*`state\.scores\."),
    "hash order in a view": (plugin(ShowsASetInOrder), r"hash order.*`view\(None\)\.seat` was"),
    "a slow clock": (plugin(WatchesForAnHour), "depends on the clock"),
    "the time of day": (plugin(ReadsTheTimeOfDay), "differs between processes.*or clock"),
    "rare chance": (plugin(RarelyUsesRandom), "use the module `random`"),
}
