"""Polling bots over HTTP, for any game."""
