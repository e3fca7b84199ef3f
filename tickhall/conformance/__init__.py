"""Judges anyone's server or client by scripted scenes, and reports what it found."""
