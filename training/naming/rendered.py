"""Drawn spines of listed books, worn and blurred until the reader errs as it does on real ones."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from coverfinder.books.records import Book
from coverfinder.books.titles import split_title, surname
from coverfinder.photos.encoding import as_jpeg
from coverfinder.photos.geometry import rectangle
from coverfinder.photos.photo import Photo
from coverfinder.photos.pyramid import Pyramid
from coverfinder.recognition.naming.proposals.word_classes import IMPRINTS
from coverfinder.recognition.reading.faces import read_faces
from coverfinder.recognition.reading.networks import Networks
from training.naming.examples import Example, Truth

# Debian's fonts-bebas-neue, -cabin, -ebgaramond, -lato, -league-spartan, -liberation, -lobster and -vollkorn.
_FONTS = (
    *("bebas-neue/*", "cabin/*", "ebgaramond/*12-[RI]*", "lato/*"),
    *("league-spartan/*", "liberation/*", "lobster/*", "vollkorn/*"),
)
_LENGTH_PX, _BOOKS_A_SHELF = 900, 12
_BLURBS = ("The international bestseller", "A novel", "Second edition", "With a new introduction", "Modern classics")


def rendered_shelves(books: Sequence[Book], shelves: int, networks: Networks, rng: random.Random) -> Iterator[Example]:
    fonts = sorted(path for pattern in _FONTS for path in Path("/usr/share/fonts").glob(f"*type/{pattern}"))
    if not fonts:
        raise SystemExit("No fonts: install the Debian packages named in training/naming/rendered.py")
    drawable = [book for book in books if book.title.isascii() and 0 < len(split_title(book.title).main) < 60]
    numbered = [book for book in drawable if split_title(book.title).volume]
    by_author = defaultdict(list)
    for book in drawable:
        by_author[book.authors or book.id].append(book)
    for _ in range(shelves):
        shelved = [rng.choice(drawable)]
        while len(shelved) < _BOOKS_A_SHELF:
            kin = [book for book in by_author[shelved[-1].authors or shelved[-1].id] if book not in shelved]
            shelved.append(rng.choice(kin if kin and rng.random() < 0.5 else rng.choice([numbered, *[drawable] * 7])))
        spines = [np.rot90(_spine(book, books, fonts, rng), -1) for book in shelved]
        scale = rng.uniform(0.45, 1)
        pixels = cv2.GaussianBlur(np.concatenate(spines, axis=1), (0, 0), rng.uniform(0.5, 1.5))
        pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        noise = np.random.default_rng(rng.getrandbits(32)).normal(0, rng.uniform(1, 7), pixels.shape)
        photo = Photo(as_jpeg(Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8))))
        edges = np.cumsum([0, *(spine.shape[1] for spine in spines)])
        quads = [scale * (rectangle(right - left, _LENGTH_PX) + np.array([left, 0])) for left, right in pairwise(edges)]
        faces = read_faces(networks, Pyramid(photo), quads)
        yield Example("rendered", faces, [Truth(book.title, book.authors) for book in shelved])


def _spine(book: Book, books: Sequence[Book], fonts: Sequence[Path], rng: random.Random) -> np.ndarray:
    """Lying level. Some have a sticker, glare or wear over part of their lettering."""
    width = rng.randint(45, 130)
    ground = np.array([rng.randrange(256) for _ in range(3)])
    ink = ground + rng.uniform(0.3, 1) * ((255 if ground.mean() < 128 else 0) - ground)
    image = Image.new("RGB", (_LENGTH_PX, width), tuple(ground.tolist()))
    blocks = _blocks(book, books, rng)
    shares = np.array([size * (len(text) + 4) ** 0.8 for text, size in blocks])
    ends = 20 + np.cumsum([0, *shares]) / shares.sum() * (_LENGTH_PX - 40)
    for (text, size), (start, end) in zip(blocks, pairwise(ends), strict=True):
        words = (text.upper() if rng.random() < 0.5 else text.title()).split()
        cut = (len(words) + 1) // 2 if width > 75 and rng.random() < 0.6 else len(words)
        lines = "\n".join(filter(None, (" ".join(words[:cut]), " ".join(words[cut:]))))
        font, draw = ImageFont.truetype(rng.choice(fonts), 40), ImageDraw.Draw(image)
        left, top, right, bottom = draw.multiline_textbbox((0, 0), lines, font)
        room = min(
            rng.uniform(0.8, 0.95) * (end - start) / max(right - left, 1), 0.75 * size * width / max(bottom - top, 1)
        )
        font = font.font_variant(size=max(40 * room, 6))
        draw.multiline_text(((start + end) / 2, width / 2), lines, tuple(ink.astype(int)), font, "mm", align="center")
    pixels = np.array(image)
    if rng.random() < 0.3:
        start = rng.randrange(_LENGTH_PX)
        part = pixels[:, start : start + rng.randint(30, 160)]
        part[:] = rng.choice([np.full_like(part, 235), cv2.blur(part, (9, 9))])
    pixels[[0, -1]] = 20
    return pixels


def _blocks(book: Book, books: Sequence[Book], rng: random.Random) -> list[tuple[str, float]]:
    """Texts and their relative sizes, from the spine's top."""
    parts = split_title(book.title)
    author = book.authors[0] if book.authors else next(iter(rng.choice(books).authors), "")
    title = [(parts.main, 1.0), (parts.subtitle[:45] * (rng.random() < 0.35), 0.45)]
    title.append((parts.volume and rng.choice(["", "", "vol. ", "volume "]) + parts.volume, rng.uniform(0.5, 1)))
    name = [(rng.choice([author, author, author, surname(author), surname(author), ""]), rng.uniform(0.5, 1.2))]
    series = [(parts.notes[:30].replace("#", "") * (rng.random() < 0.3), 0.45)]
    blurb = [(rng.choice(_BLURBS) * (rng.random() < 0.15), 0.4)]
    house = rng.choice([rng.choice(sorted(IMPRINTS)), surname(next(iter(rng.choice(books).authors), "")), "", ""])
    blocks = [*series, *rng.choice([title + name, name + title]), *blurb, (house, 0.4)]
    return [(text, size) for text, size in blocks if text.strip()]
