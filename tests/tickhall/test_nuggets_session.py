import pytest

from tickhall.games.nuggets.session import Session
from tickhall.system.errors import CommandError
from tickhall.terminal.screen import scroll


def sent_by(session, *times):
    for now in times:
        session.check_time(now)
    sent, session.outgoing = session.outgoing, []
    return sent


def joined(name="Ada"):
    session = Session("there", name, 0)
    session.receive(b"DISPLAY ..\n.@\n", 0)
    return session


def test_joining_is_repeated_until_a_display_comes_even_if_ok_and_grid_never_do():
    session = Session("there", "Ada", 0)
    assert sent_by(session, 0, 0.5, 1) == ["PLAY Ada"] * 2
    session.receive(b"DISPLAY ..\n.@\n", 1)
    assert sent_by(session, 2, 9) == []
    assert (session.page().rows, session.page().focus) == (["..", ".@"], (1, 1))


@pytest.mark.parametrize(("heard", "cause"), [(None, "no answer"), (b"OK A", "IP fragments")])
def test_it_gives_up_with_the_likely_cause(heard, cause):
    session = Session("there", "Ada", 0)
    if heard:
        session.receive(heard, 0)
    with pytest.raises(CommandError, match=cause):
        session.check_time(5)


def test_a_full_game_is_an_error_but_a_later_no_is_a_note():
    with pytest.raises(CommandError, match="full"):
        Session("there", "Ada", 0).receive(b"NO", 0)
    (session := joined()).receive(b"NO unknown key", 0)
    assert "unknown key" in session.page().status


def test_an_unanswered_key_is_pointed_out_and_not_sent_twice():
    (session := joined()).press("left", 1)
    assert sent_by(session, 1, 3) == ["KEY h"]
    assert "No answer" in session.page().status


def test_quitting_is_repeated_but_does_not_wait_for_ever():
    (session := joined()).receive(b"GOLD 4 9 100", 0)
    session.press("Q", 1)
    assert sent_by(session, 1, 1.1, 1.3, 2) == ["KEY Q"] * 2
    assert session.farewell == "You left the game with 9 gold."


def test_a_lost_summary_does_not_leave_it_hanging():
    (session := joined(None)).receive(b"GOLD 0 0 0", 1)
    session.check_time(3)
    assert "lost" in session.farewell


@pytest.mark.parametrize("datagram", [b"", b"GOLD x", b"GOLD 1 2", b"\xff\0", b"WHAT 1"])
def test_nonsense_changes_nothing(datagram):
    (session := joined()).receive(datagram, 0)
    assert session.page() == joined().page()


def test_a_window_always_holds_its_focus_and_never_shows_past_the_map():
    for window in range(1, 30):
        offset = 0
        for focus in [*range(20), *range(19, -1, -1)]:
            offset = scroll(offset, focus, window, 20)
            assert offset <= focus < offset + window <= max(20, window)


@pytest.mark.parametrize(
    "datagram", [b"DISPLAY  .\n.@\n", b"DISPLAY\n .\n.@\n", b"display\n .\n.@\0"]
)
def test_a_display_in_either_dialect(datagram):
    (session := Session("there", "Ada", 0)).receive(datagram, 0)
    assert session.page().rows == [" .", ".@"]


@pytest.mark.parametrize("datagram", [b"GAMEOVER\nA 9 Ada\n", b"QUIT GAME OVER:\nA 9 Ada\n"])
def test_a_summary_in_either_dialect(datagram):
    (session := joined()).receive(datagram, 0)
    assert session.farewell == "Game over.\nA 9 Ada\n"


@pytest.mark.parametrize("datagram", [b"QUIT no room", b"ERROR no room", b"NO no room"])
def test_any_refusal_to_seat_us_is_an_error_with_its_reason(datagram):
    with pytest.raises(CommandError, match="refused: no room"):
        Session("there", "Ada", 0).receive(datagram, 0)


def test_an_error_once_seated_is_a_note_and_a_quit_gives_its_reason():
    (session := Session("there", "Ada", 0)).receive(b"OK A", 0)
    session.receive(b"ERROR already playing", 0)
    session.receive(b"DISPLAY\n@\n", 0)
    assert "already playing" in session.page().status
    session.receive(b"QUIT Thanks for playing!", 0)
    assert session.farewell == "Thanks for playing!"
