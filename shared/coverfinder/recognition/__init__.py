"""From a photo to its books: `finder` matches by sight, then outlines, reads and names the rest."""
