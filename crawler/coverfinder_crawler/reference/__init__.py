"""Real titles from Open Library: its dumps for the reference, or else its search."""
