"""Recognising books by sight: photo in, outlined books out."""
