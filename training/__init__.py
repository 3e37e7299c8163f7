"""Seeded scripts that make the models and word lists that the package ships."""
