"""The report, as it is printed."""

from msgspec.structs import replace
from rich.console import Console

from tests.tickhall.offline.playing import report_of
from tickhall.offline.plan import Cause
from tickhall.offline.report import LostMoves
from tickhall.offline.terminal import print_report

FAMILY = "\U0001f468\u200d\U0001f469\u200d\U0001f467"


def named(report, *names):
    bots = [replace(bot, name=name) for bot, name in zip(report.bots, names, strict=True)]
    return replace(report, bots=bots)


def test_a_bot_that_plays_alone_wins_nothing(capsys):
    print_report(report := report_of([(3,)] * 6))
    printed = capsys.readouterr().out
    assert (report.bots[0].wins, "win rate" in printed) == (0, False)
    assert "3.0 (3.0 to 3.0)" in printed and "It played alone" in printed


def test_a_joined_emoji_shows_and_a_control_character_does_not(capsys):
    print_report(named(report_of([(1, 0)] * 2), FAMILY, "\x1b[2J"))
    printed = capsys.readouterr().out
    assert (FAMILY in printed, "\x1b" in printed) == (True, False)


def test_an_answers_hidden_characters_are_spelled_out(capsys):
    fault = LostMoves("a", Cause.INVALID, 1, 7, "A", 0, "it answered L\u200b", "")
    print_report(replace(report_of([(1, 0)] * 2), faults=[fault]))
    assert "it answered L\\u200b" in capsys.readouterr().out


def test_a_narrow_terminal_shows_the_ends_of_names(capsys, monkeypatch):
    monkeypatch.setattr(Console, "is_terminal", True)
    monkeypatch.setenv("COLUMNS", "40")
    print_report(named(report_of([(1, 0)] * 20), "my-long-version-X", "my-long-version-Y"))
    assert {"X", "Y"} <= set(capsys.readouterr().out)
