"""Plays the server to anyone's Dynablaster client, and judges what it sends and draws."""
