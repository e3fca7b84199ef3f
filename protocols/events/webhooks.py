"""The routes that add, show and delete webhooks. Any node answers them."""

import secrets
import time

from quart import Blueprint, Response

from actors.events.public import TYPES
from actors.events.webhooks import MOST_WEBHOOKS, Progress, Webhook, Webhooks, new_secret
from actors.operators.scopes import Scope
from actors.runtime.events import EventLog
from protocols.api.access import is_admin, needs
from protocols.api.bot_urls import refuse_forbidden
from protocols.api.contract import Contract
from protocols.api.invitations import sees_private_games
from protocols.api.replies import Problem, read_body, reply
from protocols.events import models
from protocols.limits.address_guard import AddressGuard
from protocols.wires.polling.bot_url import read_bot_url


class WebhookRoutes:
    def __init__(self, webhooks: Webhooks, log: EventLog, guard: AddressGuard) -> None:
        self._webhooks, self._log, self._guard = webhooks, log, guard

    def blueprint(self) -> Blueprint:
        routes = Blueprint("webhooks", __name__, url_prefix="/api/v1/webhooks")
        routes.post("")(self.create_webhook)
        routes.get("")(self.list_webhooks)
        routes.get("/<webhook_id>")(self.show_webhook)
        routes.delete("/<webhook_id>")(self.delete_webhook)
        return routes

    @needs(Scope.WEBHOOKS_MANAGE)
    @Contract(models.CreatedWebhook, models.NewWebhook, status=201)
    async def create_webhook(self) -> Response:
        """Have events posted to a URL from now on: those named, or else all."""
        order = await read_body(models.NewWebhook)
        host = read_bot_url(url := order.url.strip()).host
        if order.private and not sees_private_games():
            raise Problem(403, f"private games need the scope {Scope.GAMES_READ.value}", "private")
        if not is_admin():
            await refuse_forbidden(host, self._guard)
        webhook = Webhook(
            id=secrets.token_hex(8),
            url=url,
            secret=new_secret(),
            types=tuple(dict.fromkeys(order.events or TYPES)),
            private=order.private,
            guarded=not is_admin(),
            created_at=time.time(),
            after=await self._log.newest(),
        )
        if not await self._webhooks.add(webhook):
            raise Problem(409, f"there are {MOST_WEBHOOKS} webhooks, which is the most")
        shown = models.Webhook.of(webhook, Progress(cursor=webhook.after))
        response = reply(models.CreatedWebhook(shown, webhook.secret), 201)
        response.headers["Location"] = f"/api/v1/webhooks/{webhook.id}"
        response.headers["Cache-Control"] = "no-store"
        return response

    @needs(Scope.WEBHOOKS_MANAGE)
    @Contract(models.WebhookList)
    async def list_webhooks(self) -> Response:
        """Every webhook, oldest first, with its backlog and its latest failure."""
        found = await self._webhooks.all()
        return reply(models.WebhookList([models.Webhook.of(*one) for one in found]))

    @needs(Scope.WEBHOOKS_MANAGE)
    @Contract(models.Webhook)
    async def show_webhook(self, webhook_id: str) -> Response:
        """One webhook."""
        return reply(await self._find(webhook_id))

    @needs(Scope.WEBHOOKS_MANAGE)
    @Contract(models.Webhook)
    async def delete_webhook(self, webhook_id: str) -> Response:
        """Delete a webhook, with the events that wait for it."""
        webhook = await self._find(webhook_id)
        await self._webhooks.delete(webhook.id)
        return reply(webhook)

    async def _find(self, webhook_id: str) -> models.Webhook:
        for webhook, progress in await self._webhooks.all():
            if webhook.id == webhook_id:
                return models.Webhook.of(webhook, progress)
        raise Problem(404, f"there is no webhook {webhook_id[:40]!r}")
