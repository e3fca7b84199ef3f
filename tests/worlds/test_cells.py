from hypothesis import given
from hypothesis import strategies as st

from worlds.contract.cells import beside, cells_of, members

sparse_or_dense = st.sets(st.integers(0, 400), max_size=6) | st.sets(st.integers(0, 40))


@given(sparse_or_dense)
def test_members_come_in_reading_order(cells):
    assert members(cells_of(cells)) == sorted(cells)


@given(sparse_or_dense, st.integers(2, 65))
def test_beside_is_one_step_each_way(cells, stride):
    steps = {cell + step for cell in cells for step in (-stride, -1, 1, stride)}
    assert beside(cells_of(cells), stride) == cells_of(cell for cell in steps if cell >= 0)
