import pytest

from tests.support.servers import ServerThread


@pytest.fixture(scope="module")
def server():
    """Its standard games tick quickly."""
    yield (server := ServerThread(dynablaster={"tick_ms": 20}))
    server.stop()
