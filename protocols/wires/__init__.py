"""What all wires share, and the stock wires that any game can use."""
