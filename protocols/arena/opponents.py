"""The built-in opponents of a chosen strength. Each answers questions as a poller does."""

from actors.runtime.channels import Outbox
from actors.runtime.handle import GameHandle
from actors.runtime.updates import Dismissal, Question
from protocols.wires.polling.poller import Sit
from worlds.arena.strengths import STRENGTHS, Strength, decide

OPPONENTS = {f"builtin:{name}": strength for name, strength in STRENGTHS.items()}  # By URL.


class Opponent:
    def __init__(self, game: GameHandle, strength: Strength, sit: Sit) -> None:
        self._game, self._strength = game, strength
        self.link = sit(outbox := Outbox[Question | Dismissal](1))  # The newest replaces it.
        self._questions = outbox.updates
        game.spawn("poller", self.run)

    async def run(self) -> None:
        game, link = self._game, self.link
        while isinstance(question := await self._questions.receive(), Question):
            await game.spare.turn()
            if link.is_in_time(question):
                position = question.view, link.seat, game.settings, game.seed
                link.answer(question, decide(self._strength, *position))
