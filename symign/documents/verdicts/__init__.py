"""From one item to its verdict."""
