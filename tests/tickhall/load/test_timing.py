import trio

from tickhall import Recorder
from tickhall.games.dynablaster.sent_commands import SentCommands
from tickhall.load.timing import LAG, Beat, Schedule


async def test_a_stall_neither_skips_turns_nor_moves_them(autojump_clock):
    recorder = Recorder()
    schedule = Schedule(0.25, 0.5, recorder)
    turns = [await schedule.turn()]
    autojump_clock.jump(1)
    turns += [await schedule.turn() for _ in range(5)]
    assert turns == [0.125, 0.375, 0.625, 0.875, 1.125, 1.375]
    assert (trio.current_time(), round(recorder.percentile_ms(LAG, 100), -1)) == (1.375, 750)


def readings(*arrivals):
    beat = Beat(0.25)
    found = (beat.arrive(10 + now, ticks) for now, ticks in arrivals)
    return [one and (round(one[0] * 1000), one[1]) for one in found][1:]


def test_the_beat_tells_late_ticks_from_silent_and_skipped_ones():
    assert readings((0, 1), (0.29, 1), (0.5, 1)) == [(40, 0), (0, 0)]
    assert readings((0, 1), (0.76, None), (1.0, 1)) == [(10, 0), (0, 0)]
    assert readings((0, 1), (0.76, 1), (1.0, 1)) == [(510, 2), (0, 0)]


def test_a_late_first_arrival_does_not_spoil_the_beat():
    assert readings((0.1, 1), (0.25, 1), (0.5, 1), (0.76, 1)) == [(0, 0), (0, 0), (10, 0)]


def test_nor_does_one_so_late_that_it_looks_early():
    assert readings((0, 1), (0.48, None), (0.75, None), (1.0, 1))[1:] == [(0, 0), (0, 0)]


def test_histograms_and_counts_add_up_across_processes():
    total, one, other = Recorder(), Recorder(), Recorder()
    for number in range(1, 101):
        (one if number % 2 else other).time("t", number / 1000)
    one.errors["e"] = other.errors["e"] = 2
    for recorder in (one, other, one):
        total.merge(recorder.take())
    assert [round(total.percentile_ms("t", percent)) for percent in (50, 99)] == [50, 99]
    assert (total.errors, total.percentile_ms("nothing", 50)) == ({"e": 4}, None)


class Books:
    def __init__(self):
        self.latencies, self.losses = [], []
        self.sent_commands = SentCommands(self.latencies.append, lambda: self.losses.append(1))
        self.sent_commands.send(1, 0, is_bomb=False)
        self.sent_commands.send(2, 1, is_bomb=False)


def test_turns_that_wait_behind_a_stall_are_timed_from_when_they_were_meant():
    books = Books()
    assert not books.sent_commands.has_room
    books.sent_commands.wait_behind(2)
    books.sent_commands.see(10, 1, True, 0)
    books.sent_commands.see(11, 2, True, 0)
    assert (books.latencies, books.losses) == ([10, 10, 9], [])


def test_a_move_that_never_shows_is_lost_unless_a_bomb_came_in_its_way():
    for bombs, losses in ((0, [1]), (1 << 1, [])):
        books = Books()
        for now in range(10):
            books.sent_commands.see(now, 0, False, bombs)
        assert (books.latencies, books.losses) == ([], losses)
