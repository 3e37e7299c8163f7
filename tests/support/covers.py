"""Catalogues of drawn covers, and photos of them."""

import numpy as np
from PIL import Image

from coverfinder.base.settings import Settings
from coverfinder.books.details import Details
from coverfinder.catalogue.books import add_book
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.pictures import add_picture, store_picture
from coverfinder.photos.decoding import PictureFile
from coverfinder.photos.encoding import as_jpeg
from coverfinder.photos.photo import Photo
from coverfinder.recognition.finder import Finder, MatchOptions
from coverfinder.sample.covers import draw_cover

COVERS_ONLY = MatchOptions(only="covers")


def add_pictures(folder, pictures, kind="cover"):
    """A new book for each title in `pictures`; gives their ids. The index is left alone."""
    with Catalogue(folder) as catalogue:
        ids = [add_book(catalogue, Details(title)) for title in pictures]
        for book_id, image in zip(ids, pictures.values(), strict=True):
            add_picture(catalogue, book_id, store_picture(folder, PictureFile(as_jpeg(image))), kind, "user")
    return ids


def covers_of(books):
    return {book.title: draw_cover(book, 480) for book in books}


def as_photo(image):
    return Photo(as_jpeg(Image.fromarray(image) if isinstance(image, np.ndarray) else image))


def on_a_table(cover, angle=8):
    scene = Image.new("RGB", (800, 900), (120, 105, 90))
    scene.paste(cover.resize((400, 600)), (200, 150))
    return scene.rotate(angle, Image.Resampling.BICUBIC, fillcolor=(120, 105, 90))


def match(folder, image, options=COVERS_ONLY):
    return Finder(Settings(folder)).match([as_photo(image)], options)[0]


def titles(result):
    return sorted(found.book.title for found in result.matches)
