"""Host names as the resolver, TLS and a Host header take them."""

import idna


def encode_host(host: str) -> str:
    """By IDNA 2008, where Python's own codec would turn `faß.de` into another site's name.

    Raises `UnicodeError`.
    """
    if not host.isascii():
        labels = idna.uts46_remap(host, std3_rules=False).split(".")
        host = ".".join(map(_encode_label, labels))
    return host.encode("idna").decode()  # On ASCII, it only checks the labels' lengths.


def _encode_label(label: str) -> str:
    try:
        return idna.alabel(label).decode()
    except idna.IDNAError:  # Underscores and emoji are against the standard, and in use.
        return label.encode("idna").decode()
