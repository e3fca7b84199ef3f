import pytest

from actors.competition import bracket
from tests.actors.competition.seeded import documents_of, ended, signed_up, tournament_of
from tests.samples.test_competition import write_documents
from tests.support.competing import call, command, get, open_tournament, refusal
from tests.support.waiting import eventually
from tickhall.cli import tournament as tournament_command

CUP = f"/tournaments/{0:016x}"
LISTS = {
    "/bots?": "bots",
    "/bots/bot1/matches?": "matches",
    "/leaderboards/arena?": "standings",
    "/tournaments?": "tournaments",
    f"{CUP}/matches?": "matches",
    f"{CUP}/matches?bot=bot1&": "matches",
    f"{CUP}/standings?": "standings",
}


@pytest.fixture
def server(start_server, tmp_path):
    cups = [ended(tournament_of(4, number), cancelled=number == 1) for number in range(5)]
    write_documents(tmp_path, documents_of([*signed_up(4), *(one for cup in cups for one in cup)]))
    return start_server(data_dir=tmp_path, competition={"ladder": False}, rate_limits=False)


def test_a_wrong_limit_is_refused_before_an_unknown_bot(server):
    assert refusal(call(server, "GET", "/bots/nobody/matches?limit=0")) == (400, "limit")


def test_the_pages_of_every_list_make_up_the_whole(server):
    for path, key in LISTS.items():
        whole, pages = get(server, path), [get(server, f"{path}limit=3")]
        while cursor := pages[-1]["next"]:
            pages.append(get(server, f"{path}limit=3&cursor={cursor}"))
        assert [one for page in pages for one in page[key]] == whole[key], path
        assert whole["next"] is None and len(pages) == -(-len(whole[key]) // 3) > 1, path
        assert get(server, f"{path}cursor={pages[0]['next']}")[key] == whole[key][3:], path
        for field, wrong in [("limit", 0), ("limit", 1001), ("cursor", "x"), ("cursor", "")]:
            assert refusal(call(server, "GET", f"{path}{field}={wrong}")) == (400, field)


def test_tables_are_computed_once_for_each_change(server, monkeypatch):
    computed, progress = [], bracket.Progress
    monkeypatch.setattr(bracket, "Progress", lambda *args: computed.append(1) or progress(*args))
    paths = [CUP, f"{CUP}/standings", f"{CUP}/standings?format=csv"]
    assert len({call(server, "GET", path).data for path in paths * 3}) == len(computed) == 3
    slow = {"pace": "clock", "tick_ms": 10_000}
    live = open_tournament(
        server, dict.fromkeys("abc", "builtin"), settings=slow, matches_per_bot=1
    )
    (running,) = eventually(lambda: get(server, f"{live}/matches?state=running")["matches"])
    shown, _ = get(server, live), computed.clear()
    assert (get(server, live), computed) == (shown, [])
    assert call(server, "DELETE", live, key=server.token).json["state"] == "cancelled"
    assert (running["state"], get(server, f"{live}/matches")["matches"]) == ("running", [])


def test_a_tournament_can_be_shown_without_its_games(server):
    whole, brief = get(server, CUP), get(server, f"{CUP}?games=false")
    assert all(row["games"] for row in whole["standings"])
    assert brief == {**whole, "standings": [{**row, "games": []} for row in whole["standings"]]}


def test_the_command_lists_every_page(server, monkeypatch):
    monkeypatch.setattr(tournament_command, "_PAGE", 2)
    lines = command(
        "tournament", "--url", f"http://{server.host}:{server.port}"
    ).stdout.splitlines()
    assert [line.split()[-1] for line in lines[1:]] == list("43210")
