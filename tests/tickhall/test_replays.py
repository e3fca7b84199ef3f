import json
import zlib

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.storage import formats
from actors.storage.replay import BadReplay, Playback, read_replay, write_replay
from tests.samples import SAMPLES
from tests.support.clients import HttpBot, SocketBot
from tests.support.servers import run_tickhall
from tests.support.terminal import Terminal
from tests.support.three_games import ThreeGames, verify
from tests.support.waiting import eventually
from tickhall.cli.replay_export import export_lines
from tickhall.config.plugins import find_plugin
from tickhall.terminal.replay import _Viewer
from worlds.arena.world import Arena

ARENA = SAMPLES / "1/arena.replay"


@pytest.mark.long
def test_a_recorded_match_verifies_and_exports_what_each_bot_said(tmp_path):
    answers = iter(["R", "nonsense " * 20, "3", "L"])
    with HttpBot(lambda _: next(answers)) as bot:
        options = ("--ticks=4", "--pace=fast", "--tick-ms=5000", "--record=m.replay")
        assert run_tickhall("match", bot.url, "builtin", *options, cwd=tmp_path).returncode == 0
    verified = run_tickhall("replay", "--verify", "m.replay", cwd=tmp_path).stdout
    assert ("4 ticks" in verified, "127.0.0.1" in verified) == (True, False)
    exported = run_tickhall("replay", "m.replay", "--export", "-", cwd=tmp_path).stdout
    lines = [json.loads(line) for line in exported.splitlines()]
    assert [line["tick"] for line in lines] == [0, 1, 2, 3, 4]
    assert [line["board"]["map"] for line in lines[:4]] == [r["body"]["map"] for r in bot.requests]
    replies = [(one["outcome"], one["body"]) for line in lines for one in line["replies"]]
    assert replies == [("ok", "R"), ("invalid", ("nonsense " * 8)[:64]), ("ok", "3"), ("ok", "L")]
    assert lines[1]["actions"][0] == {"player": "A", "action": "R"}
    assert 0 <= lines[1]["replies"][0]["ms"] < 5000


@pytest.mark.long
def test_no_replay_holds_an_address_a_url_or_a_key(server, tmp_path):
    def echo_the_url(connection):
        page = f"Cannot POST {echo.url}hush-path?k=hush-key".encode()
        connection.sendall(b"HTTP/1.1 404 No\r\nContent-Length: %d\r\n\r\n%b" % (len(page), page))

    with ThreeGames(server) as games, SocketBot(echo_the_url) as echo:
        entrant = {"name": "echo", "url": f"{echo.url}hush-path?k=hush-key"}
        server.api("POST", f"/{games.ids['arena']}/bots", entrant)
        eventually(lambda: games.act() or len(echo.requests) > 1)
        for kind, game_id in games.ids.items():
            server.api("DELETE", f"/{game_id}")
            verify(server, game_id)
            run_tickhall("games", "replay", game_id, tmp_path / kind, "--url", server.url)
    bodies = [
        zlib.decompress((tmp_path / one).read_bytes().partition(b"\n")[2]) for one in games.ids
    ]
    assert b"Cannot POST http://[url]" in bodies[0]
    for secret in (b"127.0.0.1", b"hush", b"key "):
        assert secret not in b"".join(bodies)


def test_the_last_ticks_scores_are_the_result_though_a_player_was_removed_after_it(server):
    game = server.create("arena", bots=["builtin"] * 2, tick_ms=20, ticks=100_000)
    eventually(lambda: server.show(game)["tick"])
    server.api("POST", f"/{game['id']}/pause")
    server.api("DELETE", f"/{game['id']}/players/B")
    result = server.api("DELETE", f"/{game['id']}").json
    replay = read_replay(server.api("GET", f"/{game['id']}/replay").data)
    lines = list(map(json.loads, export_lines(replay, Arena, find_plugin("arena").artwork)))
    assert [len(line["scores"]) for line in lines[-2:]] == [2, 1]
    assert (len(lines) - 1, lines[-1]["scores"]) == (result["tick"], result["players"])
    viewer = _Viewer(replay, Arena, find_plugin("arena").artwork, 1)
    viewer.advance(result["tick"])
    assert [name in "".join(viewer.page().rows) for name in ("bot 0", "bot 1")] == [True, False]


def test_a_replay_plays_in_the_terminal():
    with Terminal("replay", ARENA) as terminal:
        terminal.shows("# # # # # # # # #")
        terminal.press("Space")
        tick = int(terminal.shows("paused").split()[1])
        terminal.press(".")
        terminal.shows(f"tick {tick + 1} of")
        terminal.press("Space", *"++++++")
        terminal.shows("ended")
        terminal.press("q")
        terminal.ended(0)


def rewritten(change):
    """Altered by someone who also mends the checksum."""
    replay = read_replay(ARENA.read_bytes())
    change(replay)
    return write_replay(replay.result, list(map(formats.encode, replay.chunks)))


def change_a_move(replay):
    entries = list(formats.read_parts(Arena, replay.chunks[-1].parts))
    for entry in entries:
        if isinstance(entry, formats.Step):
            entry.actions = [(seat, "9") for seat, _ in entry.actions]
    replay.chunks[-1].parts = [msgspec.Raw(formats.encode(entries))]


def change_the_winner(replay):
    replay.result.players[0] = msgspec.structs.replace(replay.result.players[0], score=99)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:-9], "truncated: 9 bytes are missing"),
        (lambda data: data[:20], "cut short"),
        (lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "altered"),
        (lambda data: data.replace(b"replay 1", b"replay 2"), "newer release"),
        (lambda _: b"", "not a replay"),
        (lambda _: rewritten(change_a_move), "does not verify: the state at tick"),
        (lambda _: rewritten(change_the_winner), "does not verify: the result"),
    ],
)
@pytest.mark.long
def test_a_spoilt_replay_is_one_clear_line(tmp_path, spoil, cause):
    (tmp_path / "r").write_bytes(spoil(ARENA.read_bytes()))
    done = run_tickhall("replay", "--verify", tmp_path / "r")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert cause in done.stderr


@given(st.integers(0, 10**6), st.integers(1, 255))
def test_any_changed_byte_is_harmless_or_refused(at, flip):
    original = read_replay(ARENA.read_bytes())
    chunk = bytearray(formats.encode(original.chunks[0]))
    chunk[at % len(chunk)] ^= flip
    data = write_replay(original.result, [bytes(chunk), *map(formats.encode, original.chunks[1:])])
    try:
        playback = Playback(read_replay(data), Arena)
        list(playback.ticks())
    except BadReplay:
        return
    assert playback.world.standings() == original.result.players
