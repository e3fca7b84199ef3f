"""All three games for a long time, with clients that come, go and misbehave. Linux only.

It starts a server on loopback with the default limits, makes a short clean run and then the soak,
and exits with 1 unless the server stayed level and well-behaved clients were served as before.
"""

import argparse
import re
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import trio
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.meter import PYTHON, Program, start
from benchmarks.soak_crowd import come_and_go
from benchmarks.soak_verdict import Outcome, Usage, Watched, judge
from tickhall.load.children import open_children
from tickhall.load.plan import Behaviour
from tickhall.load.runner import open_runner
from tickhall.load.service import Service, open_service
from tickhall.load.timing import LAG
from tickhall.system.process import raise_open_file_limit, tune_interpreter

_BAD_SHARE = 0.1
_WARM_UP_S, _SHORTEST_CLEAN_S, _SAMPLE_EVERY_S = 10, 30, 2
_SETTLES_WITHIN_S = 45  # A dropped player's seat is held for 30 s.


@asynccontextmanager
async def _start_server() -> AsyncIterator[tuple[Program, int]]:
    """With its cs50 port, which the vandals get, so that they take no measured player's seat."""
    with tempfile.TemporaryDirectory() as folder:
        flags = "--port=0", "--udp-port=0", "--cs50-port=0", "--no-demo", f"--data-dir={folder}"
        async with start(*PYTHON, "tickhall", "serve", *flags) as server:
            banner = b""
            while b"Ctrl-C" not in banner:
                banner += await anext(server.lines) + b"\n"
            server.port, server.udp_port, cs50_port = (
                int(re.findall(before + rb" \S+:(\d+)", banner)[0])
                for before in (b"serving at", b"udp", b"dialect:")
            )
            yield server, cs50_port


async def _read_usage(api: Service) -> Usage:
    text = await api.metrics(api.nodes.urls[0], 10)
    samples = [one for family in text_string_to_metric_families(text) for one in family.samples]

    def total(name: str) -> float:
        return sum(one.value for one in samples if one.name == name)

    return Usage(
        memory_mib=total("process_resident_memory_bytes") / 2**20,
        tasks=total("tickhall_tasks"),
        descriptors=total("process_open_fds"),
        cpu_s=total("process_cpu_seconds_total"),
        faults=total("tickhall_errors_total") + total("tickhall_store_errors_total"),
        refusals=total("tickhall_limit_refusals_total"),
    )


async def _watch(server: Program, api: Service, seconds: float, bad_share: float) -> Watched:
    behaviour, usage = Behaviour(bad_share=bad_share), []
    async with open_runner(server.target, behaviour, 0) as runner, trio.open_nursery() as nursery:
        nursery.start_soon(come_and_go, runner, server.port, server.udp_port)
        await trio.sleep(_WARM_UP_S)
        recorder = runner.recorder
        recorder.violations = recorder.take().violations
        began = trio.current_time()
        while trio.current_time() < began + seconds and not recorder.violations:
            await trio.sleep(_SAMPLE_EVERY_S)
            usage.append(await _read_usage(api))
            if len(usage) % 30 == 0:
                print(f"{trio.current_time() - began:5.0f} s  {usage[-1]}", flush=True)
        watched = Watched(trio.current_time() - began, usage, recorder.take())
        nursery.cancel_scope.cancel()
    return watched


async def _settle(api: Service, idle: Usage) -> Usage:
    give_up_at = trio.current_time() + _SETTLES_WITHIN_S
    while not (now := await _read_usage(api)).is_back_to(idle) and trio.current_time() < give_up_at:  # noqa: ASYNC110
        await trio.sleep(1)
    return now


async def _soak(seconds: float) -> Outcome:
    async with AsyncExitStack() as stack:
        server, cs50_port = await stack.enter_async_context(_start_server())
        api = await stack.enter_async_context(open_service(server.target))
        idle = await _read_usage(api)
        print(f"Idle: {idle}. The clean run starts.", flush=True)
        clean = await _watch(server, api, max(_SHORTEST_CLEAN_S, seconds / 10), 0)
        print("The soak starts.", flush=True)
        async with open_children("benchmarks.soak_vandals", 1, "the vandals") as (vandals,):
            await vandals.tell([server.port, cs50_port, server.target.token])
            soaked = await _watch(server, api, seconds, _BAD_SHARE)
            await vandals.tell("stop")
            print(f"Vandalism: {(await vandals.hear()).decode()}")
        return Outcome(idle, clean, soaked, await _settle(api, idle))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=20, help="of the soak itself (20)")
    minutes = parser.parse_args().minutes
    if not 0.5 <= minutes <= 10_000:
        parser.error("--minutes must be from 0.5 to 10000")
    raise_open_file_limit()
    tune_interpreter()
    outcome = trio.run(_soak, minutes * 60)
    checks = list(judge(outcome))
    for passed, text in checks:
        print("ok    " if passed else "FAILED", text)
    lags = [f"{run.p99_ms(LAG):.1f} ms" for run in (outcome.soaked, outcome.clean)]
    print("Our own p99 lag, which a busy machine adds to every time: {}; clean {}".format(*lags))
    sys.exit(not all(passed for passed, _ in checks))


if __name__ == "__main__":
    main()
