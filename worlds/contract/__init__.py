"""What the runtime asks of every game's rules, and the parts that rules are built from."""
