"""One page of metrics for all the workers of a server. Each sample names its worker.

A worker's number is never used again, so that no counter seems to fall when one is replaced.
"""

from collections.abc import Iterable

from msgspec import Struct
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Metric, generate_latest
from prometheus_client.registry import Collector
from quart import Blueprint, Response, request

from protocols.cluster.messages import ShowMetrics
from protocols.cluster.peers import Peers


class Family(Struct, array_like=True):
    name: str
    meaning: str
    type: str
    samples: list[tuple[str, dict[str, str], float]]


def collect(registry: CollectorRegistry) -> list[Family]:
    return [
        Family(one.name, one.documentation, one.type, [sample[:3] for sample in one.samples])
        for one in registry.collect()
    ]


class _Merged(Collector):
    def __init__(self, by_worker: dict[int, list[Family]]) -> None:
        self._by_worker = by_worker

    def collect(self) -> Iterable[Metric]:
        merged: dict[str, Metric] = {}
        for worker, families in sorted(self._by_worker.items()):
            for one in families:
                metric = merged.setdefault(one.name, Metric(one.name, one.meaning, one.type))
                for name, labels, value in one.samples:
                    metric.add_sample(name, {**labels, "worker": str(worker)}, value)
        return merged.values()


def blueprint(peers: Peers, registry: CollectorRegistry) -> Blueprint:
    hooks = Blueprint("worker_metrics", __name__)

    @hooks.before_app_request
    async def merge() -> Response | None:
        if request.endpoint != "metrics":
            return None
        answers = await peers.ask_each(peers.membership.family, ShowMetrics(), list[Family])
        by_worker = {peer.info.worker: families for peer, families in answers}
        by_worker[peers.membership.info.worker] = collect(registry)
        return Response(generate_latest(_Merged(by_worker)), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    return hooks
