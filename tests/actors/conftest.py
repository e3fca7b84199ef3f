import pytest

from actors.runtime.lobby import open_lobby
from actors.runtime.metrics import Metrics
from tests.actors.memory_store import MemoryStore
from tests.actors.tally import TALLY


@pytest.fixture
def store():
    return MemoryStore()


@pytest.fixture
async def lobby(store):
    """pytest-trio uses the mock clock only if the test itself names `autojump_clock`."""
    async with open_lobby([TALLY], store, Metrics()) as lobby:
        yield lobby
