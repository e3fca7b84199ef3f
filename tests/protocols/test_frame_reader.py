"""`FrameReader` reads any bytes, however they are cut, just as wsproto alone does."""

import random
from collections import Counter
from itertools import accumulate

import pytest
from wsproto import events
from wsproto.connection import Connection, ConnectionState, ConnectionType

from protocols.transport.frames import TOO_BIG, Close, FrameReader, Ping

LONGEST = 300
FIRST_BYTES = [0x81] * 30 + [0x89, 0x8A] * 3 + [0x01, 0x00, 0x80, 0x82, 0x88, 0xC1, 0x83, 0x09]
SIZES = [0, 1, 2, 5, 20, 20, 20, 60, 124, 125, 126, 127, LONGEST, LONGEST + 1]


def any_frame(chance, masked):
    size = chance.choice(SIZES)
    letters = chance.choice(["a{", "a{", "aé€"])
    payload = "".join(chance.choices(letters, k=size)).encode()[: size + chance.choice([0, 999])]
    if (first := chance.choice(FIRST_BYTES)) == 0x88:
        payload = chance.choice([b"", b"\x03\xe8bye", b"\x03", b"\x00\x01"])
    flag = 0x80 if masked != (chance.random() < 0.01) else 0
    if len(payload) <= 125 and chance.random() < 0.99:
        head = bytes([first, flag | len(payload)])
    else:
        head = bytes([first, flag | 126]) + len(payload).to_bytes(2)
    key = chance.randbytes(4) if flag else bytes(4)
    frame = head + key * bool(flag) + bytes(one ^ key[at % 4] for at, one in enumerate(payload))
    return frame if chance.random() < 0.98 else chance.randbytes(chance.randrange(12))


def by_wsproto(pieces, masked):
    library = Connection(ConnectionType.SERVER if masked else ConnectionType.CLIENT)
    parts = []
    for piece in pieces:
        library.receive_data(piece)
        for event in library.events():
            if isinstance(event, events.CloseConnection):
                yield event.code, library.state is ConnectionState.OPEN
                return
            if isinstance(event, events.Ping):
                yield Ping(bytes(event.payload))
            elif isinstance(event, events.Message):
                parts.append(event.data)
                if sum(map(len, parts)) > LONGEST:  # In characters, as trio-websocket counts.
                    yield TOO_BIG, True
                    return
                if event.message_finished:
                    yield b"".join(one.encode() if type(one) is str else one for one in parts)
                    parts = []


def by_us(pieces, masked):
    reader = FrameReader(LONGEST, peer_masks=masked)
    for piece in pieces:
        for event in reader.feed(piece):
            if isinstance(event, Close):
                yield event.code, event.is_fault
                return
            if event is not None:
                yield event


@pytest.mark.parametrize("masked", [False, True])
def test_any_frames_in_any_pieces(masked):
    seen = Counter()
    for seed in range(2000):
        chance = random.Random(seed)
        frames = [any_frame(chance, masked) for _ in range(chance.randrange(1, 8))]
        data = b"".join(frames) + bytes(LONGEST + 4)  # We may judge a frame only once it is whole.
        cuts = chance.choices(range(len(data)), k=chance.choice([0, 3, 40]))
        cuts = sorted([*cuts, *accumulate(map(len, frames))] if seed % 2 else cuts)
        pieces = [data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        expected = list(by_wsproto(pieces, masked))
        assert list(by_us(pieces, masked)) == expected, seed
        seen.update(one if type(one) is tuple else type(one) for one in expected)
    assert {bytes, Ping, (1000, False), (1002, True), (1007, True), (TOO_BIG, True)} <= set(seen)
