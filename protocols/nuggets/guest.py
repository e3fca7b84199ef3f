"""One client's conversation with a Nuggets game, whichever wire carries it. No I/O."""

import trio

from actors.runtime.handle import GameHandle
from actors.runtime.link import Link
from actors.runtime.updates import Dismissal, Reason
from protocols.nuggets.codec import (
    DIALECTS,
    QUIT_KEY,
    STILL_PLAYING,
    BadMessage,
    Key,
    Play,
    Request,
)
from worlds.nuggets.news import Briefing, News

KIND = "nuggets"
PATH = "/ws/nuggets"
NO_SEAT = "you have no seat"
_SILENT = "you were removed for making no move for too long"


class Guest:
    __slots__ = (
        "awaits_greeting",
        "dialect",
        "game",
        "last_heard",
        "link",
        "spectates",
        "was_silent",
    )
    link: Link

    def __init__(self, game: GameHandle, *, spectates: bool, awaits_greeting: bool = True) -> None:
        self.game, self.spectates, self.awaits_greeting = game, spectates, awaits_greeting
        self.dialect = DIALECTS[game.settings.dialect]
        self.last_heard, self.was_silent = trio.current_time(), False

    def obey(self, request: Request) -> bool:
        """False if the guest has given up its seat. Raises `BadMessage`."""
        if isinstance(request, Key) and request.key != QUIT_KEY:
            if self.spectates:
                raise BadMessage("a spectator can only quit")
            if self.game.summary.paused_by_operator:
                raise BadMessage("the game is paused")
            self.link.act(request.key)
        elif isinstance(request, Key) or (self.spectates and isinstance(request, Play)):
            self.link.leave()
            return False
        elif self.spectates or isinstance(request, Play):
            self.awaits_greeting = True  # Our answer to the first was lost.
            self.link.refresh()
        else:
            raise BadMessage(STILL_PLAYING)
        return True

    def check_silence(self, now: float) -> float:
        """Sends a silent player away. Returns when to check again."""
        limit: float = self.game.settings.silence_limit_ms / 1000
        since = now if self.spectates else max(self.last_heard, self.game.paused_until)
        if since + limit > now:
            return since + limit
        self.was_silent = True
        self.link.leave()
        return now + limit

    def explain(self, dismissal: Dismissal) -> str:
        """To the world, a player who is sent away for silence has simply left."""
        return _SILENT if self.was_silent and dismissal.reason is Reason.LEFT else dismissal.text

    def words_for(self, item: News | Dismissal) -> list[bytes]:
        dialect = self.dialect
        if isinstance(item, Dismissal):
            return self._last_words(item)
        if isinstance(item, Briefing):
            if not self.awaits_greeting:  # Clients expect OK and GRID only when they join.
                return [*dialect.write_news(item.gold), *dialect.write_news(item.display)]
            self.awaits_greeting = False
        return dialect.write_news(item)

    def _last_words(self, dismissal: Dismissal) -> list[bytes]:
        if dismissal.reason is Reason.SHUTDOWN:  # QUIT would make the client exit.
            return [
                self.dialect.write_refusal("the server is stopping; play goes on when it is back")
            ]
        if dismissal.reason is Reason.REFUSED:
            return self.dialect.write_full()
        if dismissal.reason is Reason.FINISHED and self.link.seat:
            return []  # The summary was the last word.
        return [self.dialect.write_quit(self.explain(dismissal))]
