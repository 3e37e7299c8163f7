"""A library in a temporary folder, and short ways to crawl into it and to see what it holds."""

import io
from functools import cache

from PIL import Image

from coverfinder.books.details import Details
from coverfinder.catalogue.books import add_book, read_books
from coverfinder.catalogue.copies import add_copy
from coverfinder.catalogue.pictures import add_picture, pictures_of, store_picture
from coverfinder.photos.decoding import PictureFile
from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from coverfinder.sources import registry
from coverfinder.sources.records import SourceOptions
from coverfinder.sources.store import sources
from coverfinder_crawler.crawling import Crawler
from tests.support.sites import atom_book, jpeg_reply

ISBNS = ("9780441172719", "9780141439518", "9780451524935", "9780316769488")


def saved(image, kind="JPEG", **options):
    out = io.BytesIO()
    image.save(out, kind, **options)
    return out.getvalue()


@cache
def cover(number, height_px=450):
    """Of `CLASSICS[number]`."""
    return saved(draw_cover(CLASSICS[number], height_px), quality=90)


def shelve(site, numbers, **options):
    """Serves these covers, and gives their Atom entries."""
    site.routes.update({f"/covers/{number}.jpg": jpeg_reply(cover(number)) for number in numbers})
    return [atom_book(CLASSICS[n].title, CLASSICS[n].author, f"/covers/{n}.jpg", **options) for n in numbers]


def titles_of(numbers):
    return sorted(CLASSICS[number].title for number in numbers)


class Library:
    def __init__(self, settings, catalogue):
        self.settings, self.catalogue = settings, catalogue

    def add_source(self, location, kind=None, login=None, **options):
        address = registry.read_address(str(location), kind, login)
        return registry.add_source(self.catalogue, address, SourceOptions(**{"rate": 0, **options})).id

    def crawl(self, source_id, **options):
        return self.crawler(**options).crawl(sources.get_source(self.catalogue, source_id))

    def crawler(self, **options):
        return Crawler(self.settings, self.catalogue, **options)

    def own(self, title="", author=None, isbn=None, picture=None):
        """A book of the user's, as an import or a scan leaves it."""
        book_id = add_book(self.catalogue, Details(title, [author] if author else [], isbn))
        add_copy(self.catalogue, book_id)
        if picture:
            digest = store_picture(self.settings.folder, PictureFile(picture))
            add_picture(self.catalogue, book_id, digest, "cover", "user")
        return book_id

    def books(self):
        return list(read_books(self.catalogue))

    def titles(self):
        return sorted(book.title for book in self.books())

    def book(self, title):
        (book,) = (book for book in self.books() if book.title == title)
        return book

    def covers(self, book_id):
        return pictures_of(self.catalogue, book_id)

    def cover_height(self, title):
        with Image.open(self.settings.folder.picture(self.book(title).cover)) as image:
            return image.height
