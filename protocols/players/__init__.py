"""The routes for players and leaderboards, and how a request or a socket shows whose it is."""
