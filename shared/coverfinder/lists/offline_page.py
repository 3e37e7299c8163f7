"""The library as one searchable page that needs no server, for asking "do I own this?" in a shop."""

import base64
import hashlib
import json
from collections.abc import Iterator
from datetime import date
from html import escape
from importlib.resources import files
from itertools import chain
from string import Template

from coverfinder.books.details import FIELDS, Details
from coverfinder.books.isbn import as_isbn10
from coverfinder.books.titles import fold
from coverfinder.catalogue import words
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.listing import DetailedBook, detailed_books

# Latin to Arabic, punctuation, kana, Han and wide forms. The other scripts have nothing to fold.
_FOLDED_RANGES = (
    range(0x20, 0x700),
    range(0x1E00, 0x2190),
    range(0x30A1, 0x30FB),
    range(0x4E00, 0xA000),
    range(0xFB00, 0xFB07),
    range(0xFF01, 0xFFA0),
)


def offline_page(catalogue: Catalogue) -> bytes:
    """The owned books, by title. They are in the markup itself, since a phone's file preview may run no scripts."""
    owned = catalogue.column(
        "SELECT id FROM editions WHERE id IN (SELECT edition_id FROM copies) ORDER BY title_order, id"
    )
    former_isbns: dict[int, list[str]] = {}
    for book_id, isbn in catalogue.execute("SELECT edition_id, isbn FROM former_names WHERE isbn IS NOT NULL"):
        former_isbns.setdefault(book_id, []).append(isbn)
    script, style = f"const RULES = {_search_rules()};\n{_part('offline.js')}", _part("offline.css")
    page = Template(_part("offline.html")).substitute(
        script=script,
        style=style,
        script_hash=_policy_hash(script),
        style_hash=_policy_hash(style),
        summary=f"{len(owned):,} {'book' if len(owned) == 1 else 'books'}, as of {date.today():%-d %B %Y}",
        books="\n".join(_item(book, former_isbns.get(book.id, [])) for book in detailed_books(catalogue, owned)),
    )
    return page.encode()


def _search_rules() -> str:
    """The library's own, as JSON, so that the page has none that could differ."""
    rules = {
        "folding": dict(_foldings()),
        "unspaced": words.SEARCHED_BY_LETTER,
        "fillers": sorted(words.FILLERS),
        "slipsFromLength": words.SLIPS_FROM_LENGTH,
        "maxWords": words.MAX_QUERY_WORDS,
    }
    return json.dumps(rules, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _foldings() -> Iterator[tuple[str, str]]:
    for letter in map(chr, chain(*_FOLDED_RANGES)):
        # Between two letters, so that a sign that parts words is told from one that vanishes.
        folded = fold(f"q{letter}q")[1:-1]
        if folded != (letter if letter.isalnum() else " "):
            yield letter, folded


def _item(book: DetailedBook, former_isbns: list[str]) -> str:
    details = Details(**{name: getattr(book, name) for name in FIELDS if name != "notes"})
    about = " · ".join(filter(None, [", ".join(book.authors), book.series, book.isbn]))
    isbns = [form.lower() for isbn in (book.isbn, *former_isbns) if isbn for form in (isbn, as_isbn10(isbn)) if form]
    found_by = " ".join(dict.fromkeys(" ".join(words.words_of(details)).split()))
    return (
        f'<li data-words="{escape(found_by)}" data-isbns="{" ".join(isbns)}">'
        f'<b dir="auto">{escape(book.full_title)}</b>'
        f"<span>{escape(about)}</span><i>{escape('; '.join(copy.whereabouts for copy in book.copies))}</i></li>"
    )


def _part(name: str) -> str:
    return (files("coverfinder.lists") / "page" / name).read_text(encoding="utf-8")


def _policy_hash(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
