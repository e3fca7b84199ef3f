import trio

from actors.runtime.mailbox import Mailbox


async def test_it_refuses_past_its_limit_but_takes_a_last_word():
    box = Mailbox(2)
    assert [box.offer(number) for number in range(3)] == [True, True, False]
    box.force("bye")
    assert await box.take() == [0, 1, "bye"]


async def test_a_quiet_send_leaves_the_reader_asleep_and_cancelling_loses_nothing(autojump_clock):
    box = Mailbox(2)
    box.force("later", wake=False)
    with trio.move_on_after(1) as waiting:
        await box.take()
    assert waiting.cancelled_caught
    box.wake()
    with trio.CancelScope() as cancelled:
        cancelled.cancel()
        await box.take()
    assert await box.take() == ["later"]
