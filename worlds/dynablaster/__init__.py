"""Dynablaster: Bomberman on the clock, with barriers and three built-in opponents."""
