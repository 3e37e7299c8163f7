"""Where the books in a photo are, before anything is known of them."""
