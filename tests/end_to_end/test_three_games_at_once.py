"""Clients that share no code with the server play all three games on one `tickhall serve`."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.clients import Bomber, HttpBot, Miner, key_towards_gold


def chase_and_bomb(request):
    if not request["players"] or request["bombs"]:
        return " "
    prey = request["players"][0]
    return "1" if abs(prey["x"] - request["x"]) <= 2 else "RL"[prey["x"] < request["x"]]


def play_arena(server):
    with HttpBot(chase_and_bomb, "HTTP/1.0") as hunter, HttpBot(lambda _: " ") as statue:
        game = server.create(
            "arena", bots=[hunter.url, statue.url], map="#A       B#", ticks=30, tick_ms=200
        )
        return server.wait_for(game, "finished")


def play_dynablaster(server):
    """Sets a bomb where it will hit a barrier, hides, and sees the barrier go."""
    game = server.create("dynablaster", barrier_percent=100)
    with Bomber(server, f"/ws/dynablaster?game={game['id']}") as bomber:
        bomber.start()
        assert {(3, 0), (0, 2)} < set(bomber.find("Barrier"))
        for commands, place in (("BOMB RIGHT", (1, 0)), ("RIGHT", (2, 0)), ("DOWN", (2, 1))):
            bomber.send(*(f"ACT_{command}" for command in commands.split()))
            bomber.until(lambda _, place=place: place in bomber.find("Player"))
        bomber.until(lambda _: (0, 0) in bomber.find("Fire"))
        bomber.until(lambda _: (0, 0) not in bomber.find("Fire"))
        assert not {(3, 0), (0, 2)} & set(bomber.find("Barrier"))
        return bomber.find("Player")[2, 1]


def play_nuggets(server):
    """Two players take turns, steering by the spectator's display. Returns all last words."""
    clients = spectator, *players = [Miner(server.udp_port) for _ in range(3)]
    spectator.join("SPECTATE")
    for player, name in zip(players, ("Ada", "Bo"), strict=True):
        player.join(f"PLAY {name}")
        spectator.until("DISPLAY")
    for turn in range(5000):
        start = spectator.where("AB"[turn % 2])
        if key := key_towards_gold(spectator.rows, start):
            players[turn % 2].send(f"KEY {key}")
            spectator.until("DISPLAY")
            for player in players:
                if "*" in "".join(spectator.rows):
                    player.drain(quiet=0)
        if "*" not in "".join(spectator.rows):
            break
    endings = [client.until("GAMEOVER") for client in clients]
    for client in clients:
        client.socket.close()
    return endings


def test_an_arena_match_a_dynablaster_game_and_a_whole_gold_hunt(launch):
    server = launch()
    with ThreadPoolExecutor() as pool:
        games = [pool.submit(play, server) for play in (play_arena, play_dynablaster, play_nuggets)]
        match, bomber, endings = (game.result() for game in games)
    hunter, statue = match["players"]
    assert (match["tick"], hunter["score"] > 0, statue["score"]) == (30, True, 0)
    assert (bomber["state"], bomber["score"]) == ("LIVE", 2)
    assert len(set(endings)) == 1
    lines = [line.split() for line in endings[0].splitlines()[1:]]
    assert [(letter, name) for letter, _, name in lines] == [("A", "Ada"), ("B", "Bo")]
    assert sum(int(purse) for _, purse, _ in lines) == 250
    assert server.metric("tickhall_errors_total") == 0
