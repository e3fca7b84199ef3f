import pytest
from typer.testing import CliRunner

from tickhall.games.nuggets.map_command import app
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.terrain import shipped_maps
from worlds.nuggets.world import Nuggets

CELLAR, HALLS = shipped_maps()["cellar"], shipped_maps()["halls"]


def run(*arguments):
    return CliRunner().invoke(app, list(arguments))


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "m.txt"


def test_generate_prints_the_map_that_a_game_with_that_seed_has():
    game = Nuggets.create(NuggetsSettings(map="random", obstacle_rooms_percent=50), 4)
    assert run("generate", "--seed", "4", "--obstacle-rooms-percent", "50").stdout == game.state.map


def test_generate_tells_the_seed_that_it_chose():
    first = run("generate")
    assert run("generate", "--seed", first.stderr.split()[1]).stdout == first.stdout


def test_generate_names_a_size_that_is_out_of_range():
    assert "map_rows: expected a whole number from 14" in str(
        run("generate", "--rows", "3").exception
    )


@pytest.mark.parametrize(
    "data",
    [
        CELLAR.encode("utf-8-sig"),
        CELLAR.encode("utf-16"),
        CELLAR.replace("\n", "\r\n").encode(),
        "\n".join(row.rstrip() for row in CELLAR.splitlines()).encode(),
    ],
    ids=["BOM", "UTF-16", "CRLF", "stripped"],
)
def test_a_map_is_the_same_however_it_was_saved(file, data):
    file.write_bytes(data)
    result = run("check", "m.txt")
    assert result.stdout == "m.txt: 14 rows, 48 columns, 255 room spots; 0 errors, 0 warnings\n"
    assert result.exit_code == 0


def test_check_lists_errors_before_warnings_and_goes_on_to_the_next_file(file):
    file.write_text("." * 60 + "\n\t")
    result = run("check", "m.txt", "absent.txt", "halls")
    assert result.stdout.splitlines() == [
        "m.txt:2:1: error: a tab has no fixed width; use spaces",
        "m.txt:1:1: warning: this floor has no wall beside it (60 such here)",
        "m.txt: 1 error, 1 warning",
        "absent.txt: error: cannot read the map absent.txt: No such file or directory",
        "halls: 21 rows, 79 columns, 493 room spots; 0 errors, 0 warnings",
    ]
    assert result.exit_code == 1


def test_strictness_and_a_games_settings_can_fail_a_playable_map(file):
    file.write_text("." * 60)
    extras = [(), ("--strict",), ("--set", "gold_pieces=900"), ("--set", "teleport_spots=1")]
    assert [run("check", "m.txt", *extra).exit_code for extra in extras] == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("text", "extra", "cause", "size", "window"),
    [
        (HALLS.replace("\n", "  \n") + "\n" * 3, [], "trailing blanks and empty rows", 24, 25),
        (HALLS.replace("\n", "  \n"), ["--set", "status_line=true"], "trailing blanks", 21, 23),
    ],
    ids=["both", "status line"],
)
def test_blanks_that_enlarge_a_map_are_noted(file, text, extra, cause, size, window):
    file.write_text(text)
    result = run("check", "m.txt", "--strict", *extra)
    assert result.stdout.splitlines()[0] == (
        f"m.txt: note: {cause} enlarge the map from 21×79 to {size}×81, "
        f"so a client that does not scroll needs a window of {window} rows and 82 columns"
    )
    assert result.exit_code == 0
