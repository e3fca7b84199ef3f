"""What the spectator is sent while a game's watching is delayed."""

import re

from msgspec.structs import replace

from actors.runtime.channels import Recipient
from actors.runtime.delay import Delay
from actors.runtime.handle import GameHandle
from actors.runtime.updates import Dismissal
from actors.storage.access import Watching
from protocols.nuggets.codec import DIALECTS
from worlds.nuggets.news import Briefing, Display, Gold, News, Summary


def for_spectator(game: GameHandle, client: Recipient) -> Recipient:
    return _Delayed(game, client) if game.access.watching is Watching.DELAYED else client


class _Delayed:
    """It stands between the world and the client.

    Clients give up on a server that does not answer, so the first answer is an empty map, at once.
    """

    def __init__(self, game: GameHandle, client: Recipient) -> None:
        self._client, delay_s = client, game.access.watch_delay_s
        self._delay = Delay[Briefing](game.metronome, delay_s, self._show)
        dialect = DIALECTS[game.settings.dialect]
        self._notice = dialect.write_refusal(f"this view is delayed by {delay_s} s")
        self._latest: Briefing | None = None

    def offer(self, item: News | Dismissal) -> bool:
        match item:
            case Briefing():
                self._greet(item)
            case Display() if self._latest:
                self._hold(replace(self._latest, display=item))
            case Gold() if self._latest:
                self._hold(replace(self._latest, gold=item))
            case Summary():
                self._delay.skip_to_the_end()
                self._client.force(item)
            case Dismissal():
                self._delay.clear()
                self._client.force(item)
        return True

    def force(self, item: News | Dismissal) -> None:
        self.offer(item)

    def replace(self, item: News | Dismissal) -> None:
        self.offer(item)

    def _greet(self, briefing: Briefing) -> None:
        if self._latest is None:
            empty = Display(re.sub(rb"[^\n]", b" ", briefing.display.text))
            self._shown = replace(briefing, display=empty)
        self._send(self._shown)
        self._client.offer(self._notice)
        self._hold(briefing)

    def _hold(self, view: Briefing) -> None:
        self._latest = view
        self._delay.put(view, len(view.display.text))

    def _show(self, view: Briefing) -> None:
        before, self._shown = self._shown, view
        if view.gold != before.gold:
            self._send(view.gold)
        if view.display != before.display:
            self._send(view.display)

    def _send(self, news: News) -> None:
        if not self._client.offer(news):
            self._client.replace(self._shown)
