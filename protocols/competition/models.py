"""The bodies of the competition's requests and replies. Times are Unix seconds."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from actors.competition.records import Format, MatchState, TimeLimit, TournamentState, TurnLimit

Name = Annotated[str, Meta(min_length=1, max_length=50)]
Url = Annotated[str, Meta(max_length=2000)]
Invitation = Annotated[str, Meta(max_length=200, description="The admin needs none.")]
GAME_HELP = "Any game that polls its bots. By default, the one that comes with Tickhall."
NO_COMPETITION = "no game of this name has competitions"
Game = Annotated[str, Meta(max_length=40, description=GAME_HELP)]
Next = Annotated[str | None, Meta(description="The `cursor` for the next page, if any.")]


class SignUp(Struct, forbid_unknown_fields=True):
    name: Name
    url: Url
    invitation: Invitation | None = None
    game: Game | None = None


class PreviousBot(Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: Name | None = None
    url: Url | None = None


class BotChange(Struct, forbid_unknown_fields=True):
    name: Name | None = None
    url: Url | None = None
    previous: Annotated[
        PreviousBot | None, Meta(description="If the bot no longer has these, the answer is 409.")
    ] = None


class CheckOrder(Struct, forbid_unknown_fields=True):
    url: Annotated[Url | None, Meta(description="With a key, that bot's own by default.")] = None
    invitation: Invitation | None = None
    game: Game | None = None


class _OfGame(Struct, kw_only=True):
    game: str = ""


class Bot(_OfGame):
    id: str
    name: str
    state: Literal["active", "withdrawn"]
    built_in: bool
    rating: float
    matches: Annotated[int, Meta(description="Those rated, on the ladder.")]
    url: Annotated[str | None, Meta(description="Shown only for its key or the admin token.")]


class BotWithKey(Struct):
    bot: Bot
    key: Annotated[str, Meta(description="Shown only now.")]


class BotList(Struct):
    sign_up: Literal["open", "closed", "full"]
    bots: list[Bot]
    next: Next = None


class MatchPlayer(Struct):
    bot: str
    name: str
    seat: str | None
    score: int | None
    place: int | None
    rating_change: float | None
    forfeited: Annotated[bool, Meta(description="It held the game up, and so comes last.")] = False


class Match(Struct):
    id: str
    tournament: Annotated[str | None, Meta(description="Null on the ladder.")]
    stage: str
    state: MatchState
    game: str | None
    seed: Annotated[int | None, Meta(description="Shown once the match has ended.")]
    replay: str | None
    ended_at: int | None
    note: str
    players: list[MatchPlayer]


class MatchList(Struct):
    matches: list[Match]
    next: Next = None


class Rung(Struct):
    rank: int
    bot: str
    name: str
    built_in: bool
    rating: Annotated[float, Meta(description="mu - 3 sigma")]
    mu: float
    sigma: float
    played: int
    won: int
    drawn: int
    lost: int


class Leaderboard(Struct):
    game: str
    running: bool
    standings: list[Rung]
    matches: list[Match]
    next: Next = None


class NewEntrant(Struct, forbid_unknown_fields=True):
    name: Name
    url: Annotated[Url | None, Meta(description="None for a bot that has signed up.")] = None


class NewTournament(Format, frozen=True, kw_only=True):
    name: Name
    entrants: Annotated[
        Annotated[list[NewEntrant], Meta(max_length=1000)] | None,
        Meta(description="Strongest first. By default, all who have signed up."),
    ] = None
    seed: Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | None = None
    settings: Annotated[dict[str, Any] | None, Meta(description="The game's.")] = None
    game: Game | None = None
    time_limit_s: TimeLimit | None = None
    turn_limit_s: TurnLimit | None = None


class _Marks(Struct, kw_only=True):
    """Keywords come last, so these follow the columns that a CSV has always had."""

    withdrawn: bool = False
    tie_break: Annotated[
        str | None, Meta(description="Why it is above the next row, where points do not show it.")
    ] = None


class Row(_Marks):
    rank: int
    bot: str
    name: str
    played: int
    won: int
    drawn: int
    lost: int
    points: int
    score: int
    conceded: int
    reached: Annotated[str | None, Meta(description="How far it got, if there is a knockout.")]
    games: list[str]


class LinkedRow(Row):
    replays: list[str]


class Standings(Struct):
    standings: list[LinkedRow]
    next: Next = None


class Group(Struct):
    name: str
    standings: list[Row]


class Side(Struct):
    bot: str
    name: str
    points: int
    score: int
    withdrawn: bool = False


class Tie(Struct):
    sides: Annotated[list[Side | None], Meta(description="Null: not known yet, or nobody.")]
    winner: str | None
    bye: bool
    matches: list[Match]
    decided: Annotated[bool, Meta(description="If so, no `winner` means that no bot was left.")] = (
        False
    )
    tie_break: Annotated[str | None, Meta(description="What decided it, if points did not.")] = None


class Round(Struct):
    name: str
    ties: list[Tie]


class TournamentSummary(_OfGame):
    id: str
    name: str
    format: str
    state: TournamentState
    created_at: int
    entrants: int
    matches_done: int
    matches_total: int
    winner: Annotated[str | None, Meta(description="Its name.")]


class Tournament(TournamentSummary):
    seed: Annotated[int | None, Meta(description="Shown once the tournament has ended.")]
    settings: dict[str, Any]
    tie_break: str
    standings: list[Row]
    groups: list[Group]
    bracket: list[Round]
    time_limit_s: int | None = None
    turn_limit_s: int | None = None


class TournamentList(Struct):
    tournaments: list[TournamentSummary]
    next: Next = None
