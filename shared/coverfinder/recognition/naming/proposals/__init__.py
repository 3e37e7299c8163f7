"""A title and authors for a book that nothing lists, from its own lettering."""
