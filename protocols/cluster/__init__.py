"""The traffic between nodes, and relaying clients to the node that has their game."""
