"""Signing up, changing and withdrawing bots. The caller has checked their URLs."""

import hashlib
import hmac
import secrets
from collections.abc import Mapping

from msgspec.structs import replace

from actors.competition.entries import follow_roster
from actors.competition.records import Bot
from actors.competition.state import CompetitionState
from worlds.contract.names import folded, read_name


class Conflict(Exception):
    """The competition's state does not allow this. The message says why."""

    def __init__(self, reason: str, field: str | None = None) -> None:
        super().__init__(reason)
        self.field = field


def new_id() -> str:
    return secrets.token_hex(8)


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()  # A key is random, so it needs no slow hash.


def _new_key(bot_id: str, secret: str | None) -> str:
    """Random, unless it is to follow from a `secret`, so that it can be made a second time."""
    seed = secret.encode() if secret else secrets.token_bytes(16)
    return f"{bot_id}.{hmac.new(seed, bot_id.encode(), 'sha256').hexdigest()[:32]}"


def _check_unchanged(
    bot: Bot, previous: Mapping[str, str], wanted: Mapping[str, str | None]
) -> None:
    """A change that has been made already is no conflict, since its reply may have been lost."""
    for field, value in previous.items():
        if getattr(bot, field) not in (value, wanted[field]):
            why = f"previous.{field}: the bot has been given another since you read it"
            raise Conflict(why, f"previous.{field}")


class Roster:
    def __init__(self, competition: CompetitionState, most: int) -> None:
        self._competition, self.most = competition, most

    @property
    def signed_up(self) -> list[Bot]:
        return [bot for bot in self._competition.bots.values() if not bot.built_in]

    @property
    def is_full(self) -> bool:
        return len(self.signed_up) >= self.most

    def holder_of(self, key: str) -> Bot | None:
        bot = self._competition.bots.get(key.partition(".")[0])
        return bot if bot and hmac.compare_digest(bot.key_hash, _hashed(key)) else None

    def keyed_from(self, bot_id: str, secret: str | None) -> tuple[Bot, str] | None:
        """The bot and its present key, if that was made from this secret."""
        bot = self.holder_of(key := _new_key(bot_id, secret))
        return (bot, key) if bot else None

    def named(self, name: str) -> Bot | None:
        wanted = folded(name)
        return next(
            (bot for bot in self._competition.bots.values() if folded(bot.name) == wanted), None
        )

    async def add_opponents(self, urls: Mapping[str, str]) -> None:
        """By id. Each is named by its URL."""
        async with self._competition.changing() as change:
            for bot_id, url in urls.items():
                if bot_id not in self._competition.bots:
                    change.put(Bot(id=bot_id, name=url, url=url, stranger=False))

    async def sign_up(
        self, name: str, url: str, *, stranger: bool, secret: str | None = None
    ) -> tuple[Bot, str]:
        """The bot and its key, of which only a hash is kept. The same `secret` gets both again."""
        name, key = read_name(name), _new_key(bot_id := new_id(), secret)
        async with self._competition.changing() as change:
            if (taken := self.named(name)) and (first := self.keyed_from(taken.id, secret)):
                if taken.url != url:
                    why = f"you have signed {name!r} up with another URL; give that to get its key"
                    raise Conflict(why, "url")
                return first
            if self.is_full:
                raise Conflict(f"sign-up is full: competition.max_bots is {self.most}")
            self._check_free(name, bot_id)
            bot = Bot(id=bot_id, name=name, url=url, stranger=stranger, key_hash=_hashed(key))
            change.put(bot)
        return bot, key

    async def amend(
        self,
        bot_id: str,
        name: str | None,
        url: str | None,
        *,
        stranger: bool,
        previous: Mapping[str, str] | None = None,
    ) -> Bot:
        """A URL is as trusted as whoever first gave it: a form may send it back unchanged.

        `previous` has, by field, what the caller takes the bot to have now.
        """
        async with self._competition.changing() as change:
            bot = self._changeable(bot_id)
            name = None if name is None else read_name(name)
            _check_unchanged(bot, previous or {}, {"name": name, "url": url})
            if name is not None and name != bot.name:
                bot = replace(bot, name=name)
                self._check_free(bot.name, bot_id)
                await self._check_free_in_tournaments(bot)
                change.put(bot)
                await follow_roster(self._competition, change)
            if url is not None and url != bot.url:
                bot = replace(bot, url=url, stranger=stranger)
            change.put(bot)
        return bot

    async def replace_key(self, bot_id: str, secret: str | None = None) -> tuple[Bot, str]:
        key = _new_key(bot_id, secret)
        async with self._competition.changing() as change:
            change.put(bot := replace(self._changeable(bot_id), key_hash=_hashed(key)))
        return bot, key

    async def withdraw(self, bot_id: str) -> Bot:
        async with self._competition.changing() as change:
            change.delete(bot := self._changeable(bot_id))
            await follow_roster(self._competition, change)
        return bot

    def _changeable(self, bot_id: str) -> Bot:
        if (bot := self._competition.bots.get(bot_id)) is None:
            raise Conflict("the bot has withdrawn")
        if bot.built_in:
            raise Conflict("a built-in opponent cannot be changed")
        return bot

    def _check_free(self, name: str, bot_id: str) -> None:
        if (other := self.named(name)) is not None and other.id != bot_id:
            raise Conflict(f"the name {other.name!r} is taken", "name")

    async def _check_free_in_tournaments(self, bot: Bot) -> None:
        """They also list bots that have withdrawn, or have never signed up."""
        slices = self._competition.spare.slices()
        for tournament in map(self._competition.tournaments.__getitem__, self._competition.live):
            await slices.pace()
            names = dict(tournament.names)
            is_renamed = names.pop(bot.id, bot.name) != bot.name
            if is_renamed and folded(bot.name) in map(folded, names.values()):
                raise Conflict(f"the name {bot.name!r} is taken in {tournament.name!r}", "name")
