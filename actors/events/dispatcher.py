"""The leader's job that keeps a delivery running for each webhook, and stores their progress."""

from collections.abc import Callable
from contextlib import suppress

import trio

from actors.events.delivery import Delivery, Receiver
from actors.events.metrics import WebhookMetrics
from actors.events.reader import EventReader
from actors.events.webhooks import Progress, Webhook, Webhooks
from actors.runtime.metrics import Metrics
from actors.runtime.supervision import Boundary
from actors.storage.store import StoreError

_REVIEW_EVERY_S = 1.0  # A crash repeats what was delivered since the last review.
_LAST_SAVE_WITHIN_S = 1.0


class Dispatcher:
    def __init__(
        self,
        webhooks: Webhooks,
        reader: EventReader,
        open_receiver: Callable[[Webhook], Receiver],
        metrics: Metrics,
    ) -> None:
        self._webhooks, self._reader, self._open_receiver = webhooks, reader, open_receiver
        self._metrics, self._own_metrics = metrics, WebhookMetrics(metrics.registry)
        self._deliveries: dict[str, Delivery] = {}
        self._stored: dict[str, Progress] = {}

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()
        try:
            async with trio.open_nursery() as nursery:
                while True:
                    with suppress(StoreError):
                        await self._review(nursery)
                        await self._save()
                    self._measure()
                    await trio.sleep(_REVIEW_EVERY_S)
        finally:
            with trio.move_on_after(_LAST_SAVE_WITHIN_S, shield=True), suppress(StoreError):
                await self._save()
            self._deliveries = {}
            self._measure()

    async def _review(self, nursery: trio.Nursery) -> None:
        found = await self._webhooks.all()
        self._stored = {webhook.id: progress for webhook, progress in found}
        for deleted in self._deliveries.keys() - self._stored.keys():
            self._deliveries.pop(deleted).scope.cancel()
        for webhook, progress in found:
            if webhook.id not in self._deliveries:
                receiver = self._open_receiver(webhook)
                delivery = Delivery(webhook, progress, receiver, self._own_metrics)
                self._deliveries[webhook.id] = delivery
                nursery.start_soon(self._deliver, webhook.id, delivery)

    async def _deliver(self, webhook_id: str, delivery: Delivery) -> None:
        with Boundary(self._metrics, "webhook"):
            await delivery.run(self._reader)
            return
        self._deliveries.pop(webhook_id, None)  # The next review starts it again.

    async def _save(self) -> None:
        now = {name: one.progress for name, one in self._deliveries.items()}
        if changed := {name: one for name, one in now.items() if one != self._stored[name]}:
            await self._webhooks.save(changed)

    def _measure(self) -> None:
        now = [one.progress for one in self._deliveries.values()]
        self._own_metrics.waiting.set(sum(one.waiting for one in now))
        self._own_metrics.failing.set(sum(one.failures > 0 for one in now))
