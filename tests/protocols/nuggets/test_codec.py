import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.nuggets.codec import (
    BadMessage,
    Key,
    Play,
    Spectate,
    read_request,
    write_news,
    write_refusal,
)
from worlds.nuggets.news import Summary
from worlds.world import Standing


@pytest.mark.parametrize(
    ("datagram", "meaning"),
    [
        (b"PLAY Ada Lovelace", Play("Ada Lovelace")),
        (b"pLaY    Ada\n", Play("Ada")),
        (b"PLAY Ada # the first", Play("Ada")),
        (b"PLAY A\x1b[2J\td\xc3\xa9\nx", Play("A_[2J_d___x")),
        (b"PLAY " + b"x" * 60, Play("x" * 50)),
        (b"spectate\r\n", Spectate()),
        (b"SPECTATE# me", Spectate()),
        (b"key h\n", Key("h")),
        (b"KEY H #run", Key("H")),
        (b"KEY Q\0", Key("Q")),
    ],
)
def test_requests(datagram, meaning):
    assert read_request(datagram) == meaning


@pytest.mark.parametrize(
    "datagram", [b"", b"PLAY", b"PLAY  # x", b" PLAY a", b"PLAYER a", b"KEY", b"KEY hh", b"KEY q"]
)
def test_what_is_not_understood(datagram):
    with pytest.raises(BadMessage):
        read_request(datagram)


@given(st.sampled_from([b"", b"PLAY ", b"KEY "]), st.binary())
def test_any_bytes_are_a_request_or_get_a_short_reason(start, rest):
    try:
        assert repr(read_request(start + rest)).isascii()
    except BadMessage as error:
        assert len(b"NO x") <= len(write_refusal(str(error))) < 80


def test_a_summary_has_a_line_for_each_player_and_fits_a_datagram():
    summary = Summary([Standing("A", "Ada", 250), Standing("B", "Bo B", 0)])
    assert write_news(summary) == [b"GAMEOVER\nA    250 Ada\nB      0 Bo B\n"]
    (huge,) = write_news(Summary([Standing("A", "x" * 50, 1)] * 2000))
    assert 65_400 < len(huge) <= 65_507
