"""Keeps a game's list of which known players have held which seats.

A seat stays its first player's, whoever takes it over. Those who leave stay on the list with the
score that they had, so that leaving hides no loss.
"""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from actors.storage.formats import Holder
from actors.storage.journal import Journal
from worlds.contract.world import Seat

_DEPARTED_KEPT = 50  # A game may go on for ever, and its record is written whole.


def add_holder(journal: Journal, player: str, seat: Seat) -> None:
    holder = Holder(player=player, seat=seat, joined_tick=journal.tick)
    journal.change_record(holders=(*journal.record.holders, holder))


def release_holders(
    journal: Journal, seats: Collection[Seat], scores: Mapping[Seat, int], *, quit: bool
) -> None:
    holders = journal.record.holders
    if not (leaving := [one for one in holders if one.left_tick is None and one.seat in seats]):
        return
    departed = [one for one in holders if one.left_tick is not None]
    for one in leaving if journal.record.started else ():
        # A player has one departure, or coming and going would push the others off the list.
        own = [other for other in departed if other.player == one.player]
        departed = [other for other in departed if other not in own]
        joined_tick = min(other.joined_tick for other in (one, *own))
        facts = {"score": scores.get(one.seat, 0), "left_tick": journal.tick, "quit": quit}
        departed.append(replace(one, joined_tick=joined_tick, **facts))
    seated = [one for one in holders if one.left_tick is None and one not in leaving]
    journal.change_record(holders=(*departed[-_DEPARTED_KEPT:], *seated))
