"""What a port sends to one address, and what a bad network does to a game."""

import random
import time
from contextlib import ExitStack

import pytest

from tests.protocols.limits.support import STRICT, refusals
from tests.support.clients import Miner, key_towards_gold
from tests.support.waiting import eventually

HALL = ("." * 40 + "\n") * 12
TO_THE_CORNER = "j" * 11 + "h" * 39 + "k" * 11  # Which only the last key reaches.
CAPS = ("udp_client_bytes_per_second", "udp_address_bytes_per_second")


def seat(stack, game, count):
    miners = [stack.enter_context(Miner(game)) for _ in range(count)]
    for miner in miners:
        miner.join()
    return miners


def purses(summary):
    return [int(line.split()[1]) for line in summary.splitlines()[1:]]


def until_in_the_corner(miner, sign):
    heard = []
    while not miner.rows[0].startswith(sign):
        heard.append(miner.receive())
    return heard


def test_one_spectate_shows_every_move_of_a_whole_game_of_26(start_server):
    server = start_server(limits=STRICT)
    game = server.create("nuggets", map="halls", seed=1, gold_pieces=60)
    with ExitStack() as stack:
        spectator = stack.enter_context(Miner(game))
        spectator.join("SPECTATE")
        miners = seat(stack, game, 26)
        message = [spectator.until("DISPLAY") for _ in miners][-1]
        for turn in range(100_000):
            if message.startswith("GAMEOVER") or "*" not in message:
                break
            letter = chr(65 + turn % 26)
            if key := key_towards_gold(spectator.rows, before := spectator.where(letter)):
                miners[turn % 26].send(f"KEY {key}")
                message = spectator.until("DISPLAY")
                assert spectator.where(letter) != before
                time.sleep(1 / (26 * 15))
        summary = spectator.until("GAMEOVER")
    assert (len(purses(summary)), sum(purses(summary))) == (26, 60)
    assert [refusals(server, cap) for cap in CAPS] == [0, 0]


@pytest.mark.parametrize("cap", CAPS)
def test_past_the_cap_displays_are_skipped_but_not_the_latest_gold_or_the_ending(start_server, cap):
    server = start_server(limits={"exempt_addresses": ["127.0.0.1"], cap: 4000})
    game = server.create("nuggets", map=HALL, seed=1, gold_pieces=500)
    port = int(game["endpoints"]["udp"].rpartition(":")[2])
    began = time.monotonic()
    with Miner(port, source="127.0.0.2") as victim, Miner(game) as player:
        received = victim.join("SPECTATE")
        player.join()
        for key in TO_THE_CORNER:
            player.send(f"KEY {key}")
            victim.send("KEY x")
        told = until_in_the_corner(player, "@")
        received += until_in_the_corner(victim, "A")
        assert sum(map(len, received)) <= 4000 * (time.monotonic() - began + 1) + 2000
        golds = [
            [one.split()[3] for one in heard if one[:4] == "GOLD"] for heard in (told, received)
        ]
        assert golds[0] == golds[1][1:] != []
        assert refusals(server, cap) > 0
        for key in "LjHj" * 4:
            player.send(f"KEY {key}")
        player.send("KEY Q")
        assert len(purses(victim.until("GAMEOVER"))) == 1


def test_a_burst_past_the_cap_is_thinned_and_not_sent_on_credit(start_server):
    server = start_server(limits={"udp_client_bytes_per_second": 1024})
    began = time.monotonic()
    with Miner(server.create("nuggets", map=HALL, seed=1, gold_pieces=500)) as player:
        player.join()
        # From the server's own thread, so that they all wait before it reads one.
        server.call(lambda: [player.send(f"KEY {key}") for key in TO_THE_CORNER])
        size = 0
        while not player.rows[0].startswith("@"):
            size += len(player.receive())
            assert size <= 1024 * (time.monotonic() - began + 1) + 1000


def test_forged_greetings_from_many_ports_share_the_cap_of_their_address(start_server):
    server = start_server(limits={**STRICT, "udp_address_bytes_per_second": 20_000})
    began = time.monotonic()
    with ExitStack() as stack:
        ports = [stack.enter_context(Miner(server.udp_port)) for _ in range(10)]
        for miner in ports * 30:
            miner.send("PLAY victim")
            time.sleep(0.001)
        for miner in ports:
            miner.until("DISPLAY")
        size = sum(len(message) for miner in ports for message in miner.drain(0.05))
    assert size <= 20_000 * (time.monotonic() - began + 1)


def test_strangers_get_few_and_short_answers_and_noise_keeps_nobody_out(start_server):
    server = start_server(limits={"udp_strangers_per_second": 5})
    with Miner(server.udp_port) as noisy, Miner(server.udp_port) as player:
        for _ in range(100):
            noisy.send("?")
        assert player.join()[0] == "OK A"
        answers = noisy.drain()
    assert 5 <= len(answers) <= 20
    assert max(map(len, answers)) < 80
    assert refusals(server, "udp_strangers_per_second") == 100 - len(answers)


@pytest.mark.parametrize("rules", ["original", "cs50"])
def test_lost_duplicated_and_reordered_datagrams_leave_a_game_sound(start_server, rules):
    server, chance = start_server(rate_limits=False), random.Random(1)
    room = ("." * 8 + "\n") * 6
    game = server.create("nuggets", map=room, seed=1, gold_pieces=60, rules=rules)
    with ExitStack() as stack:
        (steady,) = seat(stack, game, 1)
        miners = [stack.enter_context(Miner(game)) for _ in range(4)]
        words = ["PLAY a", "SPECTATE", "KEY Q", *(f"KEY {key}" for key in "hjklyubnHJKL")]
        heard = []
        while not any(message.startswith("GAMEOVER") for message in heard):
            batch = [(chance.choice(miners), chance.choice(words)) for _ in range(20)]
            batch = [one for one in batch for _ in range(chance.choice([0, 1, 1, 2, 3]))]
            chance.shuffle(batch)
            for miner, message in batch:
                miner.send_or_lose(message)
            heard += steady.drain(0.01)
    (summary,) = [message for message in heard if message.startswith("GAMEOVER")]
    assert sum(purses(summary)) == 60
    left = [int(message.split()[3]) for message in heard if message.startswith("GOLD")]
    assert left == sorted(left, reverse=True)
    assert sum(one["score"] for one in server.wait_for(game, "finished")["players"]) == 60
    eventually(lambda: server.metric("tickhall_connections", wire="nuggets") == 0)
    assert server.metric("tickhall_errors_total") == 0
