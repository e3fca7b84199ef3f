"""What a Nuggets client knows and wants to send. No I/O; times are passed in.

Any datagram can be lost. Joining and quitting are repeated until answered, a DISPLAY stands in
for a lost OK or GRID, and the next move repairs a lost DISPLAY. Both dialects are understood
without being told apart.
"""

from tickhall.system.errors import CommandError
from tickhall.terminal.screen import ARROWS, INTERRUPT, Page
from worlds.nuggets.world import MOVE_KEYS

JOIN_WITHIN_S = 5.0
_REPEAT_JOIN_S = 1.0
_REPEAT_QUIT_S = 0.25
_QUIT_WITHIN_S = 1.0
_SUSPECT_AFTER_S = 1.0
_NO_ANSWER = "No answer from the server"
_SUMMARY_WITHIN_S = 2.0


class Session:
    def __init__(
        self, server: str, name: str | None, now: float, invitation: str | None = None
    ) -> None:
        self._server, self._name = server, name
        self._greeting = f"PLAY {name}" if name is not None else "SPECTATE"
        if invitation:
            self._greeting = f"PLAY {invitation}:{name}" if name else f"SPECTATE {invitation}"
        self._began = now
        self._repeat_at = now
        self._heard = False
        self._letter = ""
        self._rows: list[str] = []
        self._purse = 0
        self._remaining: int | None = None
        self._note = self._delay = ""
        self._unanswered_since: float | None = None
        self._give_up_at: float | None = None
        self._quitting = False
        self.outgoing: list[str] = []
        self.farewell: str | None = None  # Set when the session is over.

    @property
    def joined(self) -> bool:
        return bool(self._rows)

    def receive(self, datagram: bytes, now: float) -> None:
        """Raises `CommandError` if the server will not have us."""
        text = datagram.rstrip(b"\0").decode("ascii", "replace").replace("\ufffd", "?")
        word = text.partition(" ")[0].partition("\n")[0]
        rest = text[len(word) + 1 :]
        self._heard, self._unanswered_since = True, None
        if self._note.startswith(_NO_ANSWER):
            self._note = ""
        match word.upper():
            case "OK":
                self._letter = rest.strip()[:1]
            case "DISPLAY":
                self._rows = rest.removesuffix("\n").split("\n")
            case "GOLD":
                self._read_gold(rest.split(), now)
            case "NO" | "ERROR":
                self._read_refusal(rest.strip())
            case "QUIT":
                self._read_quit(rest.strip())
            case "GAMEOVER":
                self.farewell = f"Game over.\n{rest}"

    def _read_refusal(self, reason: str) -> None:
        # With a letter we have a seat, and another server may only dislike our repeated PLAY.
        if not (self.joined or self._letter):
            raise CommandError(f"{self._server} refused: {reason or 'the game is full'}")
        self._note = reason
        if self._name is None and "delayed" in reason:
            self._note, self._delay = "", f"  ({reason})"

    def _read_quit(self, reason: str) -> None:
        heading, _, summary = reason.partition("\n")
        if heading.upper().startswith("GAME OVER"):
            self.farewell = f"Game over.\n{summary}\n"
        elif self._quitting:
            self.farewell = self._own_goodbye()
        elif not self.joined:
            raise CommandError(f"{self._server} refused: {reason or 'it gave no reason'}")
        else:
            self.farewell = reason or "The server has ended your game."

    def _read_gold(self, numbers: list[str], now: float) -> None:
        if len(numbers) != 3 or not all(one.isdigit() and len(one) < 10 for one in numbers):
            return
        found, self._purse, self._remaining = map(int, numbers)
        if found:
            self._note = f"Found {found}!"
        if self._remaining == 0:
            self._give_up_at = now + _SUMMARY_WITHIN_S

    def press(self, key: str, now: float) -> None:
        key = ARROWS.get(key, key)
        if key in ("Q", INTERRUPT):
            if not self._quitting:
                self._quitting, self._repeat_at = True, now
                self._give_up_at = now + _QUIT_WITHIN_S
        elif self._name is not None and key in MOVE_KEYS:
            self._note = ""
            self._unanswered_since = self._unanswered_since or now
            self.outgoing.append(f"KEY {key}")
        else:
            self._note = "hjklyubn move, Q quits" if self._name else "hjkl scroll, Q quits"

    def check_time(self, now: float) -> None:
        """Call it several times a second. Raises `CommandError` if no server answers."""
        if self._give_up_at is not None and now >= self._give_up_at:
            lost = "Game over. The summary was lost on the way."
            self.farewell = self._own_goodbye() if self._quitting else lost
        elif self._quitting:
            self._repeat("KEY Q", now, _REPEAT_QUIT_S)
        elif not self.joined and now >= self._began + JOIN_WITHIN_S:
            if self._heard:
                self.outgoing.append("KEY Q")
                raise CommandError("the map does not arrive: the network may drop IP fragments")
            raise CommandError(f"no answer from {self._server}; is a Nuggets server there?")
        elif not self.joined:
            self._repeat(self._greeting, now, _REPEAT_JOIN_S)
        elif self._unanswered_since and now >= self._unanswered_since + _SUSPECT_AFTER_S:
            self._note = _NO_ANSWER

    def _repeat(self, message: str, now: float, every: float) -> None:
        if now >= self._repeat_at:
            self._repeat_at = now + every
            self.outgoing.append(message)

    def port_closed(self) -> None:
        """The network says that nothing listens there."""
        if self._quitting:
            self.farewell = self._own_goodbye()
        elif self.joined:  # A server that restarts still knows us.
            self._note = f"{_NO_ANSWER}; it may be restarting. Q quits"
        else:
            raise CommandError(f"the Nuggets server at {self._server} is not running")

    def _own_goodbye(self) -> str:
        return f"You left the game with {self._purse} gold." if self._name else "Goodbye."

    def page(self) -> Page:
        left = "" if self._remaining is None else f"  Left {self._remaining}"
        if self._name is None:
            return Page(
                f" Spectator{left}{self._delay}  {self._note or 'Q quits'}", self._rows, None
            )
        status = f" Player {self._letter or '@'}  Purse {self._purse}{left}"
        focus = next(((y, row.index("@")) for y, row in enumerate(self._rows) if "@" in row), None)
        return Page(f"{status}  {self._note or 'Q quits'}", self._rows, focus or (0, 0))
