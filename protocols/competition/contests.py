"""The routes for the ladder and for tournaments."""

from collections.abc import Collection

from quart import Blueprint, Response, request

from actors.competition.records import LADDER, Format, Tournament
from protocols.api.contract import Contract
from protocols.api.replies import Problem, read_body, reply
from protocols.competition import models, views
from protocols.competition.access import CompetitionAccess, new_blueprint
from protocols.competition.exports import CSV_TYPE, FORMAT, csv_reply, wants_csv
from protocols.transport.addresses import Addresses
from protocols.wires.polling.poller import check_url
from worlds.contract.settings import BadSetting

_LATEST_MATCHES = 20


class ContestRoutes:
    def __init__(self, access: CompetitionAccess, addresses: Addresses) -> None:
        self._access, self._addresses = access, addresses

    def blueprint(self) -> Blueprint:
        routes = new_blueprint("contests")
        routes.get("/leaderboards/<game>")(self.show_leaderboard)
        routes.get("/tournaments")(self.list_tournaments)
        routes.post("/tournaments")(self.create_tournament)
        routes.get("/tournaments/<tournament_id>")(self.show_tournament)
        routes.delete("/tournaments/<tournament_id>")(self.cancel_tournament)
        routes.get("/tournaments/<tournament_id>/matches")(self.list_tournament_matches)
        routes.get("/tournaments/<tournament_id>/standings")(self.show_standings)
        return routes

    @Contract(models.Leaderboard, query=FORMAT, also=CSV_TYPE)
    async def show_leaderboard(self, game: str) -> Response:
        """Show the ladder of the game that competitions are held in."""
        director = self._access.director
        if game != director.match_rules.game:
            raise Problem(404, f"only {director.match_rules.game} has a leaderboard")
        rungs = views.rungs(competition := director.competition)
        if wants_csv():
            return csv_reply(models.Rung, rungs, "ladder")
        begun = views.newest_first(competition.matches(LADDER).values())
        shown = begun[
            : _LATEST_MATCHES + sum(one.series == LADDER for one in competition.running.values())
        ]
        matches = [views.match(one, competition) for one in shown]
        return reply(models.Leaderboard(game, director.ladder.is_running, rungs, matches))

    @Contract(models.TournamentList)
    async def list_tournaments(self) -> Response:
        """List tournaments, newest first."""
        records = reversed(self._access.director.tournaments.oldest_first)
        return reply(models.TournamentList([self._view(one).summary() for one in records]))

    @Contract(models.Tournament, models.NewTournament, 201)
    async def create_tournament(self) -> Response:
        """Start a tournament."""
        new = await read_body(models.NewTournament)
        director = self._access.director
        listed = None if new.entrants is None else _checked(new.entrants, self._access.built_in)
        format = Format(**{name: getattr(new, name) for name in Format.__struct_fields__})
        settings = director.match_settings(new.settings or {})
        entries = director.tournaments.entries(listed)
        tournament = await director.tournaments.open(new.name, entries, format, settings, new.seed)
        response = reply(views.TournamentView(tournament, director.competition).whole(), 201)
        response.location = self._addresses.location(f"/api/v1/tournaments/{tournament.id}")
        return response

    @Contract(models.Tournament)
    async def show_tournament(self, tournament_id: str) -> Response:
        """Show a tournament with its standings, groups and bracket."""
        return reply(self._view(self._find(tournament_id)).whole())

    @Contract(models.Tournament)
    async def cancel_tournament(self, tournament_id: str) -> Response:
        """Stop a tournament. Its results so far stay. Cancelling it again changes nothing."""
        await self._access.director.cancel(self._find(tournament_id).id)
        return await self.show_tournament(tournament_id)

    @Contract(models.MatchList, query={"bot": {"type": "string"}})
    async def list_tournament_matches(self, tournament_id: str) -> Response:
        """List a tournament's matches in order, or those of one bot."""
        competition, bot = self._access.director.competition, request.args.get("bot")
        matches = [
            views.match(match, competition)
            for match in competition.matches(self._find(tournament_id).id).values()
            if bot is None or any(player.bot == bot for player in match.players)
        ]
        return reply(models.MatchList(matches))

    @Contract(models.Standings, query=FORMAT, also=CSV_TYPE)
    async def show_standings(self, tournament_id: str) -> Response:
        """Export a tournament's standings, with links to the replays."""
        tournament = self._find(tournament_id)
        rows = self._view(tournament).standings(self._addresses.as_reached_by(request.host).http)
        if wants_csv():
            return csv_reply(models.LinkedRow, rows, f"standings-{tournament.id}")
        return reply(models.Standings(rows))

    def _find(self, tournament_id: str) -> Tournament:
        if (found := self._access.director.competition.tournaments.get(tournament_id)) is None:
            raise Problem(404, f"there is no tournament {tournament_id[:40]!r}")
        return found

    def _view(self, tournament: Tournament) -> views.TournamentView:
        return views.TournamentView(tournament, self._access.director.competition)


def _checked(
    entrants: list[models.NewEntrant], built_in: Collection[str]
) -> list[tuple[str, str | None]]:
    listed = [(one.name, one.url and one.url.strip()) for one in entrants]
    for index, (_, url) in enumerate(listed):
        try:
            if url is not None:
                check_url(url, built_in)
        except BadSetting as error:
            raise error.under(f"entrants[{index}]") from None
    return listed
