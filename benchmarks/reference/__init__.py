"""The reference at the size of the real one, and what it does for an owner who has no list."""
