"""How a display shows what stands on a spot. Other players are shown by their letters."""

PILE, TREASURE, FOOD, TELEPORT, SELF = b"*$:^@"
PAIRS = b"123456789"  # Of teleports.
