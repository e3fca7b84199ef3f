"""The example of docs/adding-a-game.md: a whole game, added as any other would be."""
