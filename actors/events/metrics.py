"""The webhooks' metrics. Only the leader's move."""

from prometheus_client import CollectorRegistry, Counter, Gauge


class WebhookMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        outcomes = Counter(
            "tickhall_webhook_deliveries",
            "Attempts that succeeded or failed, and events given up on",
            ["outcome"],
            registry=registry,
        )
        self.delivered, self.failed, self.dropped = (
            outcomes.labels(outcome) for outcome in ("delivered", "failed", "dropped")
        )
        self.waiting = Gauge(
            "tickhall_webhook_backlog", "Events that wait for a receiver", registry=registry
        )
        self.failing = Gauge(
            "tickhall_webhooks_failing", "Webhooks whose last attempt failed", registry=registry
        )
