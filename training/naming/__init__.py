"""Fitting the weights by which a reading is given a name."""
