"""How a store keeps bytes: a checksum, a flag, and the data, deflated if it is long."""

import zlib
from collections.abc import Mapping

from actors.storage.store import Damaged, GameHeader, Orphan, StoreError

_PLAIN, _DEFLATED = b"\0", b"\1"
_CONCEALED = _DEFLATED + b"\x78\x01\x03\0\0\0\0\x01"  # No bytes, deflated. The data follows.


class Concealed(bytes):
    """Data that a release which knows no private games unpacks as no bytes."""


def pack(data: bytes) -> bytes:
    if isinstance(data, Concealed):
        body = _CONCEALED + data
    else:
        body = _DEFLATED + zlib.compress(data, 1) if len(data) > 1000 else _PLAIN + data
    return zlib.crc32(body).to_bytes(4) + body


def unpack(blob: object, what: str) -> bytes:
    if not isinstance(blob, bytes) or zlib.crc32(blob[4:]).to_bytes(4) != blob[:4] or not blob[4:]:
        raise Damaged(f"{what} is damaged")
    if blob.startswith(_CONCEALED, 4):
        return blob[4 + len(_CONCEALED) :]
    return zlib.decompress(blob[5:]) if blob[4:5] == _DEFLATED else blob[5:]


def unpack_or_nothing(blob: object) -> bytes:
    try:
        return unpack(blob, "")
    except StoreError:
        return b""


def unpack_orphan(
    header: GameHeader, record: object, position: int, snapshot: object, parts: Mapping[int, object]
) -> Orphan:
    orphan = Orphan(header)
    try:
        orphan.record = unpack(record, "its record")
        orphan.position, orphan.snapshot = position, unpack(snapshot, "its snapshot")
        for at in range(position, max(parts, default=-1) + 1):
            orphan.parts.append(unpack(parts.get(at), f"part {at} of its journal"))
    except StoreError as error:
        orphan.damage = str(error)
    return orphan
