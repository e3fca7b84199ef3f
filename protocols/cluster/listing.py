"""Gathers the other nodes' live games for one page of a list.

A whole page from each would be most of a large service's games. So each gives a few more than its
share, and is asked for the rest only if its next game might still belong on the page.
"""

import math
from operator import itemgetter
from typing import Any

from msgspec.structs import replace

from actors.storage.store import Query
from protocols.cluster.messages import ListGames
from protocols.cluster.peers import Peers

_SHARES = 2
_GROWTH = 8


async def list_live_games(peers: Peers, query: Query, host: str, shape: Any) -> list[Any]:
    """In order, each as its number and a game of that `shape`."""
    if query.state == "ended" or not (everyone := peers.membership.peers.values()):
        return []
    sign = -1 if query.newest_first else 1
    few = min(query.limit, _SHARES * math.ceil(query.limit / len(everyone)))
    asked = [(peer, ListGames(replace(query, limit=few), host)) for peer in everyone]
    page: list[Any] = []
    while asked:
        answers = await peers.ask_all(asked, list[tuple[int, shape]])
        page += [listed for _, theirs in answers for listed in theirs]
        page.sort(key=itemgetter(0), reverse=query.newest_first)
        del page[query.limit :]
        end = sign * page[-1][0] if len(page) == query.limit else math.inf
        unfinished = [(peer, theirs[-1][0]) for peer, theirs in answers if len(theirs) == few]
        few = min(query.limit, few * _GROWTH)
        asked = [
            (peer, ListGames(replace(query, past=last, limit=few), host))
            for peer, last in unfinished
            if sign * last < end
        ]
    return page
