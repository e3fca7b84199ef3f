"""The places of every queue, as the matchmaker holds them. Nothing here waits.

A person has one waiting place at most. A place gets one outcome, which never changes.
"""

import secrets
import time
from collections import Counter
from itertools import islice

import trio

from actors.matching.grouping import Party
from actors.matching.messages import (
    Cause,
    Match,
    Outcome,
    Place,
    PlaceState,
    Status,
    Sync,
    Synced,
)
from actors.matching.metrics import QueueMetrics
from actors.matching.settings import MatchSettings

PRESENT_S = 5.0  # A place that has been silent for longer is passed over,
SILENT_S = 20.0  # and after this it is cancelled.
SYNCED_AT_ONCE = 250


class _Contact:
    """Who keeps places alive: one client of the API, or a node's agent for all its sockets."""

    __slots__ = ("heard_at", "outcomes", "session")

    def __init__(self, heard_at: float, session: str = "") -> None:
        self.heard_at, self.session = heard_at, session
        self.outcomes: dict[str, Outcome] = {}  # Those that an agent has yet to confirm.


class Entry:
    __slots__ = ("contact", "outcome", "place", "ready_at", "since")

    def __init__(self, place: Place, contact: _Contact) -> None:
        self.place, self.contact = place, contact
        self.since = trio.current_time() - max(0, time.time() - place.since)
        self.ready_at = self.since  # From when it could be matched.
        self.outcome: Outcome | None = None


class Queues:
    def __init__(self, settings: MatchSettings, metrics: QueueMetrics) -> None:
        self.settings, self._metrics = settings, metrics
        self.waiting: dict[str, Entry] = {}
        self.matched: dict[str, list[Entry]] = {}  # By game, while it may have a seat for them.
        self.unsaved: dict[str, Entry | None] = {}  # None: delete its row.
        self.counts: Counter[str] = Counter()  # Of those waiting, by kind.
        self._by_person: dict[str, Entry] = {}
        self._by_address: Counter[str] = Counter()
        self._parties: dict[tuple[str, str], list[Entry]] = {}
        self._with_match: dict[str, Entry] = {}
        self._game_of: dict[str, str] = {}  # By player.
        self._cancelled: dict[str, Entry] = {}  # The latest, so that their clients can learn why.
        self._agents: dict[str, _Contact] = {}

    def restore(self, place: Place, match: Match | None) -> None:
        """It is passed over until its client is heard from again."""
        entry = Entry(place, _Contact(trio.current_time() - PRESENT_S))
        if match is not None:
            self._keep_match(entry, match)
        elif self._admit(entry).outcome is not None:
            self.unsaved[place.id] = None

    def join(self, place: Place) -> Status:
        if (entry := self._admit(Entry(place, _Contact(trio.current_time())))).outcome is None:
            self.unsaved[place.id] = entry
        return self._status(entry)

    def look(self, place_id: str) -> Status | None:
        if (entry := self._find(place_id)) is None:
            return None
        entry.contact.heard_at = trio.current_time()
        return self._status(entry)

    def leave(self, place_id: str) -> Status | None:
        if (entry := self.waiting.get(place_id)) is not None:
            self._cancel(entry, Cause.LEFT)
        return self.look(place_id)

    def sync(self, news: Sync) -> Synced:
        if (agent := self._agents.get(news.agent)) is None:
            agent = self._agents[news.agent] = _Contact(0, secrets.token_hex(8))
        agent.heard_at = trio.current_time()
        for place_id in news.gone:
            self.leave(place_id)
            agent.outcomes.pop(place_id, None)
        for place in news.joined:
            entry = self._find(place.id) or self._admit(Entry(place, agent))
            entry.contact = agent
            if entry.outcome is not None:
                agent.outcomes[place.id] = entry.outcome
        return Synced(agent.session, dict(islice(agent.outcomes.items(), SYNCED_AT_ONCE)))

    def review(self, entry: Entry, now: float) -> Party | None:
        """Cancels a place whose time is up. Returns the party that it leads, if that can play."""
        place = entry.place
        if entry.outcome is not None:
            return None
        if now - entry.contact.heard_at >= SILENT_S:
            self._cancel(entry, Cause.SILENT)
        elif now - entry.since >= self.settings.longest_wait_s:
            self._cancel(entry, Cause.TIMED_OUT)
        elif not place.party:
            if self._can_play(entry, now):
                return Party((place.id,), place.rating, now - entry.ready_at)
        elif (members := self._members(entry))[0] is entry:
            present = [one for one in members if self._can_play(one, now)]
            if len(present) == place.party_size:
                rating = sum(one.place.rating for one in members) / len(members)
                return Party(tuple(one.place.id for one in members), rating, self._wait(entry, now))
        return None

    def withdraw(self, party: Party) -> list[Entry]:
        """Takes a party out of its queue for a match, unless one of them has left since."""
        if not all(place_id in self.waiting for place_id in party.places):
            return []
        entries, now = [self.waiting[place_id] for place_id in party.places], trio.current_time()
        for entry in entries:
            self._metrics.waits.labels(entry.place.kind).observe(now - entry.since)
            self._remove(entry)
            self.unsaved.pop(entry.place.id, None)
            self._with_match[entry.place.id] = entry
        return entries

    def announce(self, entry: Entry, match: Match) -> None:
        """For a withdrawn place, once the store has its match."""
        self._metrics.ended.labels(entry.place.kind, "matched").inc()
        self._keep_match(entry, match)
        entry.contact.outcomes[entry.place.id] = match

    def holds_someone_back(self, game_id: str) -> bool:
        return any(one.place.player in self._by_person for one in self.matched[game_id])

    def release(self, game_id: str, still_seated: set[str]) -> None:
        """Forgets a match's other players, so that they can be matched again."""
        staying = []
        for entry in self.matched.pop(game_id):
            player = entry.place.player
            if player in still_seated:
                staying.append(entry)
                continue
            del self._with_match[entry.place.id]
            self.unsaved[entry.place.id] = None
            if self._game_of.get(player) == game_id:
                del self._game_of[player]
                if (next_place := self._by_person.get(player)) is not None:
                    next_place.ready_at = trio.current_time()
        if staying:
            self.matched[game_id] = staying

    def forget_silent_agents(self) -> None:
        since = trio.current_time() - SILENT_S
        self._agents = {name: one for name, one in self._agents.items() if one.heard_at > since}

    def _find(self, place_id: str) -> Entry | None:
        found = self.waiting.get(place_id) or self._with_match.get(place_id)
        return found or self._cancelled.get(place_id)

    def _members(self, entry: Entry) -> list[Entry]:
        return self._parties.get((entry.place.kind, entry.place.party), [])

    def _wait(self, entry: Entry, now: float) -> float:
        """A party's wait starts when it is whole."""
        return now - max(one.ready_at for one in self._members(entry) or [entry])

    def _can_play(self, entry: Entry, now: float) -> bool:
        return now - entry.contact.heard_at < PRESENT_S and entry.place.player not in self._game_of

    def _status(self, entry: Entry) -> Status:
        place, state = entry.place, PlaceState.WAITING
        members = self._members(entry) if place.id in self.waiting else []
        if entry.outcome is not None:
            state = PlaceState.MATCHED if isinstance(entry.outcome, Match) else PlaceState.CANCELLED
        elif place.player in self._game_of:
            state = PlaceState.PLAYING
        elif members and len(members) < place.party_size:
            state = PlaceState.GATHERING
        waited_s = self._wait(entry, trio.current_time()) if state is PlaceState.WAITING else 0
        return Status(place, state, waited_s, [one.place.name for one in members], entry.outcome)

    def _admit(self, entry: Entry) -> Entry:
        place = entry.place
        earlier = self._by_person.get(place.person)
        if (cause := self._objection(entry, earlier)) is not None:
            self._end(entry, cause)
            return entry
        if earlier is not None:
            self._cancel(earlier, Cause.REPLACED)
        self.waiting[place.id] = self._by_person[place.person] = entry
        self._count(place, 1)
        if place.party:
            self._parties.setdefault((place.kind, place.party), []).append(entry)
        return entry

    def _objection(self, entry: Entry, earlier: Entry | None) -> Cause | None:
        place, settings = entry.place, self.settings
        others = [one for one in self._members(entry) if one is not earlier]
        if earlier is not None and earlier.place.since > place.since:
            return Cause.REPLACED  # A new leader hears of places in any order.
        if others and others[0].place.party_size != place.party_size:
            return Cause.PARTY_SIZE
        if len(others) >= place.party_size:
            return Cause.PARTY_FULL
        if earlier is None and len(self.waiting) >= settings.max_waiting:
            return Cause.QUEUE_FULL
        from_there = self._by_address[place.address]
        from_there -= earlier is not None and earlier.place.address == place.address
        if place.address and from_there >= settings.max_waiting_per_address:
            return Cause.ADDRESS_FULL
        return None

    def _count(self, place: Place, change: int) -> None:
        self.counts[place.kind] += change
        self._metrics.waiting.labels(place.kind).set(self.counts[place.kind])
        self._by_address[place.address] += change
        if not self._by_address[place.address]:
            del self._by_address[place.address]

    def _remove(self, entry: Entry) -> None:
        place = entry.place
        del self.waiting[place.id], self._by_person[place.person]
        self._count(place, -1)
        if place.party:
            (members := self._members(entry)).remove(entry)
            if not members:
                del self._parties[place.kind, place.party]

    def _cancel(self, entry: Entry, cause: Cause) -> None:
        self._remove(entry)
        self._end(entry, cause)
        entry.contact.outcomes[entry.place.id] = cause
        if not entry.contact.session:
            self.unsaved[entry.place.id] = None

    def _end(self, entry: Entry, cause: Cause) -> None:
        entry.outcome = cause
        self._metrics.ended.labels(entry.place.kind, cause.value).inc()
        self._cancelled[entry.place.id] = entry
        if len(self._cancelled) > self.settings.max_waiting:
            del self._cancelled[next(iter(self._cancelled))]

    def _keep_match(self, entry: Entry, match: Match) -> None:
        entry.outcome, self._with_match[entry.place.id] = match, entry
        self.matched.setdefault(match.game_id, []).append(entry)
        if entry.place.player:
            self._game_of[entry.place.player] = match.game_id
