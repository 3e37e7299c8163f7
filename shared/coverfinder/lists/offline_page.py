"""The library as one searchable page that needs no server, for asking "do I own this?" in a shop."""

import base64
import hashlib
from collections.abc import Iterable
from datetime import date
from html import escape
from importlib.resources import files
from string import Template

from coverfinder.books.isbn import as_isbn10
from coverfinder.books.titles import fold, without_article
from coverfinder.catalogue.listing import DetailedBook
from coverfinder.catalogue.words import searchable


def offline_page(books: Iterable[DetailedBook]) -> bytes:
    """The owned books, by title. They are in the markup itself, since a phone's file preview may run no scripts."""
    owned = sorted((book for book in books if book.copies), key=lambda book: without_article(fold(book.title)))
    script, style = _part("offline.js"), _part("offline.css")
    page = Template(_part("offline.html")).substitute(
        script=script,
        style=style,
        script_hash=_policy_hash(script),
        style_hash=_policy_hash(style),
        summary=f"{len(owned):,} {'book' if len(owned) == 1 else 'books'}, as of {date.today():%-d %B %Y}",
        books="\n".join(map(_item, owned)),
    )
    return page.encode()


def _item(book: DetailedBook) -> str:
    about = " · ".join(filter(None, [", ".join(book.authors), book.series, book.isbn]))
    words = searchable(fold(" ".join([book.title, *book.authors, book.series or ""])))
    isbns = [book.isbn, (as_isbn10(book.isbn) or "").lower()] if book.isbn else []
    return (
        f'<li data-words="{escape(" ".join([*words.split(), *isbns]))}"><b>{escape(book.title)}</b>'
        f"<span>{escape(about)}</span><i>{escape('; '.join(copy.whereabouts for copy in book.copies))}</i></li>"
    )


def _part(name: str) -> str:
    return (files("coverfinder.lists") / "page" / name).read_text(encoding="utf-8")


def _policy_hash(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
