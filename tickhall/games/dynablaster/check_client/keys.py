"""The scene in which keys are pressed. A key that was only guessed can hardly fail."""

from itertools import groupby

import trio

from tickhall.conformance.check import Check, Rule
from tickhall.games.dynablaster.check_client import rules
from tickhall.games.dynablaster.check_client.game import Game, Subject, open_game

DIRECTIONS = ("left", "right", "up", "down")
ACTIONS = (*DIRECTIONS, "bomb", "quit", "start")
_USUAL_MOVES = {"the arrows": DIRECTIONS, "w a s d": tuple("adws"), "h j k l": tuple("hlkj")}
_USUAL_BOMBS = ("space", "enter", "b")
_BETWEEN_KEYS_S = 0.3  # A client may keep to the top speed of four cells a second.


def command_for(action: str) -> str:
    return f"ACT_{action.upper()}"


async def keys(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.start()
        await game.find_board()
        if game.client.reads_lines and not game.keys:
            check.skip("the client takes no single keys from its terminal")
        pairs = [check.random.sample(pair, 2) for pair in (DIRECTIONS[:2], DIRECTIONS[2:])]
        order = [one for pair in check.random.sample(pairs, 2) for one in pair]
        if DIRECTIONS[0] in game.keys:
            for direction in order:
                await _press_named(game, rules.MOVES, direction)
        else:
            await _guess_moves(game, order)
        await (_press_named(game, rules.BOMB, "bomb") if "bomb" in game.keys else _guess_bomb(game))
        await _quit(game)


async def _press(game: Game, key: str) -> None:
    if game.has_exited():
        game.check.skip(f"the client {game.client.state} while keys were tried; give --key")
    game.client.press(key)
    await trio.sleep(_BETWEEN_KEYS_S)


def _acts(game: Game, since: int) -> list[str]:
    """Without repeats, which a client that holds a direction sends."""
    acts = (one for one in game.server.commands[since:] if one.startswith("ACT_"))
    return [command for command, _ in groupby(acts)]


async def _press_named(game: Game, rule: Rule, action: str) -> None:
    since, command = len(game.server.commands), command_for(action)
    await _press(game, key := game.keys[action])
    if await game.hears(lambda: command in _acts(game, since)):
        game.check.passed(rule)
        return
    if game.has_exited():
        game.fail(rule, f"After {key} was pressed", command)
    else:
        got = ", ".join(_acts(game, since)[:10]) or "no command"
        game.check.fail(rule, f"The key {key} sends no {command}.", expected=command, got=got)
    game.check.skip(f"{rule.name} failed first")


async def _guess_moves(game: Game, order: list[str]) -> None:
    check, expected = game.check, [command_for(direction) for direction in order]
    for name, usual in _USUAL_MOVES.items():
        since = len(game.server.commands)
        for direction in order:
            await _press(game, usual[DIRECTIONS.index(direction)])
        await _wait_for_acts(game, since, len(expected))
        if game.client.has_crashed:
            game.fail(rules.MOVES, f"After {name} were pressed", "no crash")
            check.skip(f"{rules.MOVES.name} failed first")
        if (got := _acts(game, since)) == expected:
            check.passed(rules.MOVES)
            check.note(rules.MOVES, f"It moves with {name}.")
            return
        if usual == DIRECTIONS and sorted(got) == sorted(expected):  # Arrows mean what they show.
            problem = "The arrows send the wrong directions."
            check.fail(rules.MOVES, problem, expected=" ".join(expected), got=" ".join(got))
            return
    check.not_reached(rules.MOVES, "no usual set of keys gave all four moves; give --key left=KEY")


async def _wait_for_acts(game: Game, since: int, count: int) -> None:
    if await game.soon(lambda: _acts(game, since)):
        await game.hears(lambda: len(_acts(game, since)) >= count)


async def _guess_bomb(game: Game) -> None:
    for key in _USUAL_BOMBS:
        await _press(game, key)
        if await game.soon(lambda: "ACT_BOMB" in game.server.commands):
            game.check.passed(rules.BOMB)
            game.check.note(rules.BOMB, f"It sets a bomb with {key}.")
            return
    game.check.not_reached(rules.BOMB, "no usual key set a bomb; give --key bomb=KEY")


async def _quit(game: Game) -> None:
    server, named = game.server, game.keys.get("quit")

    def has_left() -> bool:
        return "QUIT" in server.commands or server.closings > 0

    if has_left():
        game.check.skip("the client left before its key for that was pressed")
    for key in (named,) if named else ("q", "Q", "escape"):
        await _press(game, key)
        if await (game.hears(has_left) if named or game.has_exited() else game.soon(has_left)):
            await game.soon(game.has_exited)
            game.expect_no_crash(rules.QUIT_KEY, f"After {key} was pressed")
            if "QUIT" not in server.commands:
                game.check.note(rules.QUIT_KEY, "It closes the connection with no QUIT.")
            return
    if named:
        game.fail(rules.QUIT_KEY, f"After {named} was pressed", "QUIT")
    game.check.not_reached(rules.QUIT_KEY, "no usual key left the game; give --key quit=KEY")
