import pytest

from actors.storage.redis import store as redis_store


@pytest.fixture
def start_node(redis, start_server, monkeypatch):
    """Nodes in this process, with a short lease."""
    monkeypatch.setattr(redis_store, "LEASE_S", 2.0)
    return lambda **settings: start_server(store=redis.url, **settings)


@pytest.fixture
def nodes(start_node):
    """The first is the leader."""
    return start_node(), start_node()
