"""Matchmaking's routes and sockets, and its calls between nodes."""
