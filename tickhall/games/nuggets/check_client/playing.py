"""Scenes of play: keys, displays, and what is legal but unusual."""

from tickhall.conformance.check import Check, Rule
from tickhall.games.nuggets.check_client import pictures, rules
from tickhall.games.nuggets.check_client.endings import leave
from tickhall.games.nuggets.check_client.game import Game, Subject, open_game

_MOVES = "hjklyubn"
_LARGEST_MAP_WAITS = 4


async def keys(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join(needs_player=True, needs_screen=False)
        for rule, letters in ((rules.MOVES, _MOVES), (rules.RUNS, _MOVES.upper())):
            await _press_each(game, rule, check.random.sample(letters * 2, 16))
        await leave(game)


async def _press_each(game: Game, rule: Rule, pressed: list[str]) -> None:
    first = len(game.server.keys)
    for count, key in enumerate(pressed, 1):
        await _press(game, key)
        if game.server.keys[first:] != pressed[:count]:
            got = game.server.keys[first + count - 1 :]
            _fail_key(game, rule, key, got)
            game.check.skip(f"{rule.name} failed first")
        game.server.send(game.display())
    game.check.passed(rule)


async def _press(game: Game, key: str) -> bool:
    """Whether any KEY follows."""
    before = len(game.server.keys)
    game.client.press(key)
    return await game.client.until(lambda: len(game.server.keys) > before)


def _fail_key(game: Game, rule: Rule, key: str, got: list[str]) -> None:
    if game.has_exited():
        game.fail(rule, f"After {key} was pressed", f"KEY {key}")
        return
    hint = " Its terminal holds keys back until Enter." * game.client.reads_lines
    sent = ", ".join(f"KEY {one}" for one in got[:10]) or "no KEY"
    problem = f"Pressing {key} did not send just that key.{hint}"
    game.check.fail(rule, problem, expected=f"KEY {key}", got=sent)


async def other_keys(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join()
        for key in ("z", "7", "space", "enter"):
            game.client.press(key)
        await game.soon(game.has_exited)
        if game.server.keys:
            check.note(rules.OTHER_KEYS, "It sends such keys, and leaves them to the server.")
        await game.require_playing(rules.OTHER_KEYS, "z, 7, space and Enter")


async def displays(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        empty = game.picture
        await game.join()
        for _ in range(3):
            game.picture = empty
            game.add_signs("@" * game.is_player + "ZY******")
            for picture in (game.picture, pictures.out_of_sight(game.picture)):
                game.picture = picture
                game.server.send(game.display())
                await game.require_shown(rules.REPLACED, "A later DISPLAY is not shown as sent")


async def largest_map(check: Check, subject: Subject) -> None:
    async with open_game(check, subject, size=(270, 300)) as game:
        await game.hear_opening()
        game.picture = pictures.largest_map(check.random)
        game.server.send(*game.welcome())
        for _ in range(_LARGEST_MAP_WAITS):  # For as long as it is still drawing.
            before = game.client.screen
            if await game.client.until(game.is_shown) or game.client.screen == before:
                break
        await game.require_shown(rules.LARGEST, "A map of 250 by 260 is not shown as sent")


async def small_window(check: Check, subject: Subject) -> None:
    async with open_game(check, subject, size=(10, 40)) as game:
        if await game.first_message() is not None:
            await game.hear_opening()
            game.server.send(*game.welcome())
            await game.soon(game.has_exited)
            game.client.resize(50, 132)
            game.server.send(game.display())
            if not await game.soon(game.is_shown):
                game.client.press("enter")  # Many ask for it once the window is larger.
                await game.soon(game.is_shown)
                game.server.send(game.display())
                await game.soon(game.is_shown)
        elif subject.is_silent or not game.client.has_crashed:
            check.skip(f"in a small window, the client sent nothing and {game.client.state}")
        is_kept = game.expect(rules.SMALL_WINDOW, True, "In a window of 10 by 40", "no crash")
        if is_kept and not game.is_shown():
            what = "exits" if game.has_exited() else "does not show the map once the window grows"
            check.note(rules.SMALL_WINDOW, f"It {what}.")


async def gold(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join()
        found = check.random.randint(1, 9) * game.is_player
        game.server.send(f"GOLD {found} {found} {250 - found}", f"GOLD 0 {found} 233")
        await game.require_playing(rules.GOLD, "GOLD")
        if not await game.soon(lambda: any("233" in row for row in game.client.screen)):
            check.note(rules.GOLD, "It does not show how much gold is left.")


async def complaint(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join()
        word = "NO" if game.is_original else "ERROR"
        game.server.send(f"{word} that key is not known here")
        await game.require_playing(rules.COMPLAINT, f"{word} with a reason")


async def unknown_message(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join()
        game.server.send("WEATHER fog on level 2", "PING")
        await game.require_playing(rules.UNKNOWN, "two unknown messages")


async def any_case(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join()
        for word in ("display", "Display"):
            game.add_signs("*")
            game.server.send(word + game.display()[len(word) :])
            await game.require_shown(rules.ANY_CASE, f'"{word}" is not shown as sent')


async def duplicates(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.hear_opening()
        game.server.send(*(welcome := game.welcome()))
        await game.require_shown(rules.DRAWN, "The first DISPLAY is not shown as sent")
        game.server.send(*welcome, *["GOLD 0 0 245"] * 2, game.display())
        await game.require_playing(rules.DUPLICATES, "a second copy of each message")


async def lost_display(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join(needs_player=True)
        if not await _press(game, "h"):
            check.skip("the client sent no key")
        game.client.press("l")
        if not await game.client.until(lambda: "l" in game.server.keys):
            game.fail(rules.LOST_DISPLAY, "No KEY l followed an unanswered KEY h", "KEY l")
            return
        await game.require_playing(rules.LOST_DISPLAY, "a lost one")


async def lost_grid(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.hear_opening()
        check.event("all before the DISPLAY was lost")
        game.server.send(game.welcome()[-1])
        await game.soon(game.has_exited)
        is_kept = game.expect(rules.LOST_GRID, True, "After a DISPLAY with no GRID", "no crash")
        if is_kept and not game.is_shown():
            what = "asks again" if len(game.server.messages) > 1 else "draws no map"
            check.note(rules.LOST_GRID, f"It {what}.")
