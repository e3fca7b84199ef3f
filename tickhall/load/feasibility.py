"""Refuses a run that cannot be made as it is asked for, before anything is started."""

from collections.abc import Mapping

from protocols.limits.settings import Limits
from tickhall.load.load_test import LoadTest
from tickhall.load.plan import CannotRun, Job

_TICKS_TO_TIME = 2  # The first only shows the beat.


def check_job(job: Job, tests: Mapping[str, LoadTest]) -> None:
    """Raises `CannotRun`."""
    has_api = job.target is None or bool(job.target.url)
    for test in tests.values():
        _check_seats(test, has_api)
        _check_pace(test, job)
        _check_dialect(test, job)
    behaviour, games = job.behaviour, sum(job.levels.values())
    if behaviour.dialect and not any(test.dialects for test in tests.values()):
        raise CannotRun(f"--dialect is of no use: {' and '.join(tests)} can be spoken only one way")
    if not behaviour.network.are_perfect and not any(test.sockets for test in tests.values()):
        raise CannotRun(f"only the server's own bots play {' and '.join(tests)}, on no network")
    if job.target is None and games > (most := Limits().games):
        raise CannotRun(f"the tool's own server holds {most} games, not {games}; give one's URL")
    if job.search_up_to is not None and not has_api:
        raise CannotRun("--find-capacity reads the server's metrics: give its http:// URL")
    if job.search_up_to is not None and job.stages:
        raise CannotRun("--find-capacity sets the load itself, so the scenario can have no stages")
    if job.search_up_to is not None and job.search_up_to < len(job.levels):
        raise CannotRun(f"--max-games leaves no room for {len(job.levels)} kinds of game")


def _check_seats(test: LoadTest, has_api: bool) -> None:
    kind, asked = test.kind, test.behaviour.players or 0
    if asked > test.players:
        raise CannotRun(
            f"a game of {kind} seats {test.players}, not {asked} players; "
            "a scenario can give each game its own number"
        )
    if not has_api and asked > (most := test.most_players_at_an_address):
        raise CannotRun(f"with no API, a game of {kind} seats {most}, not {asked} players")
    if not has_api and test.behaviour.watchers:
        raise CannotRun(f"watchers of {kind} need the server's http:// URL")


def _check_pace(test: LoadTest, job: Job) -> None:
    if test.tick_s is None:
        return
    tick = f"a tick of {test.kind} takes {test.tick_s * 1000:g} ms"
    if job.measured_s < _TICKS_TO_TIME * test.tick_s:
        raise CannotRun(f"{tick}, too long to be timed in {job.measured_s:g} s")
    round_trip_s = job.behaviour.network.shortest_round_trip_s
    if test.hosts_bots and round_trip_s >= test.tick_s:
        raise CannotRun(
            f"{tick}, so after a round trip of {round_trip_s * 1000:g} ms no reply is in time; "
            "raise --tick-ms or lower --delay-ms"
        )


def _check_dialect(test: LoadTest, job: Job) -> None:
    dialect, own = test.behaviour.dialect, job.behaviour.games.get(test.kind)
    if dialect is None or dialect in test.dialects:
        return
    if test.dialects:
        raise CannotRun(
            f"{test.kind} has the dialects {' and '.join(test.dialects)}, not {dialect}"
        )
    if own is not None and own.dialect is not None:
        raise CannotRun(f"{test.kind} has no dialects")
