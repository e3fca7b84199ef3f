"""What one client, one address and all together may ask of a server."""

from worlds.settings import Settings


class Limits(Settings, frozen=True, kw_only=True):
    """The `[limits]` table."""
