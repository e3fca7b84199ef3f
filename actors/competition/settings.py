from worlds.settings import Settings


class CompetitionSettings(Settings, frozen=True, kw_only=True):
    """The `[competition]` table."""
