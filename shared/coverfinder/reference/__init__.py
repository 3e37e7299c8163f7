"""A local, read-only list of the world's books, made from Open Library's dumps. It gives proposals, never matches."""
