"""The routes for entrants: signing up, and changing or withdrawing a bot."""

import secrets

from msgspec import to_builtins
from msgspec.structs import replace
from quart import Blueprint, Response, request

from actors.competition.director import Director
from actors.competition.latest import latest_of_bot, position_of
from actors.competition.records import Bot
from actors.operators.scopes import Scope
from actors.storage.node_registry import NodeRegistry
from protocols.api.access import accepts, bearer, is_admin
from protocols.api.arguments import number, number_schema
from protocols.api.auditing import note_caller
from protocols.api.contract import Contract
from protocols.api.idempotency import idempotency_key, repeatable_secret
from protocols.api.replies import Problem, read_body, reply
from protocols.competition import models, views
from protocols.competition.access import GAME_QUERY, CompetitionAccess, is_organiser, new_blueprint
from protocols.competition.bodies import encoded
from protocols.competition.caller_limit import CallerLimit
from protocols.competition.paging import BY_NAME, NEWEST_FIRST, asked_limit

_OWNER = ["key", "admin"]
_LIMIT = number_schema(1, 200, default=50)


class BotRoutes:
    def __init__(self, access: CompetitionAccess, registry: NodeRegistry) -> None:
        self._access, self._registry = access, registry
        self._sign_ups = CallerLimit("sign-ups", burst=100, interval_s=1)
        self._changes = CallerLimit("changes", burst=20, interval_s=2)

    def blueprint(self) -> Blueprint:
        routes = new_blueprint("bots")
        routes.get("/bots")(self.list_bots)
        routes.post("/bots")(self.sign_up)
        routes.get("/bots/<bot_id>")(self.show_bot)
        routes.patch("/bots/<bot_id>")(self.change_bot)
        routes.delete("/bots/<bot_id>")(self.withdraw_bot)
        routes.post("/bots/<bot_id>/key")(self.replace_key)
        routes.get("/bots/<bot_id>/matches")(self.list_bot_matches)
        return routes

    @Contract(models.BotList, query={**BY_NAME.query, **GAME_QUERY}, credentials=["", "admin"])
    async def list_bots(self) -> Response:
        """List the bots that have signed up, and the built-in opponents."""
        director, with_url = self._access.director(request.args.get("game")), is_organiser()
        past, slices = BY_NAME.asked(), director.competition.spare.slices()
        await slices.pace()
        later = [bot for bot in director.competition.bots.values() if _name_key(bot) > past]
        await slices.pace()
        bots, cursor = BY_NAME.page(sorted(later, key=_name_key), asked_limit(), _name_key)
        shown = await encoded(
            (views.bot(bot, director.game, with_url=with_url) for bot in bots), slices
        )
        listed = models.BotList("open", shown, cursor)
        if not self._access.settings.invitation.strip():
            listed.sign_up = "closed"
        elif director.roster.is_full:
            listed.sign_up = "full"
        return reply(listed)

    @accepts(Scope.COMPETITIONS_MANAGE)
    @Contract(models.BotWithKey, models.SignUp, 201, credentials=["", "admin"])
    async def sign_up(self) -> Response:
        """Sign a bot up, and get its key. The same `Idempotency-Key` header gets that again."""
        access, new = self._access, await read_body(models.SignUp)
        if not is_organiser():
            access.require_invitation(new.invitation)
        access.limit(self._sign_ups)
        url = await access.vet(new.url, game := access.director(new.game).game)
        if secret := idempotency_key():
            secret = await repeatable_secret(self._registry, "bot ", secret, secrets.token_hex(16))
        roster = access.director(game).roster
        bot, key = await roster.sign_up(new.name, url, stranger=not is_admin(), secret=secret)
        note_caller("bot", bot.id)
        return _with_key(bot, key, game, 201)

    @accepts(Scope.COMPETITIONS_MANAGE)
    @Contract(models.Bot, credentials=["", *_OWNER])
    async def show_bot(self, bot_id: str) -> Response:
        """Show a bot. With its key, show its URL too."""
        if owner := bearer() is not None:
            self._access.require_key_of(bot_id)
        return reply(views.bot(self._find(bot_id), self._director(bot_id).game, with_url=owner))

    @accepts(Scope.COMPETITIONS_MANAGE)
    @Contract(models.Bot, models.BotChange, credentials=_OWNER)
    async def change_bot(self, bot_id: str) -> Response:
        """Change a bot's name or URL, from its next match on."""
        director = self._admit_owner(bot_id)
        change = await read_body(models.BotChange)
        if (url := change.url) is not None and url != self._find(bot_id).url:
            url = await self._access.vet(url, director.game)
        previous = to_builtins(change.previous)
        bot = await director.roster.amend(
            bot_id, change.name, url, stranger=not is_admin(), previous=previous
        )
        return reply(views.bot(bot, director.game, with_url=True))

    @accepts(Scope.COMPETITIONS_MANAGE)
    @Contract(models.Bot, credentials=_OWNER)
    async def withdraw_bot(self, bot_id: str) -> Response:
        """Withdraw a bot for good. It loses the tournament matches that it has not begun."""
        director = self._admit_owner(bot_id)
        bot = await director.roster.withdraw(bot_id)
        return reply(replace(views.bot(bot, director.game), state="withdrawn"))

    @accepts(Scope.COMPETITIONS_MANAGE)
    @Contract(models.BotWithKey, credentials=_OWNER)
    async def replace_key(self, bot_id: str) -> Response:
        """Get a new key for a bot. The old one works only to repeat this, by `Idempotency-Key`."""
        director, secret = self._access.director_of_bot(bot_id), None
        # An organiser's token still works after a lost reply, and no key should follow from it.
        if (sent := idempotency_key()) and not is_organiser():
            secret = f"{bearer()} {sent}"
            if director and (first := director.roster.keyed_from(bot_id, secret)):
                note_caller("bot", bot_id)
                return _with_key(*first, director.game, 200)
        director = self._admit_owner(bot_id)
        return _with_key(*await director.roster.replace_key(bot_id, secret), director.game, 200)

    @Contract(models.MatchList, query={"limit": _LIMIT, "cursor": NEWEST_FIRST.schema})
    async def list_bot_matches(self, bot_id: str) -> Response:
        """List a bot's running and ended matches, newest first."""
        limit, below = number("limit", _LIMIT), NEWEST_FIRST.asked()
        competition = (director := self._director(bot_id)).competition
        tournaments = dict(competition.tournaments)  # One may be deleted meanwhile.
        found = await latest_of_bot(competition, director.history, bot_id, below, limit + 1)
        matches, cursor = NEWEST_FIRST.page(found, limit, position_of)
        shown = (views.match(one, tournaments.get(one.series)) for one in matches)
        return reply(models.MatchList(await encoded(shown, competition.spare.slices()), cursor))

    def _admit_owner(self, bot_id: str) -> Director:
        self._access.require_key_of(bot_id)
        self._access.limit(self._changes, self._find(bot_id).id)
        return self._director(bot_id)

    def _find(self, bot_id: str) -> Bot:
        return self._director(bot_id).competition.bots[bot_id]

    def _director(self, bot_id: str) -> Director:
        if (director := self._access.director_of_bot(bot_id)) is None:
            raise Problem(404, f"there is no bot {bot_id[:16]!r}")  # A key may follow an id.
        return director


def _name_key(bot: Bot) -> bytes:
    return bot.name.casefold().encode()


def _with_key(bot: Bot, key: str, game: str, status: int) -> Response:
    response = reply(models.BotWithKey(views.bot(bot, game, with_url=True), key), status)
    response.headers["Cache-Control"] = "no-store"
    return response
