"""What the competition's routes share: each game's competition, and who may do what in them."""

import hmac
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from quart import Blueprint, Response

from actors.competition.director import Director
from actors.competition.history import Deleted
from actors.competition.records import Bot
from actors.competition.roster import Conflict
from actors.competition.settings import CompetitionSettings
from actors.competition.state import NOT_RUNNING, CompetitionState
from actors.operators.scopes import Scope
from actors.runtime.kind import Unavailable
from protocols.api.access import bearer, has_scope
from protocols.api.auditing import note_caller
from protocols.api.bot_urls import refuse_forbidden, vet_operators_url
from protocols.api.replies import Problem, client_address
from protocols.competition.caller_limit import CallerLimit
from protocols.competition.examiner import Examiner
from protocols.competition.models import GAME_HELP, NO_COMPETITION
from protocols.limits.networks import subscriber_of
from protocols.wires.options import WireOptions
from protocols.wires.polling.bot_url import read_bot_url
from worlds.contract.settings import BadSetting, unknown_name

GAME_QUERY = {"game": {"type": "string", "description": GAME_HELP}}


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


@dataclass
class HostedGame:
    """One game's competition on this node."""

    built_in: Collection[str]  # What may stand in place of a bot's URL.
    examiner: Examiner
    director: Director | None = None
    excuse: str = NOT_RUNNING  # For when it has none.


class CompetitionAccess:
    def __init__(
        self,
        settings: CompetitionSettings,
        options: WireOptions,
        games: Mapping[str, HostedGame],
        default_game: str,
    ) -> None:
        self.settings, self._options, self.guard = settings, options, options.guard
        self.games, self.default_game = games, default_game
        # A whole class may share one address.
        self._guesses = CallerLimit("wrong invitation codes", burst=30, interval_s=2)

    def director(self, game: str | None) -> Director:
        """Raises `BadSetting` or `Unavailable`."""
        if (hosted := self.games.get(self.default_game if game is None else game)) is None:
            raise BadSetting("game", unknown_name(game or "", self.games, NO_COMPETITION))
        if hosted.director is None:
            raise Unavailable(hosted.excuse)
        return hosted.director

    def director_of_bot(self, bot_id: str) -> Director | None:
        return self._search(lambda competition: bot_id in competition.bots)

    def director_of_tournament(self, tournament_id: str) -> Director | None:
        return self._search(lambda competition: tournament_id in competition.tournaments)

    def _search(self, has_it: Callable[[CompetitionState], bool]) -> Director | None:
        """No two games share an id. It is unknown only if every game's competition can say so."""
        for hosted in self.games.values():
            if hosted.director is not None and has_it(hosted.director.competition):
                return hosted.director
        for game in self.games:
            self.director(game)
        return None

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
        director = self.director_of_bot(key.partition(".")[0])
        if director is None or (bot := director.roster.holder_of(key)) is None:
            raise Problem(401, "that is not the key of any bot", "Authorization")
        note_caller("bot", bot.id)
        return bot

    def require_key_of(self, bot_id: str) -> None:
        if not is_organiser() and self.key_holder().id != bot_id:
            raise Problem(401, "that is the key of another bot", "Authorization")

    async def vet(self, url: str, game: str) -> str:
        """Refuses early what every connection would. A name that does not resolve yet may pass."""
        url = url.strip()
        if is_organiser():
            await vet_operators_url(url, self.games[game].built_in, self.guard)
        else:
            await refuse_forbidden(read_bot_url(url).host, self.guard)
        return url
