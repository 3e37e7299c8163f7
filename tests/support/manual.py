"""The manual's Python examples, and the files that they speak of."""

import re
from pathlib import Path

from coverfinder.sample.books import CLASSICS
from coverfinder.sample.covers import draw_cover
from coverfinder.sample.photos import bookcase_photo

PROJECT = Path(__file__).parents[2]
MIDDLEMARCH = next(book for book in CLASSICS if book.title == "Middlemarch")
FACE_OUT, *SPINES = [book for book in CLASSICS if book is not MIDDLEMARCH][:4]


def examples():
    pages = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
    return [code for page in pages for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)]


def write_example_files(folder):
    books = [FACE_OUT, MIDDLEMARCH, *SPINES]
    (folder / "books.csv").write_text("title,author\n" + "".join(f'"{b.title}",{b.author}\n' for b in books))
    (folder / "covers").mkdir()
    draw_cover(FACE_OUT).save(folder / "covers" / f"{FACE_OUT.title}.jpg")
    bookcase_photo([[(book, book is FACE_OUT) for book in books]], size=(1200, 900)).image.save(folder / "shelf.jpg")
