import pytest

from tests.actors.memory_store import MemoryStore
from tests.actors.tally import open_tally_lobby


@pytest.fixture
def store():
    return MemoryStore()


@pytest.fixture
async def lobby(store):
    """pytest-trio uses the mock clock only if the test itself names `autojump_clock`."""
    async with open_tally_lobby(store) as lobby:
        yield lobby
