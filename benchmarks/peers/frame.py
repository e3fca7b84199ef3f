"""The frame of a tick with no rules. It takes 330 bytes."""

from worlds.dynablaster.view import Frame, Point, Square, Thing

_PLAYER = Thing("AIPlayer", "LIVE", None, "2", 1, 0)
FRAME = Frame([Square(Point(x, 0), [_PLAYER]) for x in range(3)], whole=False)
