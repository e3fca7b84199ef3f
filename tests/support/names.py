"""Names that need invisible characters, each with the cells that it takes in a terminal."""

JOINED = {
    "Ada 👩\u200d💻": 6,
    "👨\u200d👩\u200d👧\u200d👦": 2,
    "🧑🏽\u200d🚀": 2,
    "🏳\ufe0f\u200d🌈": 2,
    "🇳🇴": 2,
    "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f": 2,  # Scotland
    "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f": 2,  # Wales
    "1\ufe0f\u20e3": 2,
    "\U0001fa77": 2,  # An emoji that is newer than Python 3.11.
    "葛\U000e0100城": 4,
    "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627": 6,  # Persian
    "\u0915\u094d\u200d\u0937": 2,  # Devanagari
}
