from typing import Annotated, Literal

from msgspec import Meta

from worlds.contract.settings import Settings


class NuggetsSettings(Settings, frozen=True, kw_only=True):
    map: Annotated[str, Meta(description="The map's text, a shipped map's name, or random.")] = (
        "halls"
    )
    rules: Annotated[Literal["original", "cs50"], Meta(description="The rule set.")] = "original"
    dialect: Annotated[Literal["original", "cs50"], Meta(description="The wire's wording.")] = (
        "original"
    )
    gold_pieces: Annotated[int, Meta(ge=1, le=5000, description="Gold to be found.")] = 250
    silence_limit_ms: Annotated[
        int, Meta(ge=100, le=86_400_000, description="A player silent this long is sent away.")
    ] = 600_000
    built_in_players: Annotated[
        int, Meta(ge=0, le=25, description="Bots that sit down with the first human.")
    ] = 0
    bot_step_ms: Annotated[
        int, Meta(ge=10, le=60_000, description="The time between a built-in player's moves.")
    ] = 250

    strict_map: Annotated[bool, Meta(description="Refuse a map that has warnings.")] = False
    map_seed: Annotated[
        Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | None,
        Meta(description="A random map's seed, if not the game's."),
    ] = None
    map_rows: Annotated[int, Meta(ge=14, le=250, description="A random map's height.")] = 21
    map_columns: Annotated[int, Meta(ge=40, le=250, description="A random map's width.")] = 79
    nonconvex_rooms_percent: Annotated[
        int, Meta(ge=0, le=100, description="A random map's rooms that have corners cut out.")
    ] = 0
    obstacle_rooms_percent: Annotated[
        int, Meta(ge=0, le=100, description="A random map's rooms that have pillars or holes.")
    ] = 0

    status_line: Annotated[
        bool, Meta(description="Show the purse and the gold left, under the map.")
    ] = False
    teleport_spots: Annotated[
        int, Meta(ge=0, le=50, description="Spots that send a player to a random spot.")
    ] = 0
    teleport_pairs: Annotated[
        int, Meta(ge=0, le=9, description="Pairs of spots that send a player to each other.")
    ] = 0
    sight_range_spots: Annotated[
        int, Meta(ge=0, le=1000, description="How far a player sees. 0: no limit.")
    ] = 0
    hearing_range_spots: Annotated[
        int, Meta(ge=0, le=1000, description="How far off an unseen player is heard. 0: never.")
    ] = 0
    steal_pieces: Annotated[
        int, Meta(ge=0, le=5000, description="Gold or treasures taken by moving into a player.")
    ] = 0
    treasure_items: Annotated[
        int, Meta(ge=0, le=40, description="Named treasures to be found, in place of gold.")
    ] = 0
    lifetime_moves: Annotated[
        int, Meta(ge=0, le=99_999, description="The moves that a new player has. 0: no limit.")
    ] = 0
    food_spots: Annotated[
        int, Meta(ge=0, le=500, description="Spots with food, in a game with a lifetime.")
    ] = 10
    food_moves: Annotated[
        int, Meta(ge=1, le=1000, description="The moves that food adds to a lifetime.")
    ] = 50
