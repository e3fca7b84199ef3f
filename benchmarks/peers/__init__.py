"""The programs that Tickhall is measured beside. Each prints its port, then serves."""
