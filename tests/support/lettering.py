"""Faces written out by hand, and title indexes, for naming without a photo."""

import re

import numpy as np

from coverfinder.books.records import Book
from coverfinder.books.titles import work_key
from coverfinder.index.title_index import TitleIndex, write_titles
from coverfinder.photos.boxes import TextBox
from coverfinder.photos.geometry import rectangle
from coverfinder.recognition.naming.choosing import Naming
from coverfinder.recognition.naming.sources import CatalogueSource
from coverfinder.recognition.naming.weighing import weigh
from coverfinder.recognition.reading.lettering import Face, Line, Word


def books_of(rows, first_id=0):
    """From (title, author) or (title, author, isbn)."""
    works = {}
    return [
        Book(number, works.setdefault(work_key(title, [author]), number), title, (author,) if author else (), *isbn)
        for number, (title, author, *isbn) in enumerate(rows, first_id)
    ]


def index_of(books, folder, alive=None):
    write_titles(books, folder)
    alive = np.ones(len(books), bool) if alive is None else np.array(alive)
    return TitleIndex([(folder, alive)], {book.id: book for book in books}.__getitem__)


def line_at(text, x, top, height, certainty=0.99):
    """Lettered downwards."""
    length = 0.5 * height * len(text)
    box = TextBox(np.array([x, top + length / 2]), np.array([0.0, 1.0]), length, height)
    places = [(word[0], word.start() / len(text), word.end() / len(text)) for word in re.finditer(r"\S+", text)]
    return Line(box, tuple(Word(word, certainty, float(start > 0), start, end) for word, start, end in places))


def spine_of(*lines, x=100.0, certainty=0.99):
    """Lines one after another down a spine 100 px wide. Each is a text, or a text and its height."""
    made, top = [], 50.0
    for line in lines:
        text, height = (line, 50) if isinstance(line, str) else line
        made.append(line_at(text, x, top, height, certainty))
        top += made[-1].box.length + 60
    return Face.of(rectangle(100, max(top, 1200)) + np.array([x - 50, 0]), made)


def judge(face, titles):
    """By the face alone."""
    return Naming.of(face, weigh([face], CatalogueSource(titles))[0])
