"""What a Nuggets server must do, in the order in which a report lists it."""

from dataclasses import dataclass

from tickhall.conformance.check import Rule
from tickhall.games.nuggets.variants import Variant

RUNNING = Rule("server.running", "The server keeps answering until the game has ended.")
FORM = Rule("message.form", "Each datagram is one of the protocol's messages, in ASCII.")
CASE = Rule("message.case", "The first word of a message may be in any case.")
COMMENT = Rule("message.comment", "All that follows a # in a client's message is ignored.")
MALFORMED = Rule("message.malformed", "A message that makes no sense changes nothing.")
SPECTATE = Rule("spectator.join", "SPECTATE is answered with GRID, and with no letter.")
OVERVIEW = Rule("spectator.view", "The spectator is shown the whole map, as it now stands.")
PASSIVE = Rule("spectator.keys", "A spectator's move keys move nobody.")
REPLACED = Rule("spectator.replaced", "A new spectator takes over, and the old one is sent QUIT.")
CONNECTED = Rule("map.connected", "Every spot of the map can be reached from every other.")
JOIN = Rule("join.answer", "PLAY is answered with OK and GRID while there is room.")
LETTERS = Rule("join.letters", "No two players have the same letter.")
LANDING = Rule("join.place", "A newcomer lands on a room spot where nobody stands.")
SCATTERED = Rule("join.random", "Newcomers and gold are placed at random.")
FULL = Rule("join.full", "The 27th player is refused.")
SIZE = Rule("display.size", "GRID never changes, and every DISPLAY has its size.")
SIGNS = Rule("display.signs", "A DISPLAY holds only the signs of the legend.")
SELF = Rule("display.self", "A player is shown as the only @, on the spot where it stands.")
TRUTH = Rule("display.truth", "What a display shows is really there.")
UPDATES = Rule("display.updates", "A player is sent a DISPLAY whenever its view changes.")
VISIBLE = Rule("sight.visible", "A player is shown all that lies in plain view.")
HIDDEN = Rule("sight.hidden", "A player is shown no gold and no player behind a boundary.")
UNSEEN = Rule("sight.unexplored", "A player is shown no part of the map before seeing it.")
MEMORY = Rule("memory.boundaries", "Boundaries and passages stay on a display once seen.")
FLOOR_GOES = Rule("memory.floor", "Floor shows only while it is in sight.")
FLOOR_STAYS = Rule("memory.floor", "Floor stays on a display once seen.")
STEP = Rule("move.step", "Each of h j k l y u b n moves one spot in its own direction.")
BLOCKED = Rule("move.blocked", "Boundaries, rock and the edge of the grid stop a move.")
BUMP = Rule("move.players", "Another player stops a move.")
SWAP = Rule("move.players", "A move onto another player swaps the two.")
RUN = Rule("run.length", "A capital key repeats its move until that is no longer possible.")
RUN_STOPS = Rule("run.stops", "A run ends on a door, and on a pile of gold.")
RUN_GOES_ON = Rule("run.stops", "A run goes on over doors and gold.")
PLACED = Rule("gold.placed", "Gold lies on room spots.")
TOTAL = Rule("gold.total", "The piles hold 250 pieces in all.")
PILE_SIZE = Rule("gold.piles", "A pile holds 1 to 9 pieces.")
PILE_COUNT = Rule("gold.piles", "A game starts with 10 to 30 piles.")
COLLECT = Rule("gold.collect", "Moving onto a pile removes it, and GOLD says what was found.")
PURSE = Rule("gold.purse", "A purse starts empty, and grows by what its player finds.")
REMAINING = Rule("gold.remaining", "The gold that remains falls by what has been found.")
LEAVE = Rule("leave.map", "A player who sends KEY Q is taken off the map, and moves no more.")
FORGOTTEN = Rule("leave.silence", "A client that has left or been replaced hears no more of play.")
NOT_EARLY = Rule("end.early", "Nobody is sent away while there are gold and players.")
END = Rule("end.gold", "When the last pile is taken, every player is told that the game is over.")
SUMMARY = Rule("end.summary", "The summary gives each player's purse.")
NAMES = Rule("end.names", "A player's name is all that follows PLAY and its spaces.")
DESERTED = Rule("end.leaving", "The game ends when every player has left.")


@dataclass(frozen=True)
class Spec:
    """Which messages and which rules of play the server is held to."""

    dialect: Variant = Variant.ORIGINAL
    rule_set: Variant = Variant.ORIGINAL

    @property
    def speaks_cs50(self) -> bool:
        return self.dialect is Variant.CS50

    @property
    def plays_cs50(self) -> bool:
        return self.rule_set is Variant.CS50

    def rules(self) -> list[Rule]:
        others = [CASE, COMMENT] if self.speaks_cs50 else []
        if self.plays_cs50:
            others += [FLOOR_GOES, BUMP, RUN_STOPS, PILE_SIZE, DESERTED]
        else:
            others += [FLOOR_STAYS, SWAP, RUN_GOES_ON, PILE_COUNT]
        return [rule for rule in _ALL if rule not in others]


_ALL = [value for value in globals().values() if isinstance(value, Rule)]
