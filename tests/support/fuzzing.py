"""Bytes that are arbitrary, yet near enough to a format to get past its first check."""

from hypothesis import strategies as st


def pieced_from(*words):
    return st.lists(st.sampled_from(words) | st.binary(max_size=6), max_size=14).map(b"".join)


@st.composite
def damaged(draw, sound):
    data = sound
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data = data[:at] + draw(st.binary(max_size=4)) + data[at + draw(st.integers(0, 4)) :]
    return data
