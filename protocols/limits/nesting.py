"""Measures how deeply JSON nests, in linear time and without parsing it. No I/O."""

_SQUARE = bytes.maketrans(b"{}", b"[]")
_ALL_ELSE = bytes(set(range(256)) - set(b"[]{}"))


def nests_deeper(data: bytes, most: int) -> bool:
    if data.count(b"[") + data.count(b"{") <= most:
        return False
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    brackets = b"".join(unescaped.split(b'"')[::2]).translate(_SQUARE, _ALL_ELSE)
    brackets += b"]" * (brackets.count(b"[") - brackets.count(b"]"))
    for _ in range(most):
        brackets = brackets.replace(b"[]", b"")  # The innermost level.
    return b"[]" in brackets
