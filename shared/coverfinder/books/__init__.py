"""Books as words and numbers: titles, names, ISBNs and records. Nothing here is stored."""
