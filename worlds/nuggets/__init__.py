"""Nuggets: a gold hunt through rooms and passages, under a fog of war."""
