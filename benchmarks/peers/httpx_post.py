"""Posts an arena-sized body to a port with httpx, one after another on a kept connection."""

import sys

import httpx
import trio

BODY = b"x" * 480


async def main(port: str) -> None:
    async with httpx.AsyncClient(trust_env=False) as client:
        print(port, flush=True)
        while True:
            await client.post(f"http://127.0.0.1:{port}/", content=BODY)


trio.run(main, sys.argv[1])
