from hypothesis import given, settings
from hypothesis import strategies as st

from worlds.nuggets.checking import check_map
from worlds.nuggets.generating import generate_map
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.terrain import parts_of, read_terrain
from worlds.nuggets.world import Nuggets


def rooms_of(seed, **values):
    """Each room's spots, and whether it fills the rectangle round it or encloses something."""
    terrain = read_terrain(generate_map(NuggetsSettings(**values), seed))
    stride = terrain.stride
    for room in parts_of(terrain.room_spots, (-1, 1, -stride, stride)):
        rows, columns = {cell // stride for cell in room}, {cell % stride for cell in room}
        gaps = {row * stride + column for row in rows for column in columns} - room
        corners = {r(rows) * stride + c(columns) for r in (min, max) for c in (min, max)}
        parts = parts_of(gaps, (-1, 1, -stride, stride))
        yield {"notch" if part & corners else "obstacle" for part in parts}


@settings(max_examples=60)
@given(
    seed=st.integers(-(2**63), 2**63 - 1),
    values=st.builds(
        NuggetsSettings,
        map_rows=st.integers(14, 40),
        map_columns=st.integers(40, 100),
        nonconvex_rooms_percent=st.sampled_from([0, 50, 100]),
        obstacle_rooms_percent=st.sampled_from([0, 50, 100]),
    ),
)
def test_a_random_map_has_its_size_loads_as_drawn_and_has_no_problem(seed, values):
    text = generate_map(values, seed)
    terrain = read_terrain(text)
    assert (terrain.rows, terrain.columns) == (values.map_rows, values.map_columns)
    assert terrain.text.decode() == text
    assert check_map(text, values) == []


def test_rooms_are_plain_notched_or_obstructed_as_asked():
    for seed in range(10):
        assert not any(rooms_of(seed))
        assert all(room == {"notch"} for room in rooms_of(seed, nonconvex_rooms_percent=100))
        assert all(room == {"obstacle"} for room in rooms_of(seed, obstacle_rooms_percent=100))


def test_the_map_comes_from_the_games_seed_unless_it_has_its_own():
    def maps(**values):
        chosen = NuggetsSettings(map="random", **values)
        return {Nuggets.create(chosen, seed).state.map for seed in range(5)}

    assert len(maps()) == 5
    assert maps(map_seed=3) == {generate_map(NuggetsSettings(), 3)} < maps()
