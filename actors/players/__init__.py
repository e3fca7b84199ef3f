"""Known players: their identities, histories, ratings and leaderboards."""
