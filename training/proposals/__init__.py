"""Makes the word list, the tagger and the sureness weights that proposals use."""
