"""Plays the server to anyone's Nuggets client, and judges what it sends and draws."""
