"""A Dynablaster board as a client keeps it, and its picture. No I/O."""

from collections.abc import Sequence

from protocols.dynablaster.codec import Envelope
from tickhall.terminal.screen import Page
from worlds.dynablaster.board import HEIGHT, WIDTH
from worlds.dynablaster.view import Thing

_SIGNS = {"Wall": "###", "Barrier": ":::", "Fire": "***"}


class ClientBoard:
    def __init__(self) -> None:
        self._cells: dict[tuple[int, int], Sequence[Thing]] = {}
        self.game_id: str | None = None
        self.player_id: str | None = None

    def apply(self, frame: Envelope) -> None:
        self.game_id = frame.game_id or self.game_id
        self.player_id = frame.player_id or self.player_id
        for square in frame.objects:
            self._cells[square.point.x, square.point.y] = square.objects

    def players(self) -> list[tuple[tuple[int, int], Thing]]:
        found = ((at, one) for at, things in self._cells.items() for one in things if one.id)
        return sorted(found, key=lambda entry: entry[1].id or "")

    def scores(self) -> list[str]:
        return [f"{self._name(one):<9}{one.score or 0:>5}" for _, one in self.players()]

    def rows(self) -> list[str]:
        edge = "+" + "-" * 3 * WIDTH + "+"
        cells = ("".join(self._draw(x, y) for x in range(WIDTH)) for y in range(HEIGHT))
        return [edge, *(f"|{row}|" for row in cells), edge]

    def page(self, note: str) -> Page:
        rows = self.rows()
        for index, line in enumerate(self.scores()[:HEIGHT], 1):
            rows[index] += f"  {line}"
        rows.append(" arrows move, space bombs, q quits")
        for (x, y), me in self.players():
            if me.id == self.player_id:
                state = "" if me.state == "LIVE" else "  DEAD, back in a moment"
                status = f" Score {me.score}  Bombs {me.bomb_count}{state}  {note}"
                return Page(status, rows, (y + 1, 3 * x + 2))
        return Page(f" {note}", rows)

    def _name(self, player: Thing) -> str:
        if player.id == self.player_id:
            return "@ you"
        return f"{'& bot' if player.type == 'AIPlayer' else 'P player'} {player.id}"

    def _draw(self, x: int, y: int) -> str:
        """Three characters: what is on the ground, with whoever stands there in the middle."""
        things = self._cells.get((x, y), [])
        picture = "   "
        for thing in sorted(things, key=lambda one: (bool(one.id), one.id == self.player_id)):
            if thing.id:
                sign = self._name(thing)[0] if thing.state == "LIVE" else "X"
                picture = picture[0] + sign + picture[2]
            elif thing.type == "Bomb":
                picture = "(O)" if thing.state == "LIVE" else "<!>"
            else:
                picture = _SIGNS[thing.type]
        return picture
