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


BAD_FRAMES = {
    "bad UTF-8": (text_frame(b"\xff", masked=True), 1007),
    "bad UTF-8 across fragments": (b"\x01\x81\0\0\0\0\xc3\x80\x81\0\0\0\0x", 1007),
    "no mask": (text_frame(b"{}"), 1002),
    "a reserved bit": (b"\xc1" + text_frame(b"{}", masked=True)[1:], 1002),
    "an unknown opcode": (b"\x83\x80\0\0\0\0", 1002),
    "a padded length": (b"\x81\xfe\x00\x02\0\0\0\0{}", 1002),
    "a continuation of nothing": (b"\x80\x80\0\0\0\0", 1002),
    "a message amid a message": (b"\x01\x80\0\0\0\0", 1002),
    "a fragmented ping": (b"\x09\x80\0\0\0\0", 1002),
    "a long ping": (b"\x89\xfe\x00\x7e\0\0\0\0" + b"x" * 126, 1002),
    "a close with half a code": (b"\x88\x81\0\0\0\0\x03", 1002),
    "a long message": (text_frame(b"x" * 200_000, masked=True), 1009),
    "many short fragments": (b"\x01\x80\0\0\0\0" + (b"\x00\xe4\0\0\0\0" + b"x" * 100) * 200, 1009),
    "a length of exabytes": (b"\x82\xff\x7f" + b"\xff" * 7 + b"\0" * 20_000, 1009),
}


@pytest.mark.parametrize("fault", BAD_FRAMES)
def test_a_protocol_error_gets_one_close_with_its_code_and_is_no_fault_of_ours(server, fault):
    frame, code = BAD_FRAMES[fault]
    frames = exchange(server, frame + text_frame(b"{}", masked=True), 2)
    assert [(one.opcode, one.payload[0]) for one in frames] == [(Opcode.CLOSE, code)]
    assert server.metric("tickhall_errors_total") == 0
    too_long = server.metric("tickhall_limit_refusals_total", limit="message_bytes")
    assert too_long == (code == 1009)


def test_a_flood_of_pings_is_cut_off(start_server):
    server = start_server(limits={"messages_per_second": 5})
    frames = exchange(server, b"\x89\x80\0\0\0\0" * 1000, 1000)
    assert len(frames) < 500
    assert (frames[-1].opcode, frames[-1].payload[0]) == (Opcode.CLOSE, 1008)
