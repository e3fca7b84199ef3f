"""What the competition's routes share: the running competition, and who may do what in it."""

import hmac
from collections.abc import Collection

from quart import Blueprint, Response

from actors.competition.director import Director
from actors.competition.history import Deleted
from actors.competition.records import Bot
from actors.competition.roster import Conflict
from actors.competition.settings import CompetitionSettings
from actors.competition.state import NOT_RUNNING
from actors.operators.scopes import Scope
from actors.runtime.kind import Unavailable
from protocols.api.access import bearer, has_scope
from protocols.api.auditing import note_caller
from protocols.api.bot_urls import refuse_forbidden, vet_operators_url
from protocols.api.replies import Problem, client_address
from protocols.competition.caller_limit import CallerLimit
from protocols.limits.networks import subscriber_of
from protocols.wires.options import WireOptions
from protocols.wires.polling.bot_url import read_bot_url


def new_blueprint(name: str) -> Blueprint:
    routes = Blueprint(name, __name__, url_prefix="/api/v1")

    @routes.errorhandler(Conflict)
    async def explain(error: Conflict) -> Response:
        return Problem(409, str(error), error.field).response()

    @routes.errorhandler(Deleted)
    async def not_found(error: Deleted) -> Response:
        return Problem(404, f"there is no tournament {str(error)!r}").response()

    return routes


def is_organiser() -> bool:
    return has_scope(Scope.COMPETITIONS_MANAGE)


def _client() -> str:
    return str(subscriber_of(client_address()))


def _plainly_spaced(code: str) -> bytes:
    """A pasted code may have no-break spaces, which nobody sees or types."""
    return " ".join(code.split()).encode()


class CompetitionAccess:
    def __init__(
        self, settings: CompetitionSettings, options: WireOptions, built_in: Collection[str]
    ) -> None:
        """`built_in` has what may stand in place of a bot's URL."""
        self.settings, self._options = settings, options
        self.guard, self.built_in = options.guard, built_in
        self.running: Director | None = None
        self.excuse = NOT_RUNNING
        # A whole class may share one address.
        self._guesses = CallerLimit("wrong invitation codes", burst=30, interval_s=2)

    @property
    def director(self) -> Director:
        if self.running is None:
            raise Unavailable(self.excuse)
        return self.running

    def limit(self, limit: CallerLimit, caller: str | None = None) -> None:
        """By the client's address, if no caller is named."""
        if self._options.rate_limits and not is_organiser():
            limit.take(_client() if caller is None else caller)

    def require_invitation(self, offered: str | None) -> None:
        if not (code := _plainly_spaced(self.settings.invitation)):
            closed = "sign-up is closed: the setting competition.invitation opens it"
            raise Problem(403, closed, "invitation")
        if not offered:
            raise Problem(403, "send the organiser's invitation code", "invitation")
        self._guesses.check(_client())  # Or a right guess would still show.
        if not hmac.compare_digest(_plainly_spaced(offered), code):
            self.limit(self._guesses)
            raise Problem(403, "that is not the invitation code", "invitation")

    def key_holder(self) -> Bot:
        if (key := bearer()) is None:
            raise Problem(401, "send the bot's key as `Authorization: Bearer KEY`", "Authorization")
        if (bot := self.director.roster.holder_of(key)) is None:
            raise Problem(401, "that is not the key of any bot", "Authorization")
        note_caller("bot", bot.id)
        return bot

    def require_key_of(self, bot_id: str) -> None:
        if not is_organiser() and self.key_holder().id != bot_id:
            raise Problem(401, "that is the key of another bot", "Authorization")

    async def vet(self, url: str) -> str:
        """Refuses early what every connection would. A name that does not resolve yet may pass."""
        url = url.strip()
        if is_organiser():
            await vet_operators_url(url, self.built_in, self.guard)
        else:
            await refuse_forbidden(read_bot_url(url).host, self.guard)
        return url
