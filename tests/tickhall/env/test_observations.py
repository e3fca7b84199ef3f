"""An observation holds what the seat's wire would send, and nothing else."""

import json
import random

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tickhall
from protocols.arena.codec import RequestBodies, read_action
from protocols.dynablaster.codec import ACTIONS, Framing, read_command
from protocols.nuggets.codec import DIALECTS
from tests.tickhall.env.playing import GAMES, observe, play, world_of

SEEDS = st.integers(0, 2**53)
few = settings(max_examples=12)
NUGGETS = st.sampled_from(
    [
        {},
        {"rules": "cs50", "map": "cellar", "gold_pieces": 20},
        {"sight_range_spots": 2, "status_line": True, "teleport_pairs": 1},
        {"map": "random", "map_rows": 14, "map_columns": 40},
    ]
)


def same(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[k], other[k]) for k in one)


def after_changing(env, change):
    """The observations of a copy of this game, whose saved state has been changed."""
    state = env.__getstate__()
    world = type(world_of(env)).restore(state["_game"]["world"])
    change(world.state)
    saved = msgspec.json.encode({"version": world.version, "state": world.state})
    assert saved != state["_game"]["world"]
    state["_game"]["world"] = saved
    (twin := object.__new__(type(env))).__setstate__(state)
    return observe(twin)


def played(game, seed, steps, **options):
    env = tickhall.parallel_env(GAMES[game], **options)
    list(play(env, seed, steps))
    return env


@few
@given(SEEDS, st.integers(0, 60))
def test_an_arena_hides_its_chance_the_scores_and_whose_a_bomb_is(seed, steps):
    def change(state):
        state.rng.state += 1
        state.players["B"].score += 5
        for bomb in state.bombs.values():
            bomb.owners = ["C"]

    env = played("arena", seed, steps, agents=3)
    assert same(after_changing(env, change), observe(env))


@few
@given(SEEDS, st.integers(0, 60))
def test_dynablaster_hides_every_timer(seed, steps):
    def change(state):
        for bomb in state.bombs.values():
            bomb.dead_at += 3
        for flame in state.flames:
            flame.out_at += 2
        for player in state.players.values():
            player.timer += 7

    env = played("dynablaster", seed, steps, agents=4)
    assert same(after_changing(env, change), observe(env))


@few
@given(SEEDS, st.integers(0, 40), NUGGETS)
def test_nuggets_hides_what_is_out_of_sight(seed, steps, options):
    env = played("nuggets", seed, steps, **options)
    world, chance = world_of(env), random.Random(seed)
    sees, state = world.observe("A").sees, world.state
    taken = {*state.piles, *state.teleports, state.players["B"].cell}
    dark = [cell for cell in world.terrain.room_spots if not sees[cell] and cell not in taken]
    chance.shuffle(dark)

    def change(state):
        state.rng.state += 1
        state.players["B"].purse += 1
        if not sees[state.players["B"].cell]:
            state.players["B"].cell = dark.pop()
        piles = state.piles.items()
        state.piles = {cell if sees[cell] or not dark else dark.pop(): n for cell, n in piles}

    assert np.array_equal(after_changing(env, change)["player_0"], observe(env)["player_0"])


def test_nuggets_shows_gold_in_sight_and_remembers_walls():
    env = tickhall.parallel_env("nuggets", agents=1)
    first = env.reset(seed=1)[0]["player_0"]
    world = world_of(env)
    sees = world.observe("A").sees
    lit = next(
        cell
        for cell in world.terrain.room_spots
        if sees[cell] and first.flat[cell - cell // 80] == ord(".")
    )
    changed = after_changing(env, lambda state: state.piles.update({lit: 1}))["player_0"]
    assert changed[divmod(lit, 80)] == ord("*")
    *_, (last, *_) = play(env, 1, 400)
    walls = [np.isin(one, list(b"-|+")) for one in (first, last["player_0"])]
    assert walls[1][walls[0]].all() and walls[1].sum() > walls[0].sum()


@few
@given(SEEDS, st.integers(0, 12))
def test_a_plug_in_hides_the_pile_and_other_hands(seed, steps):
    def change(state):
        rival = state.players["B"]
        cards = (rival.hand + state.pile)[::-1]
        rival.hand, state.pile = cards[: len(rival.hand)], cards[len(rival.hand) :]

    env = played("outward", seed, steps)
    changed, before = after_changing(env, change), observe(env)
    assert np.array_equal(changed["player_0"], before["player_0"])
    assert not np.array_equal(changed["player_1"], before["player_1"])


@few
@given(SEEDS, st.integers(1, 6), st.sampled_from([None, "   \n # \n   ", "#A  B #\n       \n"]))
def test_an_arena_agrees_with_its_requests(seed, agents, text):
    env, bodies = tickhall.parallel_env("arena", agents=agents, map=text), RequestBodies()
    for observations, *_ in play(env, seed, 40):
        for seen, seat in zip(observations.values(), "ABCDEF", strict=False):
            assert env.observation_space("player_0").contains(seen)
            if (board := world_of(env).view(seat)) is None:
                assert seen[..., 0].any() and not seen[..., 1:].any()
                continue
            request = json.loads(body := bodies.encode(board, seat))
            signs, expected = np.array(request["map"]), np.zeros_like(seen)
            expected[..., 0], expected[..., 1] = signs == "#", signs == "*"
            for bomb in request["bombs"]:
                expected[bomb["y"], bomb["x"], 2] = bomb["countdown"]
            for player in (request, *request["players"]):
                expected[player["y"], player["x"], 3] += 1
            expected[request["y"], request["x"], 4] = 1
            assert np.array_equal(seen, expected)
            for form in body, body.decode(), request:
                assert np.array_equal(env.translator().read(form), seen)


@settings(max_examples=5)
@given(SEEDS, st.integers(1, 3))
def test_dynablaster_agrees_with_its_frames(seed, agents):
    env = tickhall.parallel_env("dynablaster", agents=agents, max_bots=1, fuse_ms=1000)
    observations, _ = env.reset(seed=seed)
    world, framing, chance = world_of(env), Framing(names_seat=agents > 1), random.Random(seed)
    seats, frames, step = dict(env._seats), [], world.step
    translators, latest = {seat: env.translator() for seat in seats.values()}, {}
    world.step = lambda actions: frames.extend(step(actions))
    frames += [(seat, world.view(seat)) for seat in seats.values()]
    for _ in range(70):
        for seat, frame in frames:
            latest[seat] = translators[seat].read(framing.frame(frame, "game", seat))
        frames.clear()
        assert same(observations, {agent: latest[seat] for agent, seat in seats.items()})
        observations, *_ = env.step({agent: chance.randrange(6) for agent in env.agents})


def test_dynablasters_planes_are_in_their_documented_order():
    env = tickhall.parallel_env("dynablaster", barrier_percent=0, starting_bombs=3)
    env.reset(seed=0)
    corners = [env.step({"player_0": 0 if n else 5, "player_1": 0})[0] for n in range(15)]
    assert [corners[tick]["player_0"][0, 0].tolist() for tick in (0, 12, 14)] == [
        [0, 0, 0, 1, 0, 1, 1, 2],
        [0, 0, 0, 0, 1, 1, 1, 3],
        [0, 0, 1, 0, 0, 0, 0, 0],
    ]
    assert corners[0]["player_1"][0, 0].tolist() == [0, 0, 0, 1, 0, 1, 0, 0]
    assert corners[0]["player_1"][1, 1].tolist() == [1, 0, 0, 0, 0, 0, 0, 0]


@few
@given(SEEDS, NUGGETS, st.sampled_from(list(DIALECTS.values())))
def test_nuggets_agrees_with_its_datagrams(seed, options, dialect):
    env = tickhall.parallel_env("nuggets", **options)
    translator = env.translator()
    for observations, *_ in play(env, seed, 20):
        *others, display = dialect.write_news(world_of(env).view("B"))
        assert [translator.read(one) for one in others] == [None] * 3
        assert np.array_equal(translator.read(display), seen := observations["player_1"])
        assert [bytes(row) for row in seen] == display[len("DISPLAY ") :].splitlines()
        assert env.observation_space("player_1").contains(seen)


def test_a_plug_in_agrees_with_both_stock_wires():
    env = tickhall.parallel_env(GAMES["outward"])
    polled, socket = env.translator(), env.translator()
    for observations, *_, infos in play(env, 3, 30):
        view, can_act = world_of(env).view("A"), world_of(env).can_act("A")
        message = msgspec.json.encode({"type": "view", "can_act": can_act, "view": view})
        assert np.array_equal(socket.read(message), observations["player_0"])
        assert np.array_equal(socket.action_mask, infos["player_0"]["action_mask"])
        request = msgspec.to_builtins({"game": "g", "seat": "A", "tick": 1, "view": view})
        assert np.array_equal(polled.read(request), observations["player_0"])
    assert socket.read('{"type": "seat", "seat": "A"}') is None
    assert [polled.write(0), polled.write(1)] == ["null", '{"type":"draw"}']
    assert [socket.write(0), socket.write(1)] == [None, '{"action":{"type":"draw"}}']


@pytest.mark.parametrize(
    ("game", "read"),
    [
        ("arena", lambda text: read_action(text.encode())),
        ("dynablaster", lambda text: ACTIONS[read_command(text)]),
        ("nuggets", lambda text: DIALECTS["cs50"].read_request(text.encode()).key),
    ],
)
def test_a_written_action_is_the_one_that_a_step_plays(game, read):
    env = tickhall.parallel_env(game)
    write, actions = env.translator().write, env._encoder.actions
    assert [read(write(np.int64(n))) for n in range(1, len(actions))] == list(actions[1:])
    assert write(0) == (" " if game == "arena" else None)
    with pytest.raises(ValueError, match="action: expected a whole number from 0 to"):
        write(-1)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("arena", b"{"),
        ("arena", {"x": 9, "y": 0, "map": [[" "]], "players": [], "bombs": []}),
        ("dynablaster", {"objects": [{"point": {"x": 13, "y": 0}, "objects": []}]}),
        ("dynablaster", {"objects": [{"point": {"x": 0, "y": 0}, "objects": []}]}),
        ("nuggets", "DISPLAY ..\n.\n"),
        ("outward", "{}"),
        ("outward", {"view": {"hand": 3}}),
    ],
)
def test_a_message_of_another_shape_is_refused(game, message):
    with pytest.raises(ValueError):
        tickhall.parallel_env(GAMES[game]).translator().read(message)


@pytest.mark.parametrize("game", GAMES)
def test_what_a_step_returns_belongs_to_the_caller(game):
    env, vandal = (tickhall.parallel_env(GAMES[game]) for _ in range(2))
    kept = []
    for result, spoiled in zip(play(env, 5, 60), play(vandal, 5, 60), strict=True):
        assert same(result[0], spoiled[0]) and result[1:4] == spoiled[1:4]
        assert "seen" not in spoiled[4]["player_0"]
        kept.append((result[0], {agent: one.copy() for agent, one in result[0].items()}))
        spoiled[0]["player_0"][...], spoiled[4]["player_0"]["seen"] = 9, True
        for part in spoiled[1:4]:
            part["player_0"] = 7
    assert all(same(*pair) for pair in kept)
