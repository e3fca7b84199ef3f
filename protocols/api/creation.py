"""Creating a game: on a lightly loaded node, and only once for one `Idempotency-Key`."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress

import msgspec
from quart import Response

from actors.cluster.node_info import Peer
from actors.runtime.drafts import Draft
from actors.runtime.kind import Entrant, GameKind
from actors.runtime.lobby import Lobby
from actors.runtime.reports import confirm
from actors.storage.access import PUBLIC, choose_access, new_invitation
from actors.storage.formats import Report
from actors.storage.store import StoreError
from protocols.api import models
from protocols.api.access import is_admin, require_operator
from protocols.api.bot_urls import vet_operators_urls
from protocols.api.idempotency import KEEP_KEYS_S, KEY, idempotency_key, repeatable_secret
from protocols.api.relay import HttpRelay, relayed_request
from protocols.api.replies import Problem, current_guard, read_body
from protocols.cluster.finder import NotFound
from protocols.cluster.peers import NotSent
from worlds.contract.settings import BadSetting


def _draft(kinds: Mapping[str, GameKind], new: models.NewGame, stranger: bool) -> Draft:
    entrants = [Entrant(bot.name, bot.url, stranger) for bot in new.bots or ()]
    draft = Draft(kinds, new.game, new.settings, new.seed, entrants)
    draft.check_room()
    return draft


def _fingerprint(new: models.NewGame) -> str:
    """Usual access is left out, so that a release without it finds the same."""
    values, usual = msgspec.to_builtins(new), msgspec.to_builtins(models.NewGame(new.game))
    for name in ("private", "invitation", "watching", "watch_delay_s"):
        if values[name] == usual[name]:
            del values[name]
    return hashlib.sha256(msgspec.json.encode(values, order="sorted")).hexdigest()


class Creation:
    """One request."""

    def __init__(self, lobby: Lobby, relay: HttpRelay) -> None:
        self._lobby, self._relay, self._membership = lobby, relay, relay.peers.membership
        self._key = idempotency_key()
        # Each token has keys of its own, or it could ask for another's game and invitation.
        self._owner = "" if is_admin() else f"{require_operator().id} "
        self._game_id = ""
        self._draft: Draft | None = None
        self._may_have_ended = self._key is not None
        self._access = PUBLIC
        self.invitation: str | None = None

    async def run(self) -> Report | Response:
        """The game if it is on this node, or else another node's whole answer."""
        await self._choose_access(new := await read_body(models.NewGame))
        if (relayed := relayed_request()) is not None:
            self._game_id = relayed.game_id
            return await self._create_here(new)
        peer = self._relay.finder.lightest(new.game, self._access)
        self._game_id = self._lobby.archive.store.new_game_id(peer.id if peer else "")
        if self._key is not None:
            peer = await self._claim(self._key, new, peer)
        if peer is not None:
            with suppress(NotSent):
                answer = await self._relay.send(peer, self._game_id)
                # It may have begun to drain since we last heard, or be too old to know the game.
                if answer.status_code not in ((400, 503) if peer.info.games is None else (503,)):
                    return answer
        return await self._create_here(new)

    async def _choose_access(self, new: models.NewGame) -> None:
        if new.invitation is not None and not new.private:
            raise BadSetting("invitation", "only goes with a private game")
        if new.private:
            self.invitation = new.invitation or await self._make_invitation()
        self._access = choose_access(self.invitation, new.watching, new.watch_delay_s)

    async def _make_invitation(self) -> str:
        """A repeated request must get the same one, so it is derived from the key and a salt."""
        salt = new_invitation()
        if self._key is None:
            return salt
        registry = self._membership.node_registry
        return await repeatable_secret(registry, f"invitation {self._owner}", self._key, salt)

    async def _claim(self, key: str, new: models.NewGame, peer: Peer | None) -> Peer | None:
        """The first request with a key settles the game's id and node for all that follow."""
        if peer is None or new.game in self._lobby.kinds:
            await self._make_draft(new)  # So that a mistake does not use the key up.
        body = _fingerprint(new)
        ours = f"{self._game_id} {peer.id if peer else self._membership.id} {body}"
        name = f"game {self._owner}" + hashlib.sha256(key.encode()).hexdigest()
        if (first := await self._membership.node_registry.claim(name, ours, KEEP_KEYS_S)) == ours:
            self._may_have_ended = False
            return peer
        self._game_id, node_id, first_body = first.split()
        if first_body != body:
            raise Problem(422, f"that {KEY} was used for another request", KEY)
        with suppress(NotFound):
            return await self._relay.finder.owner_of(self._game_id)
        chosen = [adopter for adopter in self._membership.adopters() if adopter.id == node_id]
        return chosen[0] if chosen else None

    async def _make_draft(self, new: models.NewGame) -> Draft:
        if self._draft is None:
            lobby = self._lobby
            draft = await lobby.spare.in_thread(_draft, lobby.kinds, new, not is_admin())
            urls = {f"bots[{index}]": bot.url for index, bot in enumerate(draft.entrants)}
            await vet_operators_urls(urls, draft.kind.bots, current_guard())
            self._draft = draft
        return self._draft

    async def _create_here(self, new: models.NewGame) -> Report:
        lobby = self._lobby
        if not self._may_have_ended and self._game_id not in lobby.games:
            lobby.check_room()  # A server with no time to spare is slow to lay a game out.
        draft = await self._make_draft(new)
        game = lobby.games.get(self._game_id)
        if game is None and self._may_have_ended:
            if result := await lobby.archive.result(self._game_id):
                return result
            game = lobby.games.get(self._game_id)
        game = game or lobby.start(draft, game_id=self._game_id, access=self._access)
        try:
            return await confirm(lobby, game)
        except StoreError:
            if self._key is None:  # The caller is told that there is no game, and cannot ask again.
                game.end()
            raise
