from actors.runtime.cadence import OnInput
from protocols.nuggets.wire import CS50, USUAL, NuggetsWire
from tickhall.games.nuggets.artwork import NuggetsArtwork
from tickhall.games.nuggets.drawing import draw
from tickhall.plugin import Extras, GamePlugin, HouseGame
from worlds.contract.strengths import strengths
from worlds.nuggets.bot import NuggetsBot
from worlds.nuggets.world import Nuggets

plugin = GamePlugin(
    name="nuggets",
    description="Race for gold through a mine that you can barely see.",
    rules=[Nuggets],
    cadence=OnInput,
    wires=[NuggetsWire()],
    bots=strengths(
        lambda seat, seed, _: NuggetsBot(seat, seed), easy_percent=70, medium_percent=40
    ),
    room_settings={"built_in_players": 2},
    has_hidden_information=True,
    draw=draw,
    extras=Extras(
        artwork=NuggetsArtwork,
        has_quick_bots=True,
        seats_own_bots=True,
        house_games=[HouseGame(USUAL, {}), HouseGame(CS50, {"rules": "cs50", "dialect": "cs50"})],
        commands={"map": "tickhall.games.nuggets.map_command:app"},
        play_command="tickhall.games.nuggets.terminal:play",
        check_client_command="tickhall.games.nuggets.check_client.command:check_client",
        check_server_command="tickhall.games.nuggets.check_server.command:check_server",
        encoder="tickhall.games.nuggets.encoder:NuggetsEncoder",
        load_test="tickhall.games.nuggets.load_test:NuggetsLoadTest",
    ),
)
