"""The two forms that Nuggets' messages, and its rules of play, each come in."""

from enum import StrEnum


class Variant(StrEnum):
    ORIGINAL = "original"
    CS50 = "cs50"
