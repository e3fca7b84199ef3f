"""The built-in opponents of a chosen strength. Each answers questions as a poller does."""

from collections.abc import Callable

from actors.runtime.handle import Game
from actors.runtime.link import Link, Outbox
from actors.runtime.mailbox import Mailbox
from actors.runtime.messages import Dismissal, Question
from worlds.arena.strengths import STRENGTHS, Strength, decide

OPPONENTS = {f"builtin:{name}": strength for name, strength in STRENGTHS.items()}  # By URL.


class Opponent:
    def __init__(self, game: Game, strength: Strength, sit: Callable[[Outbox], Link]) -> None:
        self._game, self._strength = game, strength
        self._questions: Mailbox[Question | Dismissal] = Mailbox(1)  # The newest replaces it.
        self.link = sit(self._questions)
        game.spawn("poller", self.run)

    async def run(self) -> None:
        game, link = self._game, self.link
        while link.dismissal is None:
            for question in await self._questions.take():
                if isinstance(question, Question):
                    turn = question.view, link.seat, game.settings, game.record.seed
                    link.answer(question, decide(self._strength, *turn))
