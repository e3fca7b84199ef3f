"""The plug-in of Nuggets, with its terminal client, its simulated client and its map tools."""
