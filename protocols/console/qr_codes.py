"""Lays a link out as a QR code, which the page then draws."""

from typing import Annotated

import segno
from msgspec import Meta, Struct

_LINK = {"expected": "a link of at most 400 ASCII characters, with no spaces"}


class QrRequest(Struct, forbid_unknown_fields=True):
    """In a body, since a link may hold an invitation, and URLs are logged."""

    link: Annotated[str, Meta(min_length=1, max_length=400, pattern=r"^[!-~]*\Z", extra=_LINK)]


def qr_rows(link: str) -> list[str]:
    """A dark module is `1`. There is no margin. It takes some milliseconds."""
    code = segno.make_qr(link, error="m")
    return ["".join(map(str, row)) for row in code.matrix_iter(border=0)]
