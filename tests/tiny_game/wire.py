"""The race over WebSocket: any message is a roll, and each tick is answered with all places."""

from functools import partial

import msgspec

from actors.runtime.cadence import OnInput
from actors.runtime.kind import GameKind, Wire
from actors.runtime.mailbox import Mailbox
from actors.runtime.messages import Dismissal
from protocols.transport.websocket import NORMAL
from protocols.wires.seating import CLOSE_CODES, NoSeat, Seating, Ticket
from tests.tiny_game.rules import Race, RaceSettings
from tickhall.server.kinds import Hosting

PATH = "/ws/race"
OUTBOX_LIMIT = 16  # When full, one view replaces the backlog.


def host(settings, options):
    seating = Seating(hold_s=lambda game: 30)
    kind = GameKind(
        name="race",
        rules=Race,
        defaults=RaceSettings(),
        cadence=lambda settings: OnInput(),
        attach=partial(attach, seating),
    )
    return Hosting(kind, lambda lobby: {PATH: partial(serve, lobby, seating)}, seating)


def attach(seating, game):
    for seat, binding in game.record.bindings.items():
        seating.recover(game, seat, binding)
    wire = Wire()
    wire.websocket_path = f"{PATH}?game={game.id}"
    return wire


async def serve(lobby, seating, socket, query):
    ticket, outbox = Ticket.from_query(query), Mailbox(OUTBOX_LIMIT)
    new = partial(lobby.create, "race")
    try:
        place = seating.claim(ticket, partial(ticket.choose_game, lobby, "race", new, new), outbox)
    except NoSeat as why:
        await socket.close(NORMAL, str(why))
        return

    async def roll(_):
        place.link.act("roll")

    try:
        await socket.converse(roll, partial(write, socket, outbox))
    finally:
        seating.abandon(place, outbox)


async def write(socket, outbox):
    while True:
        for message in await outbox.take():
            if isinstance(message, Dismissal):
                return CLOSE_CODES.get(message.reason, NORMAL), message.text
            await socket.send([msgspec.json.encode(message)])
