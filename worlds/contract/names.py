"""The names that people give to bots, players and tournaments: what shows, and what looks alike."""

import unicodedata
from collections.abc import Callable
from functools import lru_cache

import regex

from worlds.contract.settings import BadSetting

LONGEST_NAME = 50


def _flag(region: str) -> str:
    return "\U0001f3f4" + "".join(chr(0xE0000 + ord(one)) for one in region) + "\U000e007f"


# Other flags are pairs of visible characters. Any other tags would hide behind a black flag.
_FLAGS = "|".join(map(_flag, ("gbeng", "gbsct", "gbwls")))
_JOINED_EMOJI = r"(?<=\p{ExtPict}[\ufe0f\p{EMod}]?)\u200d(?=\p{ExtPict})"
# In scripts whose letters join, such as Persian, and beside the virama of Indic scripts.
_JOINED_LETTERS = (
    r"(?<=[\p{Arabic}\p{Joining_Type=D}\p{ccc=Virama}]\p{Mn}{0,3})[\u200c\u200d]"
    r"|(?<=\p{L})[\u200c\u200d](?=\p{ccc=Virama})"
)
_HIDDEN = regex.compile(
    rf"(?:{_FLAGS}|{_JOINED_EMOJI}|{_JOINED_LETTERS})(*SKIP)(*FAIL)|(?! )[\p{{C}}\p{{Z}}]"
)
_UNSEEN = regex.compile(rf"(?:{_FLAGS})(*SKIP)(*FAIL)|\p{{Default_Ignorable_Code_Point}}")
_BLANK_BRAILLE = "\u2800"


def replace_hidden(text: str, replacement: Callable[[str], str]) -> str:
    """Replaces each control or invisible character, but for those that emoji and scripts need."""
    return text if text.isprintable() else _HIDDEN.sub(lambda found: replacement(found[0]), text)


def one_line(text: str, field: str) -> str:
    line = " ".join(text.split())
    if hidden := _HIDDEN.search(line):
        which = f"character {hidden.start() + 1} is U+{ord(hidden[0]):04X}"
        raise BadSetting(field, f"must have no control or invisible characters, but {which}")
    return line


def read_name(text: str) -> str:
    name = one_line(unicodedata.normalize("NFC", text), "name")
    if len(name) > LONGEST_NAME:
        raise BadSetting("name", f"must have 1 to {LONGEST_NAME} characters, but has {len(name)}")
    if not folded(name):
        raise BadSetting("name", "must have at least one character that shows")
    return name


@lru_cache(maxsize=1 << 14)  # A look-up by name goes through every bot.
def folded(name: str) -> str:
    """Names that people would take for the same one come out equal."""
    seen = _UNSEEN.sub("", name).replace(_BLANK_BRAILLE, " ")
    return " ".join(unicodedata.normalize("NFKC", seen).casefold().split())
