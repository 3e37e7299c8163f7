"""Fitting the weights by which the reference names a book."""
