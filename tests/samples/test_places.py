"""A place in a queue that a release stored can still be read."""

import json
from pathlib import Path

import msgspec

from actors.matching.stored_places import read_place

SAMPLE = (Path(__file__).parent / "place-1.json").read_bytes()


def test_a_place_of_version_1_opens_whole():
    stored = read_place(SAMPLE)
    assert (stored.place.name, stored.match.game_id) == ("Zoé", "a1b2c3d4e5f60718")
    assert msgspec.to_builtins(stored) == json.loads(SAMPLE)
