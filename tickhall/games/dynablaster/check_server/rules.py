"""What the spec demands of a server, in the order of the report."""

from tickhall.conformance.check import Rule

ALL: list[Rule] = []


def _rule(name: str, text: str) -> Rule:
    ALL.append(Rule(name, text))
    return ALL[-1]


FORM = _rule("frame.form", "A frame is JSON whose `objects` lists cells: a `point` and `objects`.")
FIELDS = _rule(
    "frame.fields",
    "An object has a known type and state. Bombs and fire name an owner, and players have an id,"
    " a score and a bombCount.",
)
REMOVE = _rule("frame.remove", "No object reaches a client in the state REMOVE.")
DEAD = _rule("frame.dead", "Only bombs and players are ever DEAD.")
GETMAP = _rule("command.getmap", "Once START is sent, GETMAP is answered with the whole board.")
EXTRAS = _rule("command.extras", "A command works with or without gameId, playerId and message.")
QUIT = _rule("command.quit", "QUIT ends the client's part in the game.")
MALFORMED = _rule("command.malformed", "A message that is no command does not stop the server.")
SIZE = _rule("board.size", "The board is 13 cells wide and 11 high, counted from (0, 0).")
WALLS = _rule("board.walls", "Walls stand where x and y are both odd, and nowhere else.")
BARRIERS = _rule("board.barriers", "Barriers are scattered at random over the other cells.")
PLAYERS = _rule("board.players", "A game has one Player and three AIPlayers, each with its own id.")
CORNERS = _rule("board.corners", "The four start alive, one in each corner.")
CHANGES = _rule("changes.cells", "Changes are sent unasked, as the cells that changed.")
SUM = _rule("changes.sum", "The first map and the changes since add up to what GETMAP shows.")
PACE = _rule("changes.pace", "Changes are sent at most once in 250 ms.")
STEP = _rule(
    "move.step", "Each of the four moves takes the player one cell that way, if it is free."
)
BLOCKED = _rule("move.blocked", "Nobody walks into a wall or a barrier, or off the board.")
SPEED = _rule("move.speed", "Nobody covers more than 4 cells a second.")
SET = _rule("bomb.set", "ACT_BOMB puts the player's bomb on its cell, if it has one to spare.")
LIMIT = _rule("bomb.limit", "At first, a player can have only one bomb waiting to go off.")
GROWTH = _rule("bomb.growth", "A player's bombCount rises by one after 30 s.")
SECOND = _rule("bomb.second", "From then on, it can have two bombs waiting.")
FUSE = _rule("bomb.fuse", "A bomb goes off 3 s after it is set.")
DETONATION = _rule("bomb.dead", "A bomb is DEAD for its last half second.")
REACH = _rule("fire.reach", "A bomb leaves fire on its cell, and for 3 cells along row and column.")
BURNS = _rule("fire.barriers", "Fire destroys a barrier that it reaches, and nothing else does.")
SPARES = _rule("fire.walls", "Walls are never destroyed.")
KILLS = _rule("fire.kills", "A player who is caught by a bomb becomes DEAD.")
IGNORED = _rule("death.commands", "A DEAD player neither moves nor sets bombs.")
RETURN = _rule("death.time", "A DEAD player is LIVE again after 3 s.")
RESET = _rule("death.reset", "A player who returns starts afresh.")
