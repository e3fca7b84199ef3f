import pytest

from actors.lobby import open_lobby
from actors.metrics import Metrics
from tests.actors.tally import TALLY


@pytest.fixture
async def lobby():
    """pytest-trio uses the mock clock only if the test itself names `autojump_clock`."""
    async with open_lobby([TALLY], Metrics()) as lobby:
        yield lobby
