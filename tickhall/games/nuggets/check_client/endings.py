"""Scenes in which a game ends for the client."""

import re
from string import ascii_uppercase

from tickhall.conformance.check import Check, Rule
from tickhall.games.nuggets.check_client import rules
from tickhall.games.nuggets.check_client.game import NAMES, Game, Subject, open_game

_ODD_NAME = "Mr 100%sure"  # It shows whether the summary is used as a format for printf.
_SHOWN_OF_A_NAME = len(_ODD_NAME)  # A client may cut long names to fit a table.


async def leave(game: Game) -> None:
    before = len(game.server.keys)
    game.client.press("Q")
    if not await game.client.until(lambda: "Q" in game.server.keys[before:]):
        game.fail(rules.QUIT_KEY, "No KEY Q followed Q", "KEY Q")
        game.check.skip(f"{rules.QUIT_KEY.name} failed first")
    game.check.passed(rules.QUIT_KEY)
    # The first draft promises no answer to Q.
    if not game.is_original or not await game.soon(game.has_exited):
        game.server.send(game.quit_message("thanks for playing"))
        if game.is_original:
            note = f"After {game.grace_s:g} s it was sent QUIT, which not every server sends."
            game.check.note(rules.LEAVES, note)
    await _expect_exit(game, rules.LEAVES, "After Q")


async def dismiss(game: Game, why: str) -> None:
    game.server.send(game.quit_message(why))
    await _expect_exit(game, rules.DISMISSED, "After QUIT")


async def _expect_exit(game: Game, rule: Rule, when: str) -> None:
    if not await game.soon(game.has_exited):
        game.client.press("enter")  # It may be letting its user read the last screen.
        if await game.client.until(game.has_exited):
            game.check.note(rule, "It did not exit at once, so Enter was pressed.")
    if not game.expect(rule, game.has_exited(), when, "an exit"):
        return
    if game.client.exit_code:
        game.check.note(rule, f"It {game.client.state}.")
    if not game.client.reads_lines:
        game.check.note(rule, "It does not put the terminal back as it was.")


async def dismissal(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join(needs_screen=False)
        await dismiss(game, "the server is stopping")


async def game_over(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join(needs_screen=False)
        first, second = check.random.sample(range(51, 90), 2)
        names = [f"{name}son" for name in check.random.sample(NAMES, 3)]
        purses = dict(zip(names, (first, second, 250 - first - second), strict=True))
        await _expect_summary(game, rules.SUMMARY, purses)
        if not game.is_original or await game.soon(game.has_exited):
            await _expect_exit(game, rules.GAME_OVER, "After the summary")
            return
        # The first draft asks only for silence, so the summary may stay on the screen.
        before = len(game.server.keys)
        game.client.press("h")
        await game.soon(lambda: len(game.server.keys) > before)
        is_silent = len(game.server.keys) == before
        if game.expect(rules.GAME_OVER, is_silent, "After the summary, h was pressed", "no KEY"):
            check.note(rules.GAME_OVER, "It does not exit by itself.")


async def long_summary(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join(needs_screen=False)
        names = [f"{one}{one.lower()} {' '.join(NAMES)}"[:50] for one in ascii_uppercase]
        names[check.random.randrange(len(names))] = _ODD_NAME
        purses = check.random.sample([9] * 10 + [10] * 16, len(names))
        await _expect_summary(game, rules.LONG_SUMMARY, dict(zip(names, purses, strict=True)))
        await game.soon(game.has_exited)
        if game.client.has_crashed:
            game.fail(rules.LONG_SUMMARY, "After the summary", "no crash")


async def _expect_summary(game: Game, rule: Rule, purses: dict[str, int]) -> None:
    players = zip(ascii_uppercase, purses.items(), strict=False)
    summary = "".join(f"{letter} {purse:>6} {name}\n" for letter, (name, purse) in players)
    heads = ["GAMEOVER\n", *["QUIT GAME OVER:\n"] * (not game.is_original)]
    game.server.send(*(head + summary for head in heads))

    def missing() -> list[str]:
        client = game.client
        errors = "" if "DISPLAY" in client.errors else client.errors  # That is a log of messages.
        lines = [*client.screen, *client.printed.split("\n"), *errors.split("\n")]
        return [name for name, purse in purses.items() if not _is_listed(name, purse, lines)]

    if await game.client.until(lambda: not missing()):
        game.check.passed(rule)
    else:
        game.fail(rule, f"The line for {missing()[0]} is not shown", " ".join(summary.split()))


def _is_listed(name: str, purse: int, lines: list[str]) -> bool:
    # curses moves over spaces rather than write them.
    start, number = name[:_SHOWN_OF_A_NAME].replace(" ", ""), rf"(?<!\d){purse}(?!\d)"
    return any(start in line.replace(" ", "") and re.search(number, line) for line in lines)
