"""What a tournament says of itself after a cancel, a withdrawal, a rename or a tie."""

import csv
import io
import threading
from contextlib import contextmanager

import pytest
from msgspec.structs import replace
from rich.console import Console

from actors.competition.records import Bot, Entry, MatchState, TournamentState
from tests.actors.competition.seeded import documents_of
from tests.actors.competition.test_formats import cup, numbered, play_out
from tests.samples.test_competition import write_documents
from tests.support.clients import HttpBot
from tests.support.competing import (
    CLASSROOM,
    SHORT,
    call,
    command,
    finished,
    get,
    open_tournament,
    refusal,
    sign_up,
)
from tests.support.waiting import eventually
from tickhall.cli.tournament import _follow
from tickhall.client.api import ApiClient

KNOCKOUT = {"format": "groups_knockout", "group_size": 2}


def stored(number, bots=4, played=None, score=lambda bot: -int(bot), **format):
    """The records of a tournament that bot 0 wins, or that is cancelled after so many matches."""
    tournament = replace(cup(numbered(bots), **format), id=f"{number:016x}", settings=SHORT)
    matches, progress = play_out(tournament, score)
    if played is None:
        winner = progress.standings()[0][0].bot
        return [replace(tournament, state=TournamentState.FINISHED, winner=winner), *matches]
    return [replace(tournament, state=TournamentState.CANCELLED), *matches[:played]]


@pytest.fixture
def serve(start_server, tmp_path):
    def start(records):
        write_documents(tmp_path, documents_of(records))
        return start_server(data_dir=tmp_path, competition=CLASSROOM)

    return start


def printed(server, path):
    flags = f"--url={server.url}", f"--token={server.token}", "--no-wait"
    return " ".join(command("tournament", path.rpartition("/")[2], *flags).stdout.split())


def exported(server, path):
    text = call(server, "GET", f"{path}/standings?format=csv").text
    return list(csv.DictReader(io.StringIO(text)))


def test_a_cancelled_tournament_shows_only_what_was_settled(serve):
    # Four matches in the groups, four in the semi-finals with their legs interleaved, and two.
    reached = {
        **dict.fromkeys(range(4), ["groups"] * 4),
        **dict.fromkeys(range(4, 7), ["semi-final"] * 4),
        7: ["final", *["semi-final"] * 3],
        **{key: ["final", "final", "semi-final", "semi-final"] for key in (8, 9)},
    }
    server = serve([one for n in reached for one in stored(n, played=n, **KNOCKOUT)])
    for played, expected in reached.items():
        shown = get(server, path := f"/tournaments/{played:016x}")
        assert [row["reached"] for row in shown["standings"]] == expected, played
        assert [row["reached"] for row in exported(server, path)] == expected
        assert (shown["winner"], shown["bracket"][-1]["ties"][0]["winner"]) == (None, None)
    assert "0 against 1: not finished" in printed(server, path)
    assert " beat " not in printed(server, f"/tournaments/{6:016x}")


def test_a_tie_break_says_what_decided_it(serve):
    server = serve([*stored(1, 2, score=lambda _: 0), *stored(2, score=lambda _: 0, **KNOCKOUT)])
    first, second = get(server, path := f"/tournaments/{1:016x}")["standings"]
    reason = f"ahead of {second['name']} on a drawn lot"
    assert (first["tie_break"], second["tie_break"]) == (reason, None)
    rows = exported(server, path)
    assert list(rows[0])[-4:] == ["games", "replays", "withdrawn", "tie_break"]
    assert rows[0]["tie_break"] == reason and reason in printed(server, path)
    shown = get(server, f"/tournaments/{2:016x}")
    assert shown["bracket"][-1]["ties"][0]["tie_break"] == "seeding, 1 to 2"
    assert "on a drawn lot" in shown["groups"][0]["standings"][0]["tie_break"]
    assert "on a drawn lot in the groups" in shown["standings"][2]["tie_break"]


@contextmanager
def held_bot():
    """It holds its matches up until the event is set."""
    go = threading.Event()
    with HttpBot(lambda _: go.wait(30) and "") as bot:
        try:
            yield bot, go
        finally:
            go.set()


def test_a_rename_reaches_a_running_tournament_and_no_ended_one(start_server):
    server = start_server(competition=CLASSROOM)
    with held_bot() as (bot, go):
        path, key = sign_up(server, "Ada", bot.url)
        running = open_tournament(server, {"Ada": None, "Guest": bot.url}, matches_per_bot=1)
        eventually(lambda: bot.requests)
        for page in (running, f"{running}/matches"):
            assert '"Ada"' in call(server, "GET", page).text
        assert refusal(call(server, "PATCH", path, {"name": "guest"}, key=key)) == (409, "name")
        assert call(server, "PATCH", path, {"name": "Grace"}, key=key).status == 200
        for page in (running, f"{running}/matches", f"{running}/standings", f"{path}/matches"):
            text = call(server, "GET", page).text
            assert "Grace" in text and "Ada" not in text, page
        go.set()
        finished(server, running)
    first, second = get(server, f"{running}/matches")["matches"]
    assert (first["state"], first["note"]) == ("finished", "")
    assert {one["name"] for one in server.show(second["game"])["players"]} == {"Grace", "Guest"}
    call(server, "PATCH", path, {"name": "Hedy"}, key=key)
    assert {row["name"] for row in get(server, running)["standings"]} == {"Grace", "Guest"}


@pytest.mark.parametrize("format", [{}, KNOCKOUT], ids=["round robin", "knockout"])
def test_bots_that_withdraw_are_marked_and_leave_the_win_to_the_one_that_stays(
    start_server, format
):
    server = start_server(competition={**CLASSROOM, "matches_at_once": 1})
    with held_bot() as (bot, go):
        keys = [sign_up(server, name, bot.url) for name in "abcd"]
        path = open_tournament(server, seed=1, **format)
        eventually(lambda: bot.requests and get(server, path))
        for leaver, key in keys[:3]:
            assert call(server, "DELETE", leaver, key=key).status == 200
        marks = [row["withdrawn"] for row in get(server, path)["standings"]]
        assert marks == [False, True, True, True]
        go.set()
        shown = finished(server, path)
    matches = get(server, f"{path}/matches")["matches"]
    assert shown["winner"] == "d" and shown["matches_done"] == shown["matches_total"] == len(
        matches
    )
    assert {row["reached"] for row in shown["standings"][1:]} <= {"groups", None}
    assert [row["withdrawn"] for row in exported(server, path)] == ["False", *["True"] * 3]
    assert "a (withdrawn)" in printed(server, path)


def test_the_progress_bar_fills_though_withdrawals_leave_fewer_matches(serve):
    server = serve(records := stored(1, **KNOCKOUT))
    shown = get(server, f"/tournaments/{records[0].id}")
    before = {**shown, "state": "running", "matches_total": 12}
    console = Console(file=io.StringIO(), force_terminal=True)
    _follow(ApiClient(server.url, server.token), before, console)
    assert "10/10" in console.file.getvalue()


def test_a_tournament_from_an_older_release_catches_up_with_its_bots(serve):
    """Bot 0 has won all but the last match, and has withdrawn. Bot 1 has been renamed."""
    tournament, *matches = stored(1, 2, rotations=3)
    tournament = replace(tournament, state=TournamentState.RUNNING, winner=None)
    matches[-1] = replace(matches[-1], state=MatchState.PENDING)
    old, *old_matches = stored(2, 2, rotations=2)
    players = [replace(one, absent=one.bot == "0") for one in old_matches[-1].players]
    old_matches[-1] = replace(old_matches[-1], players=players)
    assert tournament.entries == [Entry("0", "0"), Entry("1", "1")]
    bot = Bot(id="1", name="Grace", url="builtin", stranger=False, key_hash="x")
    server = serve([bot, tournament, *matches, old, *old_matches])
    shown = finished(server, f"/tournaments/{tournament.id}")
    rows = [(row["name"], row["withdrawn"], row["won"]) for row in shown["standings"]]
    assert (shown["winner"], rows) == ("Grace", [("Grace", False, 1), ("0", True, 5)])
    ended = get(server, f"/tournaments/{old.id}")  # Its result has been announced, and stands.
    assert (ended["winner"], ended["standings"][0]["withdrawn"]) == ("0", True)
