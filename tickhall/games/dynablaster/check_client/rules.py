"""What is asked of a Dynablaster client. The protocol names no keys, and no way of drawing."""

from tickhall.conformance.check import Rule

OPENING = Rule("join.start", "It connects, and sends START before it moves or sets a bomb.")
REFUSED = Rule("join.refused", "A refused connection does not crash it.")
FORM = Rule("message.form", 'All that it sends is JSON text, with a known "command".')
MOVES = Rule("keys.moves", "The key for each direction sends that direction's command.")
BOMB = Rule("keys.bomb", "The key for a bomb sends ACT_BOMB.")
QUIT_KEY = Rule("keys.quit", "The key for leaving sends QUIT, or closes the connection.")
MAP = Rule("draw.map", "Walls and barriers are drawn in their cells, with (0, 0) at the top left.")
OBJECTS = Rule("draw.objects", "Players, bots, bombs and fire are drawn in their cells.")
KEPT = Rule("draw.unlisted", "A cell that a frame does not list stays as it was.")
CLEARED = Rule("draw.emptied", "A cell that is listed with no objects becomes empty.")
WHOLE_MAP = Rule("draw.whole-map", "A whole map in mid-game replaces all that was there.")
EMPTY_FRAME = Rule("survives.empty-frame", "It plays on after a frame that lists no cell.")
DUPLICATES = Rule("survives.duplicates", "It plays on when a frame repeats what it already knows.")
DEAD = Rule("survives.dead", "It plays on after a bomb, a bot and its own player are DEAD.")
CROWD = Rule("survives.crowd", "It plays on with many objects in a cell, long ids and high scores.")
UNKNOWN = Rule("survives.unknown", "A field or a message that it does not know does not crash it.")
CONNECTED = Rule("survives.connected", "It keeps its connection through all that is legal.")
CLOSED = Rule("end.closed", "It does not crash when the server closes the connection.")
