"""Scenes in which a client joins, or is turned away."""

from tickhall.conformance.check import Check
from tickhall.games.nuggets.check_client import rules
from tickhall.games.nuggets.check_client.endings import dismiss, leave
from tickhall.games.nuggets.check_client.game import NAMES, Subject, open_game

_NO_NAME = "the command has no {name}"


async def opening(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join()


async def name(check: Check, subject: Subject) -> None:
    if "name" not in subject.program.placeholders:
        check.skip(_NO_NAME)
    async with open_game(check, subject) as game:
        message = await game.hear_opening()
        expected, problem = f"PLAY {game.name}", "The opening does not have the name."
        holds = (message.word, message.rest) == ("PLAY", game.name)
        check.expect(rules.NAME, holds, problem, expected=expected, got=message.datagram)


async def long_name(check: Check, subject: Subject) -> None:
    if "name" not in subject.program.placeholders:
        check.skip(_NO_NAME)
    given = " ".join(check.random.choices(NAMES, k=40))[:120].strip()
    async with open_game(check, subject, given) as game:
        expected = f"PLAY {given}"
        if (message := await game.first_message()) is None:
            if subject.is_silent or not game.client.has_crashed:
                check.skip(f"given a long name, the client sent nothing and {game.client.state}")
            game.fail(rules.LONG_NAME, f"Given a name of {len(given)} characters", expected)
            return
        await game.hear_opening(needs_player=True)
        if not given.startswith(message.rest):
            problem = "The name is not the one given."
            check.fail(rules.LONG_NAME, problem, expected=expected, got=message.datagram)
            return
        if message.rest != given:
            check.note(rules.LONG_NAME, f"It cuts a name to {len(message.rest)} characters.")
        game.server.send(*game.welcome())
        await game.client.until(game.is_shown)
        game.expect(rules.LONG_NAME, True, "After joining with a long name", "no crash")


async def watch_and_leave(check: Check, subject: Subject) -> None:
    await _watch(check, subject, is_replaced=False)


async def watch_until_replaced(check: Check, subject: Subject) -> None:
    await _watch(check, subject, is_replaced=True)


async def _watch(check: Check, subject: Subject, *, is_replaced: bool) -> None:
    has_name = "name" in subject.program.placeholders
    async with open_game(check, subject, "") as game:
        message = await game.first_message()
        if message is None and has_name and game.client.has_crashed:
            game.fail(rules.SPECTATE, "Given no name", "SPECTATE")
        if message is None:
            check.skip(f"given no name, the client sent nothing and {game.client.state}")
        if message.word == "PLAY" and message.rest != "(null)":
            check.skip("given no name, the client still played" if has_name else _NO_NAME)
        if has_name and message.word != "SPECTATE":
            problem = "Given no name, the client neither watches nor plays under a name of its own."
            check.fail(rules.SPECTATE, problem, expected="SPECTATE", got=message.datagram)
            return
        await game.hear_opening()
        game.server.send(*game.welcome())
        await game.expect_shown(rules.SPECTATE, "A spectator's DISPLAY is not shown as sent")
        if game.has_exited():
            check.skip("the client exited too soon")
        await (dismiss(game, "another spectator came") if is_replaced else leave(game))


async def refusal(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.hear_opening(needs_player=True)
        client, server = game.client, game.server

        def activity() -> tuple[str, str, int]:
            return client.printed, client.errors, len(server.messages)

        await game.soon(game.has_exited)  # What it prints as it starts is no answer to us.
        before = activity()
        server.send("NO", *["QUIT the game is full"] * (not game.is_original))
        has_reacted = await client.until(lambda: game.has_exited() or activity() != before)
        await game.soon(game.has_exited)
        expected = "an exit, a message or another PLAY"
        is_kept = game.expect(rules.REFUSED, has_reacted, "After the refusal", expected)
        if is_kept and not game.has_exited():
            check.note(rules.REFUSED, "It does not exit at once.")
