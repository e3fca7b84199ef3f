"""The routes that tell an entrant what is wrong with a bot: before a match, and after one."""

from itertools import islice

import trio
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
from protocols.arena.checking import BotCheck, check_bot
from protocols.arena.seat_history import MatchAccount, SeatHistory
from protocols.competition import models
from protocols.competition.access import CompetitionAccess, is_organiser, new_blueprint
from protocols.competition.caller_limit import CallerLimit, too_many
from protocols.wires.polling.bot_url import BotUrl, read_bot_url
from worlds.contract.settings import BadSetting
from worlds.contract.world import Standing

CHECKS_AT_ONCE = 8  # One more is refused.
_LONGEST_DEADLINE_MS = 2000
# An account plays its game again, one at a time. When this many wait, one more is refused.
_ACCOUNTS_WAITING = 32
_LONGEST_ACCOUNT = 50_000  # Ticks times players.
_LIMIT, _CURSOR = number_schema(1, 500, default=100), number_schema(0, 10**7, default=0)


def diagnosis_routes(access: CompetitionAccess, lobby: Lobby) -> Blueprint:
    return _Routes(access, lobby).blueprint()


class _Routes:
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
        target = self._admit(await read_body(models.CheckOrder))
        if self._checking >= CHECKS_AT_ONCE:
            raise too_many("bots are being checked; try again in a few seconds")
        deadline_ms = self._access.director.match_settings({})["tick_ms"]
        self._access.limit(self._all_checks, "")
        self._checking += 1
        try:
            return reply(await check_bot(target, min(deadline_ms, _LONGEST_DEADLINE_MS)))
        finally:
            self._checking -= 1

    def _admit(self, order: models.CheckOrder) -> BotUrl:
        access, url, trusted = self._access, order.url, is_admin()
        if not is_organiser() and bearer() is not None:
            bot = access.key_holder()
            access.limit(self._checks_by_key, bot.id)
            if url is None or url.strip() == bot.url:
                url, trusted = bot.url, not bot.stranger
        elif not is_organiser():
            access.require_invitation(order.invitation)
        if url is None:
            raise BadSetting("url", "required")
        return read_bot_url(url.strip(), None if trusted else access.guard)

    @Contract(
        MatchAccount,
        query={"limit": _LIMIT, "cursor": _CURSOR, "only": {"enum": ["problems"]}},
    )
    async def list_ticks(self, game_id: str, player_id: str) -> Response:
        """Show what a bot was sent in an ended arena, what it answered, and what came of it."""
        page = number("cursor", _CURSOR), number("limit", _LIMIT), choice("only", ["problems"])
        if (report := await report_of(self._lobby, game_id)) is None or report.kind != "arena":
            raise Problem(404, f"there is no arena game {game_id[:40]!r}")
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
            return reply(await self._lobby.spare.in_thread(_account, data, player, *page))


def _account(
    data: bytes, player: Standing, first: int, limit: int, only: str | None
) -> MatchAccount:
    try:
        account = SeatHistory(replay := read_replay(data), player.id)
        wanted = (tick for tick in account.ticks(first) if not (only and tick.counted))
        ticks = list(islice(wanted, limit + 1))
    except BadReplay as error:
        raise Problem(410, f"the replay is damaged: {error}") from None
    cursor = str(ticks.pop().tick) if len(ticks) > limit else None
    game = replay.result
    return MatchAccount(game.id, player.id, player.name, game.tick, account.outcomes, cursor, ticks)
