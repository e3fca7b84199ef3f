"""A bare trio UDP server that answers each datagram with 1,688 bytes."""

import trio

ANSWER = b"DISPLAY " + b"@".ljust(1680)


async def main() -> None:
    sock = trio.socket.socket(type=trio.socket.SOCK_DGRAM)
    await sock.bind(("127.0.0.1", 0))
    print(sock.getsockname()[1], flush=True)
    while True:
        _, address = await sock.recvfrom(2048)
        await sock.sendto(ANSWER, address)


trio.run(main)
