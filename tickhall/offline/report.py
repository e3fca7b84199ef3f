"""The results of a simulation, in the shape that `--json` prints."""

from pathlib import Path

from msgspec import Struct

from tickhall.offline.intervals import CONFIDENCE, Estimate
from tickhall.offline.plan import Cause, Plan, Played
from tickhall.offline.tally import Tally

OWN_BOTS = "the game's own bots"


class BotResult(Struct):
    name: str
    wins: int
    draws: int
    losses: int
    win_rate: Estimate
    mean_score: Estimate


class Comparison(Struct):
    bot: str
    against: str
    ahead_rate: Estimate  # A tie counts as a half.
    better: str | None  # None if it is too close to call.


class LostMoves(Struct):
    """All but the count is about the first of them."""

    bot: str
    cause: Cause
    count: int
    seed: int
    seat: str
    tick: int
    detail: str
    traceback: str


class Loss(Struct):
    file: str
    bot: str
    seed: int
    seat: str
    lost_by: int


class SimulationReport(Struct):
    game: str
    settings: dict[str, object]
    seed: int
    seeds: int
    games: int
    games_planned: int
    games_stopped: int  # At the limit on turns.
    seconds: float
    ended_early: str | None
    confidence: float
    bots: list[BotResult]
    comparisons: list[Comparison]
    faults: list[LostMoves]
    replays: list[Loss]


def replay_path(plan: Plan, folder: Path, loss: Played) -> Path:
    number = loss.number
    return folder / f"{plan.game}-{plan.seed_of(number)}-{plan.rotation_of(number) + 1}.replay"


def make_report(
    plan: Plan, tally: Tally, folder: Path, seconds: float, ended_early: str | None
) -> SimulationReport:
    names = [*(one.name for one in plan.entrants), OWN_BOTS]
    return SimulationReport(
        game=plan.game,
        settings=plan.settings,
        seed=plan.first_seed,
        seeds=tally.seeds,
        games=tally.games,
        games_planned=plan.games,
        games_stopped=tally.stopped,
        seconds=round(seconds, 2),
        ended_early=ended_early,
        confidence=CONFIDENCE,
        bots=[
            BotResult(
                names[index],
                side.wins,
                side.draws,
                side.games - side.wins - side.draws,
                side.win_share.as_share(),
                side.score.as_mean(),
            )
            for index, side in tally.sides.items()
        ],
        comparisons=_comparisons(tally, names),
        faults=[
            LostMoves(
                names[f.entrant], f.cause, f.count, f.seed, f.seat, f.tick, f.detail, f.traceback
            )
            for f in sorted(tally.faults.values(), key=lambda one: one.entrant)
        ],
        replays=[
            Loss(
                str(replay_path(plan, folder, loss)),
                names[plan.subject],
                plan.seed_of(loss.number),
                loss.seat,
                loss.lost_by,
            )
            for loss in tally.losses
        ],
    )


def _comparisons(tally: Tally, names: list[str]) -> list[Comparison]:
    """The intervals are widened, as by Bonferroni, so that all the verdicts hold together."""
    comparisons = []
    for (one, other), sample in tally.shares.items():
        share = sample.as_share(1 - (1 - CONFIDENCE) / len(tally.shares))
        assert share.low is not None and share.high is not None
        better = names[one] if share.low > 0.5 else names[other] if share.high < 0.5 else None
        comparisons.append(Comparison(names[one], names[other], share, better))
    return comparisons
