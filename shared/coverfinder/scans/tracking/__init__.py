"""Following books from one photo of a place to the next."""
