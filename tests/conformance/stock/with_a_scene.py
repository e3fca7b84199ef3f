"""A plug-in that adds a scene of its own, with only the public names."""

import json
from dataclasses import replace

from trio_websocket import open_websocket_url

import tickhall
from tests.plugins import hunt

STARTS_LEFT = tickhall.Rule("hunt.start", "A hunter starts in the first cell.")
STARTS_THERE = tickhall.Rule("hunt.goal", "A hunter starts on its goal.")  # It never does.


async def look(check: tickhall.Check, url: str):
    async with open_websocket_url(url) as socket:
        seat = json.loads(await socket.get_message())["seat"]
        check.received(message := await socket.get_message())
    view = json.loads(message)["view"]
    place = view["places"][seat]
    check.expect(STARTS_LEFT, place == 0, "It is elsewhere.", expected="0", got=str(place))
    check.expect(STARTS_THERE, place == view["goal"], "It is elsewhere.", got=str(place))


scene = tickhall.CheckScene("the first view", [STARTS_LEFT, STARTS_THERE], look)
plugin = replace(hunt.on_clock, server_scenes=[scene])
