"""Measures how deeply JSON nests, in linear time and without parsing it. No I/O."""

from itertools import accumulate

_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # As signed bytes, one up and one down.
_ALL_ELSE = bytes(set(range(256)) - set(b"[]{}"))
_A_CALL = 16_384  # So that it can stop early, and a thread lets go of the interpreter's lock.


def nests_deeper(data: bytes, most: int) -> bool:
    if data.count(b"[") + data.count(b"{") <= most:
        return False
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    depth, in_text = 0, False
    for start in range(0, len(unescaped), _A_CALL):
        pieces = unescaped[start : start + _A_CALL].split(b'"')
        steps = b"".join(pieces[in_text::2]).translate(_STEPS, _ALL_ELSE)
        depths = list(accumulate(memoryview(steps).cast("b"), initial=depth))
        if max(depths) > most:
            return True
        depth, in_text = depths[-1], in_text != (len(pieces) % 2 == 0)
    return False
