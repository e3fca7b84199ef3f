"""Matches of games that say nothing about competitions, and whose rules do as they please."""

from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
import trio

import tickhall
from actors.competition.records import Format
from actors.runtime.kind import Entrant
from tests.actors.competition.hall import directing, open_cup, open_hall, played_out, until
from tests.plugins import hunt
from worlds.contract.settings import BadSetting

PAIR = {"sleeper": "builtin:asleep", "seeker": "builtin"}
SLOW = {"tick_ms": 500, "bot_step_ms": 500}


class Ranked(hunt.Hunt):
    """Its seats are colours, and its standings are by score, with names cut short."""

    def join(self, name, role):
        seat = ["red", "blue", "green"][len(self.state.hunters)]
        self.state.hunters[seat] = hunt.Hunter(name[:1], role, 3)
        return seat

    def standings(self):
        return sorted(super().standings(), key=lambda one: -one.score)


class Alternating(hunt.Hunt):
    """An action that is out of turn or goes nowhere only counts a tick."""

    def can_act(self, seat):
        return seat == "AB"[sum(one.x for one in self.state.hunters.values()) % 2]


class Stubborn(hunt.Seeker):
    def decide(self, view):
        return [hunt.Walk(-1)]


class Faulty(hunt.Hunt):
    def join(self, name, role):
        raise ZeroDivisionError


RANKED = replace(hunt.on_clock, rules=[Ranked])
TURNS = replace(
    hunt.on_input, rules=[Alternating], bots={**hunt.on_input.bots, "builtin:stubborn": Stubborn}
)


@pytest.fixture(autouse=True)
def bots_think_in_the_tick(monkeypatch):
    """The mock clock would run on while a thread thinks."""
    monkeypatch.setattr("actors.runtime.bots._QUICK_TO_BE_TRUSTED", 0)


@asynccontextmanager
async def competing(store, game, **settings):
    async with (
        open_hall(store, others=[game]) as lobby,
        directing(lobby, game=game, **settings) as director,
    ):
        yield lobby, director


def results(matches):
    return [{one.name: (one.score, one.forfeited) for one in match.players} for match in matches]


async def test_scores_go_by_seat_whatever_the_standings_look_like(store, autojump_clock):
    async with competing(store, RANKED) as (_, director):
        cup = await open_cup(director, PAIR, {**SLOW, "goal_points": 2})
        matches = await played_out(director, cup)
    assert results(matches) == [{"sleeper": (0, False), "seeker": (2, False)}] * 2
    assert [(one.seats, one.note) for one in matches] == [(["red", "blue"], "")] * 2


@pytest.mark.parametrize(
    "game", [hunt.on_clock, hunt.on_replies, hunt.on_input], ids=lambda g: g.name
)
async def test_a_game_that_never_ends_counts_as_it_stands_at_the_limit(store, autojump_clock, game):
    async with competing(store, game, time_limit_s=20) as (lobby, director):
        began, cup = trio.current_time(), await open_cup(director, PAIR, SLOW)
        await trio.sleep(5)
        for paused in (True, False):
            for one in lobby.games.values():
                assert not one.access.lets_play("")
                one.pause(paused)
            await trio.sleep(100 * paused)
        matches = await played_out(director, cup)
        assert 119 < trio.current_time() - began < 125
    assert {(one.state, one.note) for one in matches} == {
        ("finished", "stopped at the time limit of 20 s")
    }
    assert all(one["seeker"] > one["sleeper"] == (0, False) for one in results(matches))


@pytest.mark.parametrize("url", ["builtin:asleep", "builtin:stubborn"])
async def test_a_bot_that_holds_up_its_turn_forfeits(store, autojump_clock, url):
    async with competing(store, TURNS) as (_, director):
        cup = await open_cup(director, {"idler": url, "seeker": "builtin"}, SLOW)
        matches = await played_out(director, cup)
        tournament = director.competition.tournaments[cup]
    assert results(matches) == [{"idler": (0, True), "seeker": (0, False)}] * 2
    assert matches[0].note == "stopped after 30 s with no move"
    assert tournament.names[tournament.winner] == "seeker"


async def test_nobody_forfeits_if_all_could_have_moved(store, autojump_clock):
    async with competing(store, hunt.on_input) as (_, director):
        cup = await open_cup(director, dict.fromkeys("ab", "builtin:asleep"), SLOW)
        assert results(await played_out(director, cup)) == [dict.fromkeys("ab", (0, False))] * 2


async def test_a_stop_counts_though_the_server_crashes_before_the_game_ends(store, autojump_clock):
    async with competing(store, TURNS) as (_, director):
        cup = await open_cup(director, PAIR, SLOW, matches_per_bot=1)
        running = director.competition.running
        await until(director, lambda: any(one.stopped for one in running.values()))
        (stopped,) = running.values()
    async with competing(store, TURNS) as (_, director):
        first, _ = await played_out(director, cup)
    assert (first.game, first.state, first.note) == (stopped.game, "finished", stopped.stopped)


@pytest.mark.parametrize(
    ("spoil", "flaw"),
    [
        (lambda game: game.end(), "was ended early"),
        (lambda game: game.remove("A"), "had its bots changed"),
        (lambda game: game.add_bot(Entrant("third", "builtin")), "had its bots changed"),
    ],
)
async def test_a_game_that_an_operator_touches_is_played_again(store, autojump_clock, spoil, flaw):
    async with competing(store, hunt.on_clock, time_limit_s=60) as (lobby, director):
        cup = await open_cup(director, PAIR, {**SLOW, "goal_points": 5}, matches_per_bot=1)
        await trio.sleep(2)
        spoil(game := next(iter(lobby.games.values())))
        first, _ = await played_out(director, cup)
    assert (first.state, first.note) == ("finished", f"played again, since game {game.id} {flaw}")


@pytest.mark.parametrize(
    ("needs", "wanted", "bots", "size"), [(2, 4, 9, 3), (2, 4, 2, 2), (3, 2, 9, 3), (3, 4, 2, None)]
)
async def test_the_ladder_seats_as_many_as_the_game_takes(
    store, autojump_clock, needs, wanted, bots, size
):
    async with competing(store, hunt.on_clock, ladder=True, ladder_players=wanted) as (lobby, one):
        lobby.kinds["hunt"].defaults = hunt.HuntSettings(min_players=needs, **SLOW)
        one.use(one.ladder.settings, one.match_rules)
        lobby.refusal = "not until all have signed up"
        for number in range(bots):
            await one.roster.sign_up(f"bot {number}", "builtin", stranger=False)
        lobby.refusal = None
        await trio.sleep(25)
        assert {len(game.summary.players) for game in lobby.games.values()} == {size} - {None}
        assert one.ladder.is_running == bool(size)


@pytest.mark.parametrize(
    ("needs", "format", "field", "why"),
    [
        (2, {"players_per_match": 4}, "players_per_match", "the hunt is full"),
        (3, {}, "players_per_match", "needs more players"),
        (3, {"players_per_match": 3, "format": "groups_knockout"}, "format", "one against one"),
    ],
)
async def test_a_format_that_the_game_cannot_seat_is_refused(store, needs, format, field, why):
    async with competing(store, hunt.on_clock) as (_, director):
        with pytest.raises(BadSetting, match=f"^{field}: .*{why}"):
            director.match_rules.check_format({"min_players": needs}, Format(**format))


async def test_rules_that_raise_void_the_match_and_hold_nothing_up(store, autojump_clock):
    game = tickhall.GamePlugin(
        name="hunt", rules=[Faulty], cadence=tickhall.OnClock, bots=RANKED.bots
    )
    async with competing(store, game) as (lobby, director):
        matches = await played_out(director, await open_cup(director, PAIR, {}))
        lobby.metrics.errors.clear()
    assert {(one.state, one.note) for one in matches} == {("void", "no game: its rules failed")}
