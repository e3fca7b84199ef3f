"""Refuses early a URL that the address guard would refuse on every connection."""

from collections.abc import Collection, Mapping
from contextlib import suppress

import trio

from protocols.api.access import is_admin
from protocols.limits.address_guard import REFUSAL, AddressGuard
from protocols.transport.dialling import Forbidden, permitted_addresses
from protocols.wires.polling.bot_url import read_bot_url
from protocols.wires.polling.poller import check_url
from worlds.contract.settings import BadSetting

_LOOK_UP_WITHIN_S = 3.0


async def refuse_forbidden(host: str, guard: AddressGuard) -> None:
    """Raises `BadSetting`. A name that does not resolve yet may pass."""
    try:
        with suppress(OSError), trio.move_on_after(_LOOK_UP_WITHIN_S):
            await permitted_addresses(host, guard.permits)
    except Forbidden:
        raise BadSetting("url", REFUSAL) from None


async def vet_operators_url(url: str, built_in: Collection[str], guard: AddressGuard) -> None:
    """Raises `BadSetting`. Any operator may name a built-in bot, but only the admin any address."""
    check_url(url, built_in)
    if not (url in built_in or is_admin()):
        await refuse_forbidden(read_bot_url(url).host, guard)


async def vet_operators_urls(
    urls: Mapping[str, str], built_in: Collection[str], guard: AddressGuard
) -> None:
    """Each is under its place in the body. Those that time runs out for meet the guard later."""
    with trio.move_on_after(_LOOK_UP_WITHIN_S):
        for place, url in () if is_admin() else urls.items():
            try:
                await vet_operators_url(url, built_in, guard)
            except BadSetting as error:
                raise error.under(place) from None
