"""What docs/stock-wires.md promises of JSON over WebSocket."""

from tickhall.conformance.check import Rule

FORM = Rule(
    "message.form", "Each message is a `seat`, `view`, `error` or `end`, with all its keys."
)
SEAT = Rule("seat.first", "A client is told its seat once, before its first view.")
VIEW = Rule("view.type", "A view decodes as the game's `view_type`.")
CAN_ACT = Rule("view.can_act", "`can_act` is true only while the game runs.")
END = Rule("end.close", "After `end`, the server closes with the code that goes with the reason.")
NAME = Rule("view.name", "`players` lists a client by the name that it gave, cut to 50 characters.")
SCENE = Rule("view.scene", "With `scenes=1`, each view has a scene.")
SOLO = Rule(
    "game.solo", "With no `game`, built-in bots take the seats that the game needs to begin."
)
JOIN = Rule("game.join", "A game from `game=new` can be joined by its id, in another seat.")
UNKNOWN = Rule("game.unknown", "A client that names no live game is refused.")
DESERTED = Rule("game.deserted", "A game ends once its only client, which has no key, has dropped.")
ACCEPTED = Rule("action.accepted", "An action of the game gets no error, even out of turn.")
PLAYED = Rule("action.played", "When all who can act do so, views of later ticks follow.")
ERROR = Rule(
    "error.answer", "A message that is no action gets an error, and the socket stays open."
)
LEAVE = Rule("seat.leave", "`leave` is answered with an `end` whose reason is `left`.")
TAKEN = Rule("seat.replaced", "A connection with a seat's key takes it, and the older one is told.")
HELD = Rule("seat.held", "A seat with a key is held when its connection drops.")

OF_EVERY_MESSAGE = (FORM, SEAT, VIEW, CAN_ACT, END)
