from actors.runtime.cadence import OnClock
from protocols.dynablaster.wire import DynablasterWire
from tickhall.games.dynablaster.artwork import DynablasterArtwork
from tickhall.games.dynablaster.drawing import draw
from tickhall.plugin import Extras, GamePlugin
from worlds.contract.strengths import strengths
from worlds.dynablaster.bot import DynablasterBot
from worlds.dynablaster.world import Dynablaster

plugin = GamePlugin(
    name="dynablaster",
    description="Bomb a path through the crates, and corner three bots.",
    rules=[Dynablaster],
    cadence=OnClock,
    wires=[DynablasterWire()],
    bots=strengths(
        lambda seat, seed, _: DynablasterBot(seat, seed), easy_percent=55, medium_percent=25
    ),
    room_settings={"round_ms": 120_000},
    draw=draw,
    extras=Extras(
        artwork=DynablasterArtwork,
        has_quick_bots=True,
        seats_own_bots=True,
        seating_settings=["max_humans"],
        offline_settings={"round_ms": 120_000},
        play_command="tickhall.games.dynablaster.terminal:play",
        check_client_command="tickhall.games.dynablaster.check_client.command:check_client",
        check_server_command="tickhall.games.dynablaster.check_server.command:check_server",
        encoder="tickhall.games.dynablaster.encoder:DynablasterEncoder",
        load_test="tickhall.games.dynablaster.load_test:DynablasterLoadTest",
    ),
)
