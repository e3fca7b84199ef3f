import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.nuggets.codec import DIALECTS, BadMessage, Key, Play, Spectate
from worlds.contract.world import Standing
from worlds.nuggets.news import Briefing, Display, Gold, Summary

ORIGINAL, CS50 = DIALECTS["original"], DIALECTS["cs50"]
each_dialect = pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)


@each_dialect
@pytest.mark.parametrize(
    ("datagram", "meaning"),
    [
        (b"PLAY Ada Lovelace", Play("Ada Lovelace")),
        (b"pLaY    Ada\n", Play("Ada")),
        (b"PLAY A\x1b[2J\td\xc3\xa9\nx", Play("A_[2J_d___x")),
        (b"PLAY " + b"x" * 60, Play("x" * 50)),
        (b"spectate\r\n", Spectate()),
        (b"key h\n", Key("h")),
        (b"KEY Q\0", Key("Q")),
    ],
)
def test_requests(dialect, datagram, meaning):
    assert dialect.read_request(datagram) == meaning


def test_only_the_original_has_comments():
    assert ORIGINAL.read_request(b"PLAY Ada #1") == Play("Ada")
    assert ORIGINAL.read_request(b"SPECTATE# me") == Spectate()
    assert ORIGINAL.read_request(b"KEY H #run") == Key("H")
    assert CS50.read_request(b"PLAY Ada #1") == Play("Ada #1")
    with pytest.raises(BadMessage, match="needs a name"):
        ORIGINAL.read_request(b"PLAY  # x")
    with pytest.raises(BadMessage, match="unknown key"):
        CS50.read_request(b"KEY H #run")


@each_dialect
@pytest.mark.parametrize(
    "datagram", [b"", b"PLAY", b"PLAY  ", b" PLAY a", b"PLAYER a", b"KEY", b"KEY hh", b"KEY q"]
)
def test_what_is_not_understood(dialect, datagram):
    with pytest.raises(BadMessage):
        dialect.read_request(datagram)


@each_dialect
@given(st.sampled_from([b"", b"PLAY ", b"KEY "]), st.binary())
def test_any_bytes_are_a_request_or_get_a_short_reason(dialect, start, rest):
    try:
        assert repr(dialect.read_request(start + rest)).isascii()
    except BadMessage as error:
        assert dialect.write_refusal(str(error)).endswith(str(error).encode())


@each_dialect
@given(st.text(max_size=200))
def test_a_refusal_is_short_and_never_bare(dialect, why):
    refusal = dialect.write_refusal(why)
    assert refusal.partition(b" ")[2]
    assert len(refusal) < 80


@pytest.mark.parametrize(
    ("dialect", "display"), [(ORIGINAL, b"DISPLAY  .\n@*\n"), (CS50, b"DISPLAY\n .\n@*\n")]
)
def test_joining(dialect, display):
    rest = 2, 2, Gold(0, 0, 250), Display(b" .\n@*\n")
    assert dialect.write_news(Briefing("B", *rest)) == [
        b"OK B",
        b"GRID 2 2",
        b"GOLD 0 0 250",
        display,
    ]
    assert dialect.write_news(Briefing(None, *rest)) == [b"GRID 2 2", b"GOLD 0 0 250", display]


def test_refusing_and_parting():
    assert ORIGINAL.write_full() == [b"NO"]
    assert CS50.write_full() == [b"NO", b"QUIT the game is full"]
    assert ORIGINAL.write_refusal("unknown key") == b"NO unknown key"
    assert CS50.write_refusal("unknown key") == b"ERROR unknown key"
    assert ORIGINAL.write_quit("you were replaced") == b"QUIT"
    assert CS50.write_quit("you were replaced") == b"QUIT you were replaced"
    assert CS50.write_quit("") == b"QUIT goodbye"


def test_a_summary_has_a_line_for_each_player():
    summary = Summary([Standing("A", "Ada", 250), Standing("B", "Bo B", 0)])
    lines = b"A    250 Ada\nB      0 Bo B\n"
    assert ORIGINAL.write_news(summary) == [b"GAMEOVER\n" + lines]
    assert CS50.write_news(summary) == [b"GAMEOVER\n" + lines, b"QUIT GAME OVER:\n" + lines]


def test_a_summary_lists_packs():
    summary = Summary([Standing("A", "Ada", 2), Standing("B", "Bo", 0)], [["ruby", "urn"], []])
    assert ORIGINAL.write_news(summary) == [b"GAMEOVER\nA      2 Ada (ruby, urn)\nB      0 Bo\n"]


@each_dialect
def test_a_summary_fits_a_datagram(dialect):
    for huge in dialect.write_news(Summary([Standing("A", "x" * 50, 1)] * 2000)):
        assert 65_400 < len(huge) <= 65_507
