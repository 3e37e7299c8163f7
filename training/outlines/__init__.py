"""Draws shelves, and trains the network that outlines books on them."""
