"""Judges a server of any game by what the stock WebSocket wire promises."""
