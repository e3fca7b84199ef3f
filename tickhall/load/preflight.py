"""Plays one game on each wire, to name whatever stands between us and the server."""

import random
from collections.abc import Mapping, Sequence

import trio
from msgspec.structs import replace

from tickhall.load.load_test import LoadTest
from tickhall.load.lookup import find_load_test
from tickhall.load.plan import Behaviour, Levels, Target
from tickhall.load.player import NOT_POLLED
from tickhall.load.recorder import Snapshot
from tickhall.load.runner import NOT_INSTALLED, REFUSED, GameRunner, open_runner
from tickhall.system.errors import CommandError

_MESSAGES_ENOUGH = 6
_WITHIN_S = 20
_BRISK = Behaviour(players=1, actions_per_second=10, tick_ms=200)


async def check_wires(target: Target, levels: Levels) -> None:
    """Raises `CommandError`. Violations are left for the run itself to find and show."""
    for url in target.urls:
        try:
            await _check_node(replace(target, url=url, other_urls=()), levels)
        except CommandError as error:
            raise CommandError(f"{url}: {error}" if target.other_urls else str(error)) from None


class FirstAnswers:
    """With no API there is no trial game, since a server may play one game and exit.

    Instead the run ends at once if a kind of game has an error before it has had a message.
    """

    def __init__(self, addresses: Mapping[str, Sequence[str]]) -> None:
        self._unheard = dict(addresses)

    def inspect(self, snapshots: Sequence[Snapshot]) -> None:
        """Raises `CommandError`."""
        for kind, addresses in list(self._unheard.items()):
            errors = (one for snapshot in snapshots for one in snapshot.errors)
            if any(snapshot.counts.get(f"{kind}.messages") for snapshot in snapshots):
                del self._unheard[kind]
            elif cause := next((one for one in errors if one.startswith(f"{kind}:")), None):
                self._unheard.clear()
                raise CommandError(f"{cause}. Check that a server is at {', '.join(addresses)}.")


async def _check_node(target: Target, levels: Levels) -> None:
    tests, passed = [_brisk_test(kind) for kind in levels], set[str]()
    async with open_runner(target, _BRISK, 0) as runner, trio.open_nursery() as nursery:
        for test in tests:
            nursery.start_soon(_play_briefly, runner, test, passed)
    failed = next((test for test in tests if test.kind not in passed), None)
    if failed and not runner.recorder.violations:
        causes = (one for one in runner.recorder.errors if one.startswith(f"{failed.kind}:"))
        cause = next(causes, f"{failed.kind}: the game does not go on")
        raise CommandError(f"{cause}. {_advice(cause, target, failed)}")


def _brisk_test(kind: str) -> LoadTest:
    try:
        return find_load_test(kind, _BRISK)
    except CommandError:  # The game does not allow that tick.
        return find_load_test(kind, replace(_BRISK, tick_ms=None))


async def _play_briefly(runner: GameRunner, test: LoadTest, passed: set[str]) -> None:
    def has_heard_enough() -> bool:
        return runner.recorder.counts[f"{test.kind}.messages"] >= _MESSAGES_ENOUGH

    async def play() -> None:
        if await test.play(runner, random.Random(0)):
            passed.add(test.kind)
        nursery.cancel_scope.cancel()

    with trio.move_on_after(_WITHIN_S):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(play)
            while not has_heard_enough():  # noqa: ASYNC110
                await trio.sleep(0.05)
            nursery.cancel_scope.cancel()
    if has_heard_enough():
        passed.add(test.kind)


def _advice(cause: str, target: Target, test: LoadTest) -> str:
    if NOT_INSTALLED in cause:
        return f"Install its plug-in on the server at {target.url}, and restart that."
    if "a redirect to" in cause:
        return "Give the URL that the server itself has, or have the proxy pass this path on."
    if REFUSED in cause:
        return "Check --token." if "401" in cause else f"Check the server at {target.url}."
    if NOT_POLLED in cause:
        return (
            f"The server cannot call this machine at {target.bot_host}: check --bot-host, "
            "and open the ports from --bot-port in the firewall."
        )
    return test.advice(cause)
