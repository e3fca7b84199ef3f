from actors.runtime.cadence import OnReplies
from actors.runtime.kind import Entrant
from protocols.arena.opponents import OPPONENTS
from protocols.arena.wire import ArenaWire
from tickhall.games.arena.artwork import ArenaArtwork
from tickhall.games.arena.drawing import draw
from tickhall.plugin import Competitions, Extras, GamePlugin, HouseGame
from worlds.arena.bot import ArenaBot
from worlds.arena.world import Arena

_DEMO_BOTS = [
    Entrant("Sapper", "builtin:hard"),
    Entrant("Tinder", "builtin:medium"),
    Entrant("Flint", "builtin:medium"),
    Entrant("Wick", "builtin:easy"),
]

plugin = GamePlugin(
    name="arena",
    description="Write a bot in any language, and let it fight for you.",
    rules=[Arena],
    cadence=OnReplies,
    wires=[ArenaWire()],
    bots={"builtin": lambda seat, seed, settings: ArenaBot(seat, seed, settings.power)},
    draw=draw,
    extras=Extras(
        artwork=ArenaArtwork,
        has_quick_bots=True,
        house_games=[HouseGame("demo", {"pace": "clock", "min_players": 1}, _DEMO_BOTS)],
        competitions=Competitions(
            # With no penalty, always answering 1 beats bots that dodge.
            usual=lambda ours: {"pace": "fast", "suicide_penalty": ours.suicide_penalty or 1},
            fixed={"min_players": 1},
            opponents=list(OPPONENTS),
            examiner="protocols.arena.examiner:ArenaExaminer",
        ),
        commands={
            "bot": "tickhall.games.arena.bot_command:bot",
            "match": "tickhall.games.arena.match_command:match",
        },
        explain_player="tickhall.games.arena.explaining:explain_player",
        encoder="tickhall.games.arena.encoder:ArenaEncoder",
        load_test="tickhall.games.arena.load_test:ArenaLoadTest",
    ),
)
