"""Scenes in which the server speaks, and a client in a terminal must draw or carry on."""

from tickhall.conformance.check import Check, Rule
from tickhall.games.dynablaster.check_client import rules
from tickhall.games.dynablaster.check_client.board import (
    OWN_ID,
    POINTS,
    WALLS,
    Changes,
    frame,
    thing,
)
from tickhall.games.dynablaster.check_client.game import Game, Subject, open_game
from tickhall.games.dynablaster.check_client.unusual import LEGAL, send_new_map


async def opening(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.start()
        if (why_unread := await game.find_board()) is not None:
            await _require_some_drawing(game)
            check.skip(why_unread)
        if not await game.soon(lambda: "GETMAP" in game.server.commands):
            check.note(rules.MAP, "It sends no GETMAP, so it needs START to bring the whole map.")


async def _require_some_drawing(game: Game) -> None:
    if game.client.reads_lines:  # It may have a window of its own.
        return
    before = game.client.looks
    await send_new_map(game.server)
    if not await game.client.until(lambda: game.client.looks != before):
        game.fail(rules.MAP, "A map changes nothing on the screen", "the board")


async def objects(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join()
        board = game.board
        kept = [*WALLS, *board.where("%")]
        for kind in ("Player", "AIPlayer", "Bomb", "Fire"):
            if kind.endswith("Player"):
                changes = board.step(board.any("@" if kind == "Player" else "&"))
            else:
                changes = {board.any("."): [thing(kind, owner=OWN_ID)]}
            await game.server.change(changes)
            filled = [point for point, things in changes.items() if things]
            if not await game.expect_drawn(rules.OBJECTS, f"A {kind} is not drawn", filled):
                check.skip(f"{rules.OBJECTS.name} failed first")
            if not await game.expect_drawn(rules.KEPT, "Other cells changed too", kept):
                return


async def emptied(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join()
        board = game.board
        blast: Changes = {board.any("%"): []}
        for changes in (blast, board.step(board.any("@"))):
            await game.server.change(changes)
            empty = [point for point, things in changes.items() if not things]
            if not await game.expect_drawn(rules.CLEARED, "A cell is not emptied", empty):
                return


async def whole_map(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await game.join()
        await send_new_map(game.server)
        terrain = [point for point in POINTS if game.board.sign(point) in "#%."]
        await game.expect_drawn(rules.WHOLE_MAP, "The second map is not drawn as sent", terrain)


async def unusual(rule: Rule, check: Check, subject: Subject) -> None:
    what, send = LEGAL[rule]
    async with open_game(check, subject) as game:
        await game.start()
        why_unread = await game.find_board()
        await send(game.server)
        if why_unread is None:  # It shows that it plays on by drawing one more change.
            await game.server.change({(point := game.board.any(".")): [thing("Barrier")]})
            await game.expect_drawn(rule, f"The frame after {what} is not drawn", [point])
        elif await game.soon(game.has_exited):
            game.fail(rule, f"After {what}", "that it plays on")
        if game.has_exited():
            check.skip(f"{rule.name} failed first")
        await game.soon(lambda: game.server.closings)
        check.expect(rules.CONNECTED, not game.server.closings, f"It hung up after {what}.")
        if why_unread is not None:
            check.skip(why_unread)


async def unknown(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await _start_and_settle(game)
        await game.server.send(frame({}) | {"tick": 7})
        await game.server.send({"objects": [], "error": "that command is not known here"})
        await game.server.send({"notice": "the server restarts at noon"})
        await game.soon(game.has_exited)
        if game.expect_no_crash(rules.UNKNOWN, "After unknown messages") and game.has_exited():
            check.note(rules.UNKNOWN, "It exits, which it may: the protocol has no such messages.")


async def refusal(check: Check, subject: Subject) -> None:
    async with open_game(check, subject, refuse=True) as game:
        await game.connect()
        if not await game.hears(lambda: game.server.handshakes):
            check.skip("the client did not connect")
        await game.soon(game.has_exited)
        if game.expect_no_crash(rules.REFUSED, "After status 503") and not game.has_exited():
            check.note(rules.REFUSED, "It does not exit at once.")


async def closing(check: Check, subject: Subject) -> None:
    async with open_game(check, subject) as game:
        await _start_and_settle(game)
        await game.server.close()
        await game.soon(game.has_exited)
        if game.expect_no_crash(rules.CLOSED, "After the close") and not game.has_exited():
            is_back = game.server.handshakes > 1
            check.note(
                rules.CLOSED, "It connects again." if is_back else "It does not exit at once."
            )


async def _start_and_settle(game: Game) -> None:
    """So that a crash on the first map is not laid to what follows."""
    await game.start()
    await game.find_board()
