"""For the authors of games: the checks behind `check_game`, and the template of a new game."""
