"""The arena: a Bomberman contest between bots that all act at once."""
