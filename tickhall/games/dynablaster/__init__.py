"""Dynablaster's plug-in, with its terminal client and its simulated client."""
