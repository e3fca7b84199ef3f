"""How one kind of game is load-tested. A plug-in may name a subclass in `Extras.load_test`."""

import random
from abc import ABC, abstractmethod

from tickhall.load.plan import Behaviour, Criterion
from tickhall.load.runner import GameRunner
from tickhall.plugin import GamePlugin

MOST_PLAYERS = 26  # As many bots as the API takes with a new game.


class LoadTest(ABC):
    criterion = Criterion.LATENESS
    hosts_bots = False  # If so, the server has to call this machine.
    usual_players, most_players = 4, MOST_PLAYERS
    dialects: tuple[str, ...] = ()
    tick_s: float | None = None  # None: no clock drives the game.
    bot_step_s = 0.0  # Between two moves, where the server sets the pace of a game with no clock.
    # For a server with no API: the schemes that its address may have, and the seats of a game.
    schemes: tuple[str, ...] = ()
    most_players_at_an_address = MOST_PLAYERS

    def __init__(self, plugin: GamePlugin, behaviour: Behaviour) -> None:
        """Raises `CommandError` if the game cannot be played like that."""
        self.kind, self.behaviour = plugin.name, behaviour
        self.players = min(behaviour.players or self.usual_players, self.most_players)

    @property
    def sockets(self) -> int:
        """Those that one game's players take, at either end."""
        return self.players

    @abstractmethod
    async def play(self, runner: GameRunner, chance: random.Random) -> bool:
        """Plays one game, through `runner.run_game`. What goes wrong is recorded, not raised.

        True if the game is known to have been played out, so that the next may start at once.
        """

    async def play_at(self, address: str, runner: GameRunner, chance: random.Random) -> bool:
        """The same with no API, on a server that may be anyone's. For a test with `schemes`."""
        raise NotImplementedError

    def advice(self, cause: str) -> str:
        """What to try when this error stops the first game."""
        return "Check that any proxy passes WebSocket upgrades, and the server's --public-url."
