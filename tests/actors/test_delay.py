import pytest
import trio

from actors.runtime.delay import HELD_BYTES, Delay
from actors.runtime.metrics import Metrics
from actors.runtime.metronome import Metronome


@pytest.mark.parametrize("size", [10, 2000, 65_000, 3 * HELD_BYTES])
async def test_views_are_never_early_and_their_memory_is_bounded(size, nursery, autojump_clock):
    nursery.start_soon((metronome := Metronome(Metrics())).run)
    shown, most = [], 0
    delay = Delay(metronome, 10, lambda put_at: shown.append((put_at, trio.current_time())))
    for _ in range(3000):
        delay.put(last := trio.current_time(), size)
        most = max(most, len(delay._held))
        await trio.sleep(0.01)
    assert len(shown) >= 6  # A game that never rests is still shown.
    await trio.sleep(11)
    assert all(10 <= at - put_at < 10.05 for put_at, at in shown)
    assert shown[-1][0] == last
    assert most * size <= max(HELD_BYTES + 2 * size, 6 * size)
