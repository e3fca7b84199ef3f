import pytest

from tests.support.competing import command, get
from tests.support.servers import TOKEN
from tickhall.cli.entrant_list import read_entrant_list
from tickhall.cli.tournament_file import read_tournament
from tickhall.system.errors import CommandError

A, B = "http://127.0.0.1:1/a?x=1", "builtin:easy"


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (path := tmp_path / name).write_bytes(text.encode(encoding))
        return path

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        f"name,url\nZoë,{A}\nBob,{B}",
        f"Zoë,{A}\r\nBob,{B}\r\n",
        f"sep=;\r\nURL;Name\r\n{A};Zoë\r\n;\r\n{B};Bob\r\n;\r\n",
        f'Spring cup, 2nd try\t\n\t\n\t"Bot name "\tBot URL\n\t Zoë \t{A}\n\tBob\t"{B}"\n',
        f'Time,Your name,Name of your bot,Repo URL,Bot URL\n1,"X, Y",Zoë,{B},{A}\n2,Z,Bob,{A},{B}',
        f"Nom;Adresse\nZoë;{A}\nBob;{B}\n",
        f'Team name,Endpoint,Notes\nZoë,{A}\nTeam name,Endpoint,Notes\nBob,{B},"late;\nasks"\n',
    ],
    ids=range(7),
)
def test_a_list_means_the_same_however_it_was_saved(write, text, encoding):
    listed = read_entrant_list(write("list.csv", text, encoding))
    assert [(one.name, one.url) for one in listed] == [("Zoë", A), ("Bob", B)]


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        *(("Иван Мария Пётр", one) for one in ("cp1251", "koi8-r", "cp866", "utf-16-le")),
        ("Олексій Їжак Євген", "cp1251"),
        ("Łukasz Małgorzata Świątek", "cp1250"),
        ("Jiří Šárka Tomáš", "cp1250"),
        ("Müller Jürgen Straße", "cp1252"),
        ("François André Chloé", "cp1252"),
        ("Søren Åsa Håkon", "cp1252"),
        ("~{ab~} +AAA- Bob", "ascii"),
    ],
)
def test_names_are_read_in_their_own_alphabet_and_a_guess_is_told(write, names, encoding, capsys):
    text = "".join(f"{name};{A}\r\n" for name in names.split())
    listed = read_entrant_list(write("list.csv", text, encoding))
    assert [one.name for one in listed] == names.split()
    assert ("a guess" in capsys.readouterr().err) == (encoding not in ("ascii", "utf-16-le"))


def test_the_end_of_file_mark_of_dos_is_no_name(write):
    listed = read_entrant_list(write("list.csv", "Ada\r\nBob\r\n\x1a"))
    assert [one.name for one in listed] == ["Ada", "Bob"]


def test_the_encoding_of_a_tournament_file_is_not_guessed(write):
    with pytest.raises(CommandError, match="line 2 is not UTF-8; save the file as UTF-8"):
        read_tournament(write("cup.toml", 'seed = 1\nname = "Кубок"', "cp1251"))


@pytest.mark.parametrize(
    "text",
    ["name\nNo name\nBob", "No name\nBob", "name,url\nNo name,\nBob", "Bot;Age\nNo name;3\nBob;4"],
)
def test_a_name_alone_is_a_bot_that_has_signed_up(write, text):
    listed = read_entrant_list(write("list.csv", text))
    assert [(one.name, one.url) for one in listed] == [("No name", None), ("Bob", None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,url\n", "lists no entrants"),
        (f"name,url\n\n,{A}", "line 3 has no name"),
        (f"name,url\na,{A}\n{A},b", "line 3 has a URL where the name should be"),
        (f"name,url\na,,{A}", "line 2 has a URL, but not in the column"),
        (f"a,{A},{B}", "several columns may hold the bots' URLs"),
        (f"first name,last name,url\na,b,{A}", "which column has the bots' names"),
        ("PK\x03\x04", "save the sheet as CSV"),
    ],
)
def test_an_unclear_list_is_refused_with_the_cause(write, text, message):
    with pytest.raises(CommandError, match=message):
        read_entrant_list(write("list.csv", text))


@pytest.mark.parametrize(
    "entrants",
    [
        'entrants = "list.csv"',
        f'[entrants]\nAda = "{A}"\nBob = ""',
        f'[[entrants]]\nname = "Ada"\nurl = "{A}"\n[[entrants]]\nname = "Bob"',
    ],
)
def test_the_ways_to_list_entrants_agree_and_paths_are_beside_the_file(write, entrants):
    write("list.csv", f"Ada,{A}\nBob,")
    write("map.txt", "A  B\r\n")
    text = f'format = "Round robin"\n{entrants}\n[settings]\nmap = "map.txt"\ntick-ms = 50'
    order = read_tournament(write("spring.toml", text)).order
    assert order["entrants"] == [{"name": "Ada", "url": A}, {"name": "Bob", "url": None}]
    assert (order["name"], order["format"]) == ("spring", "round_robin")
    assert order["settings"] == {"map": "A  B\n", "tick_ms": 50}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ("name = ", "not valid TOML"),
        ("name = \u201cCup\u201d", "that is a left double quotation mark"),
        ("seed = " + "9" * 5000, "not valid TOML"),
        ('entrants = "~nobody-at-all/list.csv"', "there is no home folder"),
        ("rotation = 2", "did you mean rotations"),
        ("ticks = 5", r"ticks: put it under \[settings\]"),
        ("[settings]\nseed = 5", r"seed: put it above \[settings\]"),
        ("[settings]\nticks = 2026-01-01", "settings.ticks: expected a whole .* a date"),
        ('entrants = "absent.csv"', "absent.csv: No such file"),
        ("entrants = []", "lists no entrants"),
        ("[entrants]", "lists no entrants"),
    ],
)
def test_a_wrong_tournament_file_is_explained(write, text, message):
    with pytest.raises(CommandError, match=message):
        read_tournament(write("cup.toml", text))


def test_the_command_starts_lists_shows_and_cancels(server, write):
    def tournament(*arguments):
        return command("tournament", *arguments, "--url", server.url, "--token", TOKEN)

    file = write("cup.toml", 'name = "[red]Cup"\nentrants = "list.csv"\n[settings]\npace = "clock"')
    write("list.csv", "name,url\na,builtin\n\nb,bot.example")
    assert "list.csv: line 4: url: must start with http://" in str(tournament(file).exception)
    write("list.csv", "name,url\n[bold]a,builtin\nb,builtin")
    started = tournament(file, "--no-wait").stdout
    assert "[bold]a" in started and "running: 0 of 2 matches" in started
    (listed,) = get(server, "/tournaments")["tournaments"]
    assert tournament().stdout.split()[4:] == [listed["id"], "running", "0/2", "[red]Cup"]
    assert tournament(listed["id"], "--cancel").exit_code == 0
    assert tournament(listed["id"]).exit_code == 1
