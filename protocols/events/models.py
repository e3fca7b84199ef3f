"""The bodies of the webhooks' routes."""

from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct

from actors.events import webhooks
from actors.events.public import EventType
from protocols.transport.addresses import host_and_port
from protocols.wires.polling.bot_url import read_bot_url


class NewWebhook(Struct, forbid_unknown_fields=True):
    url: Annotated[str, Meta(max_length=2000)]
    events: Annotated[list[EventType], Meta(min_length=1, max_length=50)] | None = None
    private: Annotated[bool, Meta(description="Whether to send private games' events.")] = False


def _time(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


class Webhook(Struct, kw_only=True):
    id: str
    receiver: Annotated[str, Meta(description="Its URL up to the port. The rest may be secret.")]
    events: list[str]
    private: bool
    created_at: datetime
    state: Literal["active", "failing", "disabled"]
    waiting: int
    delivered: int
    dropped: Annotated[int, Meta(description="Events that were given up on.")]
    failures: Annotated[int, Meta(description="Attempts that have failed in a row.")]
    last_error: str | None
    failed_at: datetime | None
    retry_at: datetime | None

    @classmethod
    def of(cls, webhook: webhooks.Webhook, progress: webhooks.Progress) -> Self:
        url = read_bot_url(webhook.url)
        return cls(
            id=webhook.id,
            receiver=f"{'https' if url.tls else 'http'}://{host_and_port(url.host, url.port)}",
            events=list(webhook.types),
            private=webhook.private,
            created_at=datetime.fromtimestamp(webhook.created_at, UTC),
            state="disabled" if progress.disabled else "failing" if progress.failures else "active",
            waiting=progress.waiting,
            delivered=progress.delivered,
            dropped=progress.dropped,
            failures=progress.failures,
            last_error=progress.last_error,
            failed_at=_time(progress.failed_at),
            retry_at=_time(progress.retry_at),
        )


class CreatedWebhook(Struct):
    webhook: Webhook
    secret: Annotated[str, Meta(description="What its messages are signed with. Shown only once.")]


class WebhookList(Struct):
    webhooks: list[Webhook]
