"""The standings as the organisers' page defines them, rival by rival, to check the fast ones."""

from fractions import Fraction

from actors.competition.records import MatchState
from actors.competition.tables import Tally, lots


def merit(player):
    return not player.absent, player.score


def place_of(player, match):
    return 1 + sum(merit(other) > merit(player) for other in match.players)


def tally(bot, rivals, matches):
    found = Tally(bot)
    for match in sorted(matches, key=lambda one: one.number):
        player = next((one for one in match.players if one.bot == bot), None)
        if player is None or match.state is not MatchState.FINISHED:
            continue
        others = [one for one in match.players if one is not player]
        if place_of(player, match) > 1:
            found.lost += 1
        elif any(merit(one) == merit(player) for one in others):
            found.drawn += 1
        else:
            found.won += 1
        found.score += player.score
        for rival in (one for one in others if one.bot in rivals):
            found.conceded += rival.score
            if not player.absent:
                found.points += 3 * (merit(player) > merit(rival)) + (merit(player) == merit(rival))
        if match.game and not player.absent:
            found.games.append(match.game)
    return found


def tables(tournament, matches):
    lot, played = lots(tournament), [match for match in matches if match.round == 0]

    def table(group):
        tallies = [tally(bot, group, played) for bot in group]

        def order(one):
            level = [other.bot for other in tallies if other.points == one.points]
            among = tally(one.bot, level, played).points
            return -one.points, -among, -one.margin, -one.score, lot[one.bot]

        return sorted(tallies, key=order)

    return list(map(table, tournament.groups))


def seeding(tournament, group_tables):
    lot = lots(tournament)

    def order(placed):
        place, one = placed
        played = max(one.played, 1)
        return place, Fraction(-one.points, played), Fraction(-one.margin, played), lot[one.bot]

    placed = [one for table in group_tables for one in enumerate(table)]
    return [one.bot for _, one in sorted(placed, key=order)]
