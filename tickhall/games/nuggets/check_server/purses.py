"""Keeps count of the gold, and judges each GOLD message and the summary."""

import re
from collections import Counter
from collections.abc import Sequence

from tickhall.conformance.check import Check
from tickhall.games.nuggets.check_server import rules
from tickhall.games.nuggets.check_server.client import Client, Gold

_TOTAL = 250
_LARGEST_PILE = 9


class Purses:
    def __init__(self, plays_cs50: bool) -> None:
        self._plays_cs50 = plays_cs50
        self._purses: Counter[Client] = Counter()
        self._total: int | None = None  # By the server's first word on it.
        self._counts = {0}  # Each total of gold found that there has been.
        self._last_told: dict[Client, int] = {}
        self._told_of_others: set[Client] = set()
        self._is_sure = True  # False once a find has gone untold.

    def judge(self, check: Check, client: Client, piles: int = 0) -> None:
        """Judges the GOLD that this client has been sent, having just taken so many piles."""
        golds, client.golds = client.golds, []
        finds = sum(gold.found > 0 for gold in golds)
        if piles or finds:
            problem = f"{client.party} took {piles} piles, and was told of {finds} finds."
            is_right = 0 < finds <= piles
            self._is_sure &= check.expect(rules.COLLECT, is_right, problem, parties=[client.party])
        for gold in golds if self._is_sure else ():
            self._count(check, client, gold)
            if gold.found and finds == piles and not self._plays_cs50:
                problem = f"A pile held {gold.found} pieces."
                is_small = gold.found <= _LARGEST_PILE
                check.expect(rules.PILE_SIZE, is_small, problem, parties=[client.party])

    def _count(self, check: Check, client: Client, gold: Gold) -> None:
        self._purses[client] += gold.found
        self._counts.add(found := self._purses.total())
        if self._total is None:
            self._total = gold.remaining + found
            problem = f"The game has {self._total} pieces, by its first GOLD."
            check.expect(rules.TOTAL, self._total == _TOTAL, problem, parties=[client.party])
        right = Gold(gold.found, self._purses[client], self._total - found)
        evidence = {"expected": _text(right), "got": _text(gold), "parties": [client.party]}
        if client.letter:
            problem = f"{client.party} was told of the wrong purse."
            check.expect(rules.PURSE, gold.purse == right.purse, problem, **evidence)
        # Word of another player's find may have been on its way during the next.
        is_right = self._total - gold.remaining in ({found} if gold.found else self._counts)
        problem = f"{client.party} was told that the wrong amount remains."
        check.expect(rules.REMAINING, is_right, problem, **evidence)
        if client in self._last_told and not gold.found:
            self._told_of_others.add(client)
        self._last_told[client] = gold.remaining

    def out_of_date(self, clients: Sequence[Client]) -> list[Client]:
        """Of those whom the server tells of other players' finds."""
        told = [one for one in clients if one in self._told_of_others and self._is_sure]
        return [one for one in told if self._last_told[one] != self._remaining]

    def judge_news_of_others(self, check: Check, clients: Sequence[Client]) -> None:
        if self._purses.total() and not self._told_of_others:
            check.note(rules.REMAINING, "Players are not told of each other's finds.")
        for client in self.out_of_date(clients):
            problem = f"{client.party} was last told of an amount that is out of date."
            wanted, got = (f"{n} remaining" for n in (self._remaining, self._last_told[client]))
            check.fail(rules.REMAINING, problem, expected=wanted, got=got, parties=[client.party])

    @property
    def _remaining(self) -> int:
        return (self._total or _TOTAL) - self._purses.total()

    def judge_last_find(self, check: Check, finder: Client, piles: int) -> None:
        """The summary may stand in for the last GOLD."""
        finds = sum(gold.found > 0 for gold in finder.golds)
        self.judge(check, finder, piles if finds else 0)
        if finds < piles:
            check.note(rules.COLLECT, "The last find was told by the summary alone.")
            self._purses[finder] += self._remaining
        elif self._is_sure:
            problem = f"The map has no more piles, yet {self._remaining} pieces remain."
            check.expect(rules.TOTAL, not self._remaining, problem, parties=[finder.party])

    def judge_summary(self, check: Check, summary: str, players: Sequence[Client]) -> None:
        """Any layout will do in which a player's letter or name is on a line with its purse."""
        if not self._is_sure:
            check.not_reached(rules.SUMMARY, "the purses are not known, since gold.collect failed")
            return
        right = "".join(f"{one.letter} {self._purses[one]} {one.name}\n" for one in players)
        for player in players:
            owner = rf"\b({player.letter}|{re.escape(player.name.split()[0])})\b"
            lines = [line for line in summary.splitlines() if re.search(owner, line)]
            purses = {int(n) for line in lines for n in re.findall(r"\b[0-9]{1,9}\b", line)}
            problem = f"No line gives the purse of {player.letter}, {self._purses[player]}."
            evidence = {"expected": right, "got": f"{summary}\n", "differences": ()}
            check.expect(rules.SUMMARY, self._purses[player] in purses, problem, **evidence)


def _text(gold: Gold) -> str:
    return "GOLD {} {} {}".format(*gold)
