"""The routes for the ladder and for tournaments."""

import math
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from quart import Blueprint, Response, request

from actors.competition.director import Director
from actors.competition.history import Deleted
from actors.competition.ladder import ranked
from actors.competition.latest import Position, latest_on_ladder
from actors.competition.records import Format, Limits, MatchState, Tournament
from actors.operators.scopes import Scope
from actors.runtime.spare_time import SpareTime
from protocols.api.access import is_admin, needs
from protocols.api.arguments import choice
from protocols.api.bot_urls import vet_operators_urls
from protocols.api.contract import Contract
from protocols.api.replies import Problem, read_body, reply
from protocols.competition import models, views
from protocols.competition.access import GAME_QUERY, CompetitionAccess, new_blueprint
from protocols.competition.bodies import as_json, encoded, json_reply, new_body_cache
from protocols.competition.exports import CSV_TYPE, FORMAT, as_csv, csv_reply, wants_csv
from protocols.competition.paging import BY_NUMBER, NEWEST_FIRST, asked_limit, by_rank
from protocols.competition.tournament_view import TournamentView
from protocols.transport.addresses import Addresses
from protocols.wires.polling.poller import check_url
from worlds.contract.settings import BadSetting

_LATEST_MATCHES = 20
_TABLE_QUERY = {**FORMAT, **BY_NUMBER.query}
_MATCH_QUERY: dict[str, dict[str, Any]] = {
    "bot": {"type": "string"},
    "state": {"enum": [*MatchState]},
    **BY_NUMBER.query,
}
_GAMES = {"type": "boolean", "default": True, "description": "False leaves rows' `games` empty."}


class ContestRoutes:
    def __init__(self, access: CompetitionAccess, addresses: Addresses, spare: SpareTime) -> None:
        self._access, self._addresses, self._slices = access, addresses, spare.slices
        self._bodies = new_body_cache()

    def blueprint(self) -> Blueprint:
        routes = new_blueprint("contests")
        routes.get("/leaderboards/<game>")(self.show_leaderboard)
        routes.get("/ladders/<game>")(self.show_ladder)
        routes.get("/tournaments")(self.list_tournaments)
        routes.post("/tournaments")(self.create_tournament)
        routes.get("/tournaments/<tournament_id>")(self.show_tournament)
        routes.delete("/tournaments/<tournament_id>")(self.cancel_tournament)
        routes.get("/tournaments/<tournament_id>/matches")(self.list_tournament_matches)
        routes.get("/tournaments/<tournament_id>/standings")(self.show_standings)
        return routes

    @Contract(models.Leaderboard, query=_TABLE_QUERY, also=CSV_TYPE)
    async def show_leaderboard(self, game: str) -> Response:
        """Show the ladder of the game that competitions are held in."""
        if game != self._access.default_game:
            raise Problem(404, f"there is no game {game[:40]!r}")
        return await self.show_ladder(game)

    @Contract(models.Leaderboard, query=_TABLE_QUERY, also=CSV_TYPE)
    async def show_ladder(self, game: str) -> Response:
        """Show a game's ladder of bots."""
        if game not in self._access.games:
            raise Problem(404, f"no game {game[:40]!r} has a ladder")
        director = self._access.director(game)
        competition, slices = director.competition, self._slices()
        await slices.pace()
        rows, cursor = by_rank(ranked(competition.bots.values()), BY_NUMBER.asked(), asked_limit())
        rungs = (views.rung(*row) for row in rows)
        if wants_csv():
            return csv_reply(await as_csv(models.Rung, rungs, slices), "ladder")
        latest = (views.match(one, None) for one in latest_on_ladder(competition, _LATEST_MATCHES))
        standings, matches = await encoded(rungs, slices), await encoded(latest, slices)
        return reply(
            models.Leaderboard(game, director.ladder.is_running, standings, matches, cursor)
        )

    @Contract(models.TournamentList, query={**NEWEST_FIRST.query, **GAME_QUERY})
    async def list_tournaments(self) -> Response:
        """List tournaments, newest first."""
        director = self._access.director(request.args.get("game"))
        below, slices = NEWEST_FIRST.asked(), self._slices()
        older = [one for one in director.competition.tournaments.values() if _position(one) < below]
        older.sort(key=_position, reverse=True)
        records, cursor = NEWEST_FIRST.page(older, asked_limit(), _position)
        summaries = []
        for record in records:
            await slices.pace()
            with suppress(Deleted):
                done = await director.history.matches_done(record)
                summaries.append(views.tournament_summary(record, director.game, done))
        return reply(models.TournamentList(summaries, cursor))

    @needs(Scope.COMPETITIONS_MANAGE)
    @Contract(models.Tournament, models.NewTournament, 201)
    async def create_tournament(self) -> Response:
        """Start a tournament."""
        new = await read_body(models.NewTournament)
        director = self._access.director(new.game)
        listed = None if new.entrants is None else await self._checked(new.entrants, director.game)
        format = Format(**{name: getattr(new, name) for name in Format.__struct_fields__})
        settings = director.match_rules.settings(new.settings or {})
        director.match_rules.check_format(settings, format)
        limits = _limits(new, director)
        entries = director.tournaments.entries(listed, stranger=not is_admin())
        tournament = await director.tournaments.open(
            new.name, entries, format, settings, new.seed, limits
        )
        response = json_reply(await self._whole(tournament.id), 201)
        response.location = self._addresses.location(f"/api/v1/tournaments/{tournament.id}")
        return response

    @Contract(models.Tournament, query={"games": _GAMES})
    async def show_tournament(self, tournament_id: str) -> Response:
        """Show a tournament with its standings, groups and bracket."""
        with_games = choice("games", ["true", "false"]) != "false"
        return json_reply(await self._whole(tournament_id, with_games=with_games))

    @needs(Scope.COMPETITIONS_MANAGE)
    @Contract(models.Tournament)
    async def cancel_tournament(self, tournament_id: str) -> Response:
        """Stop a tournament. Its results so far stay. Cancelling it again changes nothing."""
        await self._director(tournament_id).tournaments.cancel(tournament_id)
        return json_reply(await self._whole(tournament_id))

    @Contract(models.MatchList, query=_MATCH_QUERY)
    async def list_tournament_matches(self, tournament_id: str) -> Response:
        """List a tournament's matches in order, or those of one bot."""
        bot, state = request.args.get("bot"), choice("state", [*MatchState])
        past, limit = BY_NUMBER.asked(), asked_limit()

        async def make() -> bytes:
            found = await self._director(tournament_id).history.matches(
                tournament := self._find(tournament_id),
                bot_id=bot,
                state=MatchState(state) if state else None,
                past=past,
                most=limit and limit + 1,
            )
            matches, cursor = BY_NUMBER.page(found, limit, lambda match: match.number)
            shown = await encoded((views.match(one, tournament) for one in matches), self._slices())
            return as_json(models.MatchList(shown, cursor))

        return json_reply(
            await self._body(tournament_id, ("matches", bot, state, past, limit), make)
        )

    @Contract(models.Standings, query=_TABLE_QUERY, also=CSV_TYPE)
    async def show_standings(self, tournament_id: str) -> Response:
        """Export a tournament's standings, with links to the replays."""
        base_url, is_csv = self._addresses.as_reached_by(request.host).http, wants_csv()
        past, limit = BY_NUMBER.asked(), asked_limit()

        async def make() -> bytes:
            view = await self._view(tournament_id)
            await (slices := self._slices()).pace()
            page, cursor = by_rank(view.standings(), past, limit)
            rows = (view.linked_row(*row, base_url) for row in page)
            if is_csv:
                return await as_csv(models.LinkedRow, rows, slices)
            return as_json(models.Standings(await encoded(rows, slices), cursor))

        body = await self._body(tournament_id, ("standings", base_url, is_csv, past, limit), make)
        return csv_reply(body, f"standings-{tournament_id}") if is_csv else json_reply(body)

    async def _whole(self, tournament_id: str, *, with_games: bool = True) -> bytes:
        async def make() -> bytes:
            game = self._director(tournament_id).game
            view = await self._view(tournament_id, with_games=with_games)
            return as_json(await view.whole(game, self._slices()))

        return await self._body(tournament_id, ("whole", with_games), make)

    async def _body(
        self, tournament_id: str, which: Hashable, make: Callable[[], Awaitable[bytes]]
    ) -> bytes:
        """It is made again only after a change, and an ended tournament has none."""
        live = self._director(tournament_id).competition.live.get(tournament_id)
        version = math.inf if live is None else live.version
        return await self._bodies.get((tournament_id, which), make, version)

    def _find(self, tournament_id: str) -> Tournament:
        return self._director(tournament_id).competition.tournaments[tournament_id]

    def _director(self, tournament_id: str) -> Director:
        if (found := self._access.director_of_tournament(tournament_id)) is None:
            raise Problem(404, f"there is no tournament {tournament_id[:40]!r}")
        return found

    async def _view(self, tournament_id: str, *, with_games: bool = True) -> TournamentView:
        series = await self._director(tournament_id).history.series(self._find(tournament_id))
        await self._slices().pace()
        return TournamentView(self._find(tournament_id), series, with_games=with_games)

    async def _checked(
        self, entrants: list[models.NewEntrant], game: str
    ) -> list[tuple[str, str | None]]:
        built_in = self._access.games[game].built_in
        listed, slices = (
            [(one.name, one.url and one.url.strip()) for one in entrants],
            self._slices(),
        )
        for index, (_, url) in enumerate(listed):
            await slices.pace()
            try:
                if url is not None:
                    check_url(url, built_in)
            except BadSetting as error:
                raise error.under(f"entrants[{index}]") from None
        urls = {f"entrants[{index}]": url for index, (_, url) in enumerate(listed) if url}
        await vet_operators_urls(urls, built_in, self._access.guard)
        return listed


def _limits(new: models.NewTournament, director: Director) -> Limits | None:
    given = {name: value for name in Limits.__struct_fields__ if (value := getattr(new, name))}
    if director.limits is not None:
        return replace(director.limits, **given)
    if given:
        length = director.match_rules.length_setting
        raise BadSetting(
            min(given), f"not for {director.game}, whose setting {length} ends a match"
        )
    return None


def _position(tournament: Tournament) -> Position:
    return round(tournament.created_at * 1e6), 0, tournament.id
