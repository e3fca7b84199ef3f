"""The short cut beneath trio-websocket must be invisible, whatever frames come and however cut."""

import json
import time

import pytest
from wsproto.frame_protocol import FrameProtocol, Opcode

from protocols.transport.frames import text_frame
from tests.protocols.test_transport import HANDSHAKE, connect


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("size", [0, 125, 126, 65535, 65536])
def test_wsproto_reads_our_frames(size, masked):
    reader = FrameProtocol(client=not masked, extensions=[])
    reader.receive_bytes(text_frame(b"x" * size, masked=masked))
    assert [frame.payload for frame in reader.received_frames()] == ["x" * size]


def exchange(server, data, count, piece=1 << 20):
    """Sends the handshake and `data` with no pause between. Returns `count` frames."""
    reader, frames = FrameProtocol(client=True, extensions=[]), []
    with connect(server) as sock:
        for at in range(0, len(whole := HANDSHAKE + data), piece):
            sock.sendall(whole[at : at + piece])
            time.sleep(0.001)
        with sock.makefile("rb") as stream:
            while stream.readline() != b"\r\n":
                pass
            while len(frames) < count and (received := stream.read1()):
                reader.receive_bytes(received)
                frames += reader.received_frames()
    return frames


@pytest.mark.parametrize("piece", [1, 5, 1 << 20])
def test_whole_fragmented_binary_and_control_frames_keep_their_order(server, piece):
    writer = FrameProtocol(client=True, extensions=[])
    parts = [
        writer.send_data('{"command": "é1"}'),
        writer.ping(b"a"),
        writer.send_data('{"command": "é2"}'.ljust(200)),
        writer.send_data('{"command"', fin=False),
        writer.ping(b"b"),
        writer.send_data(': "é3"}'),
        writer.send_data('{"command": "é4"}'.encode()),
        writer.send_data('{"command": "é5"}'),
    ]
    frames = exchange(server, b"".join(parts), 7, piece)
    errors = [json.loads(one.payload)["error"] for one in frames if one.opcode is Opcode.TEXT]
    assert [error.split("'")[1] for error in errors] == ["é1", "é2", "é3", "é4", "é5"]
    assert [one.payload for one in frames if one.opcode is Opcode.PONG] == [b"a", b"b"]


@pytest.mark.parametrize(
    "frame",
    [
        pytest.param(text_frame(b"\xff", masked=True), id="bad UTF-8"),
        pytest.param(text_frame(b"{}"), id="no mask"),
        pytest.param(b"\xc1" + text_frame(b"{}", masked=True)[1:], id="a reserved bit"),
        pytest.param(b"\x81\xfe\x00\x02\0\0\0\0{}", id="a padded length"),
    ],
)
def test_a_protocol_error_ends_the_connection_and_is_no_fault_of_ours(server, frame):
    assert exchange(server, frame + text_frame(b"{}", masked=True), 1) == []
    assert server.metric("tickhall_errors_total") == 0
