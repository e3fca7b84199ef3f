"""Bot competitions: entrants, the ladder and tournaments."""
