"""Simulated clients: they play through the public wires, and check and time what they get."""
