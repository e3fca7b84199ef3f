"""The routes that tell an entrant what is wrong with a bot: before a match, and after one."""

from itertools import islice
from typing import Annotated

import trio
from msgspec import Meta, Struct
from quart import Blueprint, Response

from actors.operators.scopes import Scope
from actors.runtime.lobby import Lobby
from actors.runtime.reports import report_of
from actors.storage.formats import GameState
from actors.storage.replay import BadReplay, read_replay
from protocols.api.access import accepts, bearer, is_admin
from protocols.api.arguments import choice, number, number_schema
from protocols.api.contract import Contract
from protocols.api.lookups import fetch_replay
from protocols.api.replies import Problem, read_body, reply
from protocols.competition import models
from protocols.competition.access import CompetitionAccess, is_organiser, new_blueprint
from protocols.competition.caller_limit import CallerLimit, too_many
from protocols.competition.checking import BotCheck, check_bot
from protocols.competition.examiner import AccountedTick, Examiner
from protocols.wires.polling.bot_url import BotUrl, read_bot_url
from worlds.contract.settings import BadSetting, with_changes
from worlds.contract.world import Standing

CHECKS_AT_ONCE = 8  # One more is refused.
# An account plays its game again, one at a time. When this many wait, one more is refused.
_ACCOUNTS_WAITING = 32
_LONGEST_ACCOUNT = 50_000  # Ticks times players.
_LIMIT, _CURSOR = number_schema(1, 500, default=100), number_schema(0, 10**7, default=0)


class MatchAccount(Struct):
    game: str
    seat: str
    name: str
    total: Annotated[int, Meta(description="The ticks of the whole game.")]
    outcomes: dict[str, int]
    next: Annotated[str | None, Meta(description="The `cursor` for the next page, if any.")]
    ticks: list[AccountedTick]


class DiagnosisRoutes:
    def __init__(self, access: CompetitionAccess, lobby: Lobby) -> None:
        self._access, self._lobby = access, lobby
        self._checking = 0
        self._checks_by_key = CallerLimit("checks", burst=10, interval_s=5)
        self._all_checks = CallerLimit("checks", burst=60, interval_s=1)
        self._accounting = trio.CapacityLimiter(1)

    def blueprint(self) -> Blueprint:
        routes = new_blueprint("diagnosis")
        routes.post("/bot-checks")(self.check_bot)
        routes.get("/games/<game_id>/players/<player_id>/ticks")(self.list_ticks)
        return routes

    @accepts(Scope.COMPETITIONS_MANAGE)
    @Contract(BotCheck, models.CheckOrder, credentials=["", "key", "admin"])
    async def check_bot(self) -> Response:
        """Send a bot some positions and judge its replies. It takes the invitation or a key."""
        target, game = self._admit(await read_body(models.CheckOrder))
        rules = self._access.director(game).match_rules
        if self._checking >= CHECKS_AT_ONCE:
            raise too_many("bots are being checked; try again in a few seconds")
        examiner = self._access.games[rules.game].examiner
        settings = with_changes(rules.kind.defaults, rules.usual)
        deadline_ms = min(examiner.deadline_ms(settings), examiner.longest_deadline_ms)
        self._access.limit(self._all_checks, "")
        self._checking += 1
        try:
            positions = await self._lobby.spare.in_thread(examiner.positions, settings)
            return reply(await check_bot(target, examiner, positions, deadline_ms))
        finally:
            self._checking -= 1

    def _admit(self, order: models.CheckOrder) -> tuple[BotUrl, str | None]:
        """With the game, which is that of the key's bot unless the order names one."""
        access, url, game, trusted = self._access, order.url, order.game, is_admin()
        if not is_organiser() and bearer() is not None:
            bot = access.key_holder()
            access.limit(self._checks_by_key, bot.id)
            if game is None and (director := access.director_of_bot(bot.id)):
                game = director.game
            if url is None or url.strip() == bot.url:
                url, trusted = bot.url, not bot.stranger
        elif not is_organiser():
            access.require_invitation(order.invitation)
        if url is None:
            raise BadSetting("url", "required")
        return read_bot_url(url.strip(), None if trusted else access.guard), game

    @Contract(
        MatchAccount,
        query={"limit": _LIMIT, "cursor": _CURSOR, "only": {"enum": ["problems"]}},
    )
    async def list_ticks(self, game_id: str, player_id: str) -> Response:
        """Show what a bot was sent in an ended game, what it answered, and what came of it."""
        page = number("cursor", _CURSOR), number("limit", _LIMIT), choice("only", ["problems"])
        report = await report_of(self._lobby, game_id)
        if report is None or (hosted := self._access.games.get(report.kind)) is None:
            raise Problem(404, f"there is no game {game_id[:40]!r} of a kind that polls bots")
        if report.state not in (GameState.FINISHED, GameState.FAILED):
            raise Problem(409, "a game has an account once it has ended")
        if (player := next((one for one in report.players if one.id == player_id), None)) is None:
            raise Problem(404, f"the game has no player {player_id[:40]!r}")
        if report.tick * len(report.players) > _LONGEST_ACCOUNT:
            raise Problem(409, "the game is too long: use `tickhall replay --player` on its replay")
        if self._accounting.statistics().tasks_waiting >= _ACCOUNTS_WAITING:
            raise too_many("accounts are being read; try again in a few seconds")
        async with self._accounting:
            data = await fetch_replay(self._lobby, report)
            what = hosted.examiner, data, player
            return reply(await self._lobby.spare.in_thread(_account, *what, *page))


def _account(
    examiner: Examiner, data: bytes, player: Standing, first: int, limit: int, only: str | None
) -> MatchAccount:
    try:
        account = examiner.history(replay := read_replay(data), player.id)
        wanted = (tick for tick in account.ticks(first) if not (only and tick.counted))
        ticks = list(islice(wanted, limit + 1))
    except BadReplay as error:
        raise Problem(410, f"the replay is damaged: {error}") from None
    cursor = str(ticks.pop().tick) if len(ticks) > limit else None
    game = replay.result
    return MatchAccount(game.id, player.id, player.name, game.tick, account.outcomes, cursor, ticks)
