"""What is sent to Open Library's search for a book that has no ISBN."""

import re
from collections.abc import Sequence

from coverfinder.books.titles import surname

MAX_WORDS = 16

_NOTES = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_SYNTAX = re.compile(r"""[-+&|!(){}\[\]^"~*?:\\/,;\x00-\x1f\ud800-\udfff]""")  # Solr's, and what cannot be sent


def search_words(title: str, authors: Sequence[str] = ()) -> str | None:
    """Plain words, without series notes or subtitle. None for what the search refuses: "the", or under 3 letters."""
    main = _NOTES.sub(" ", title).partition(": ")[0] if authors else title
    words = _SYNTAX.sub(" ", main).lower().split()[:MAX_WORDS]
    text = " ".join([*words, surname(authors[0])[:100] if authors else ""]).strip()
    return text if words and len(text) >= 3 and text != "the" else None
