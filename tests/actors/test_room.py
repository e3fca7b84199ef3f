"""A waiting room holds a game back until its countdown has run."""

from dataclasses import replace

import pytest
import trio

from actors.runtime.channels import Outbox
from actors.runtime.recovery import Recovery
from actors.runtime.reports import await_result, confirm
from actors.storage.formats import GameState, Room
from protocols.wires.seating import ROOM_HOLD_S, Seating, Ticket
from tests.actors.tally import TALLY, Tally, attach, join, open_tally_lobby, scores, verified
from worlds.contract.rules import Rules
from worlds.contract.world import Role


class TallyForThree(Tally):
    @property
    def ready(self):
        return len(self.state.scores) == 3


class AlwaysTen:
    def decide(self, _):
        return [10]


def for_three(lobby, **changes):
    bots = {**TALLY.bots, "builtin:hard": lambda *_: AlwaysTen()}
    changes = {"name": "three", "rules": Rules("three", [TallyForThree]), "bots": bots, **changes}
    lobby.register(replace(TALLY, **changes), [attach])


@pytest.mark.parametrize("cadence", ["clock", "input"])
async def test_nothing_moves_before_the_start_and_no_early_input_counts(
    lobby, autojump_clock, cadence
):
    game = lobby.create("tally", {"cadence": cadence}, room=Room())
    link = join(game, "a")
    game.join("bot", Role.BOT, Outbox(1), "builtin")
    for _ in range(300):
        link.act(1)
    await trio.sleep(600)
    game.begin()
    await trio.sleep(2.9)
    link.act(1)
    game.begin()  # It does not start the countdown again.
    assert (game.summary.state, game.summary.tick) == (GameState.WAITING, 0)
    await trio.sleep(0.2)
    assert (game.summary.state, game.summary.room) == (GameState.RUNNING, None)
    link.act(1000)
    await trio.sleep(1)
    assert scores(game)["a"] == 1000
    assert scores(game)["bot"] > 0
    game.end()
    result = await await_result(lobby, game.id)
    assert (await verified(lobby, game)).played == result.tick
    assert result.room == Room(expected=1)


async def test_it_counts_down_by_itself_once_all_who_are_expected_have_come(lobby, autojump_clock):
    join(game := lobby.create("tally", room=Room(expected=2)), "a")
    await trio.sleep(100)
    assert game.summary.room.starts_at is None
    join(game, "b")
    assert (await game.settled()).room.starts_at == pytest.approx(103, abs=0.05)


async def test_bots_of_the_chosen_strength_take_the_seats_that_the_rules_need(
    lobby, autojump_clock
):
    for_three(lobby)
    join(game := lobby.create("three", room=Room(wait_s=20, starts_anyway=True)), "a")
    game.choose_bots("builtin:hard")
    await trio.sleep(22)
    assert scores(game) == {"a": 0}
    await trio.sleep(2)
    points = 10 * game.summary.tick
    assert points
    assert scores(game) == {"a": 0, "bot 1": points, "bot 2": points}


async def test_with_no_bots_it_starts_only_with_enough_people(lobby, autojump_clock):
    for_three(lobby, bots={})
    game = lobby.create("three", room=Room())
    links = [join(game, name) for name in "ab"]
    game.begin()
    assert not (await game.settled()).room.can_start
    join(game, "c")
    game.begin()
    assert (await game.settled()).room.starts_at
    links[0].leave()
    await trio.sleep(10)
    assert (game.summary.room.starts_at, game.summary.tick) == (None, 0)


@pytest.mark.parametrize(("room", "names"), [(Room(), "a"), (Room(starts_anyway=True), "")])
async def test_an_abandoned_room_goes_away(lobby, autojump_clock, room, names):
    game = lobby.create("tally", room=room)
    for name in names:
        join(game, name)
    result = await await_result(lobby, game.id)
    assert (result.tick, trio.current_time()) == (0, pytest.approx(3600, abs=2))


async def test_a_room_and_its_countdown_survive_a_crash(store, autojump_clock):
    async with open_tally_lobby(store) as lobby:
        join(game := lobby.create("tally", room=Room(bots="builtin:hard")), "a")
        await confirm(lobby, game)
    for has_begun in (False, True):
        async with open_tally_lobby(store) as lobby:
            await Recovery(lobby).recover(await store.adopt())
            game = lobby.games[game.id]
            assert game.summary.room.terms.bots == "builtin:hard"
            await trio.sleep(10)
            assert game.summary.started == has_begun
            game.begin()
            await confirm(lobby, game)


@pytest.mark.parametrize("starts", [False, True])
async def test_a_dropped_seat_is_held_for_longer_while_the_room_waits(
    lobby, autojump_clock, starts
):
    game, seating = lobby.create("tally", {"ticks": 10**6}, room=Room()), Seating(lambda _: 30)
    ticket = Ticket.from_query({"seat": "secret"})
    seating.abandon(seating.claim(ticket, lambda: game, outbox := Outbox(1), "a"), outbox)
    await trio.sleep(ROOM_HOLD_S - 40)
    if starts:
        game.begin()
    await trio.sleep(32 if starts else 39)
    assert seating.holds(ticket.key)
    await trio.sleep(4)
    assert not seating.holds(ticket.key)
