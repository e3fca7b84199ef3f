"""What earlier releases stored, a folder for each format version. Never change or remake one."""

from pathlib import Path

SAMPLES = Path(__file__).parent
