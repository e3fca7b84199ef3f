"""Nuggets' wire: text over UDP."""
