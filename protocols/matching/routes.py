"""`/api/v1/queues`, which the leader answers."""

import hashlib
from urllib.parse import urlencode

from quart import Blueprint, Response, request

from actors.matching.matchmaker import Matchmaker
from actors.matching.messages import Cause, Count, Join, Leave, Look, Match, Place, Status
from actors.players.passes import Passes
from protocols.api.access import checks_its_own_access
from protocols.api.auditing import not_audited
from protocols.api.contract import Contract
from protocols.api.models import Endpoints
from protocols.api.replies import Problem, client_address, keep_out_of_caches, read_body, reply
from protocols.limits.gate import OverLimit
from protocols.matching import models
from protocols.matching.games import MatchedGames
from protocols.matching.places import NewPlaces, NoQueue
from protocols.players.access import PlayerAccess
from protocols.transport.addresses import Addresses
from protocols.wires.seating import read_name

_PATH = "/api/v1/queues"
_REFUSALS = {
    Cause.QUEUE_FULL: (503, None),
    Cause.ADDRESS_FULL: (429, None),
    Cause.PARTY_FULL: (409, "party"),
    Cause.PARTY_SIZE: (409, "party_size"),
}


class QueueRoutes:
    def __init__(
        self,
        matchmaker: Matchmaker,
        places: NewPlaces,
        games: MatchedGames,
        access: PlayerAccess,
        passes: Passes,
        addresses: Addresses,
    ) -> None:
        self._ask, self._places, self._games = matchmaker.ask, places, games
        self._access, self._passes, self._addresses = access, passes, addresses

    def blueprint(self) -> Blueprint:
        routes = Blueprint("queues", __name__, url_prefix=_PATH)
        routes.get("/<game>")(self.show_queue)
        routes.post("/<game>")(self.join_queue)
        routes.get("/<game>/<place_id>")(self.show_place)
        routes.delete("/<game>/<place_id>")(self.leave_queue)

        @routes.errorhandler(NoQueue)
        async def no_queue(error: NoQueue) -> Response:
            return Problem(404, str(error), "game").response()

        routes.after_request(keep_out_of_caches)
        return routes

    @Contract(models.Queue)
    async def show_queue(self, game: str) -> Response:
        """How many wait for a match of this game, and how many a match takes."""
        size, fill_after_s = self._places.size_of(game), self._places.settings.fill_after_s
        waiting = await self._ask(Count(game))
        return reply(models.Queue(game, waiting, size.full, size.fewest, fill_after_s))

    @not_audited
    @checks_its_own_access
    @Contract(models.QueuePlace, models.NewPlace, 201, credentials=["player", ""])
    async def join_queue(self, game: str) -> Response:
        """Take a place in the queue. Then read it every second, until it is matched."""
        new, player = await read_body(models.NewPlace), await self._access.caller()
        name, party = read_name(new.name), (new.party, new.party_size)
        try:
            place = await self._places.make(game, client_address(), player, name, party)
        except OverLimit as why:
            raise Problem(429, str(why)) from None
        status: Status = await self._ask(Join(place))
        if isinstance(cause := status.outcome, Cause):
            code, field = _REFUSALS.get(cause, (409, None))
            raise Problem(code, cause.text, field)
        response = await self._show(game, status, 201)
        response.headers["Location"] = self._addresses.location(f"{_PATH}/{game}/{place.id}")
        return response

    @Contract(models.QueuePlace)
    async def show_place(self, game: str, place_id: str) -> Response:
        """A place, with its match once it has one. A place that nobody reads is cancelled."""
        self._places.size_of(game)
        return await self._show(game, await self._ask(Look(place_id)))

    @not_audited
    @checks_its_own_access
    @Contract(models.QueuePlace, credentials=[""])
    async def leave_queue(self, game: str, place_id: str) -> Response:
        """Give up a place. If it has been matched already, the answer says so."""
        await self.show_place(game, place_id)  # It must be this queue's.
        return await self._show(game, await self._ask(Leave(place_id)))

    async def _show(self, game: str, status: Status | None, code: int = 200) -> Response:
        if status is None or (place := status.place).kind != game:
            raise Problem(404, "there is no such place in this queue; join it again", "place_id")
        shown = models.QueuePlace(place.id, game, status.state, round(status.waited_s, 1))
        if status.party:
            shown.party = models.QueueParty(place.party_size, status.party)
        if isinstance(status.outcome, Match):
            shown.match = await self._directions(place, status.outcome)
        elif status.outcome is not None:
            shown.cause, shown.detail = status.outcome, status.outcome.text
        return reply(shown, code)

    async def _directions(self, place: Place, match: Match) -> models.QueueMatch:
        if (facts := await self._games.show(match.game_id, request.host)) is None:
            raise Problem(404, "that place's match is over; join the queue again", "place_id")
        # With a key, whoever opens the address twice takes the same seat twice.
        key = hashlib.sha256(f"seat {place.id}".encode()).hexdigest()[:32]
        query = {"invitation": match.invitation, "seat": key, "name": place.name}
        if place.player:
            query["pass"] = await self._passes.issue(place.player)
        websocket = facts.websocket and f"{facts.websocket}&{urlencode(query)}"
        udp_name = facts.udp and f"{match.invitation}:{query.get('pass', place.name)}"
        endpoints = Endpoints(facts.udp, websocket)
        return models.QueueMatch(match.game_id, match.invitation, endpoints, udp_name)
