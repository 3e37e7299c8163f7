"""A sample book's front cover and its spine, in one design."""

from random import Random

from PIL import Image, ImageDraw

from coverfinder.sample.artwork import HEIGHT, LANDSCAPES, MOTIFS, WIDTH, Palette
from coverfinder.sample.books import SampleBook
from coverfinder.sample.lettering import Typeface, letter

_FACES = (
    Typeface(weight=4, stretch=0.8, tracking=2, capitals=True),
    Typeface(weight=1, tracking=8, capitals=True),
    Typeface(weight=3),
    Typeface(weight=2, stretch=0.9, tracking=4, capitals=True),
    Typeface(weight=2, stretch=0.9),
)
_AUTHOR_FACE = Typeface(weight=2, tracking=8, capitals=True)


def draw_cover(book: SampleBook, height_px: int = 720) -> Image.Image:
    """RGB, two wide by three high."""
    rng, palette, face = Random(book.seed), Palette.numbered(book.seed), _FACES[book.seed % len(_FACES)]
    cover = _artwork(book)
    if MOTIFS[book.seed % len(MOTIFS)] in LANDSCAPES:
        letter(cover, book.title, (60, 60, WIDTH - 60, 320), palette.paper, face, max_lines=3)
        letter(cover, book.author, (90, 335, WIDTH - 90, 385), palette.paper, _AUTHOR_FACE)
    else:
        paper, ink = rng.choice(((palette.paper, palette.dark), (palette.dark, palette.paper)))
        left, top, radius = rng.randint(50, 90), rng.randint(110, 480), rng.choice((0, 24, 70))
        right, pen = WIDTH - left, ImageDraw.Draw(cover)
        pen.rounded_rectangle((left, top, right, top + 400), radius, paper)
        pen.rounded_rectangle((left + 12, top + 12, right - 12, top + 388), radius * 0.8, None, palette.gold, 4)
        letter(cover, book.title, (left + 45, top + 40, right - 45, top + 285), ink, face, max_lines=3)
        letter(cover, book.author, (left + 55, top + 305, right - 55, top + 350), ink, _AUTHOR_FACE)
    return cover.resize((round(height_px * WIDTH / HEIGHT), height_px), Image.Resampling.BICUBIC)


def draw_spine(book: SampleBook, height_px: int = 900) -> Image.Image:
    """RGB, standing upright and lettered downwards. Its thickness depends on the book."""
    rng, palette, face = Random(book.seed), Palette.numbered(book.seed), _FACES[book.seed % len(_FACES)]
    thickness = rng.randint(105, 165)
    cloth, ink = rng.choice(
        (
            (palette.dark, palette.paper),
            (palette.dark, palette.gold),
            (palette.paper, palette.dark),
            (palette.gold, palette.dark),
            (palette.soft, palette.dark),
            (palette.accent, (255, 255, 255)),
        )
    )
    spine = Image.new("RGB", (HEIGHT, thickness), cloth)  # lying on its side, head to the left
    foot = HEIGHT - rng.randint(130, 180)
    spine.paste(_artwork(book).crop((200, foot, 200 + thickness, HEIGHT)).rotate(90, expand=True), (foot, 0))
    pen = ImageDraw.Draw(spine)
    for x in (28, 40, foot - 3):
        pen.line((x, 0, x, thickness), ink, 4)
    middle = thickness / 2
    letter(spine, book.title, (70, middle - 38, foot - 340, middle + 38), ink, face)
    letter(spine, book.author, (foot - 295, middle - 22, foot - 25, middle + 22), ink, Typeface(weight=2, stretch=0.9))
    upright = spine.transpose(Image.Transpose.ROTATE_270)
    return upright.resize((round(thickness * height_px / HEIGHT), height_px), Image.Resampling.BICUBIC)


def _artwork(book: SampleBook) -> Image.Image:
    art = Image.new("RGB", (WIDTH, HEIGHT))
    MOTIFS[book.seed % len(MOTIFS)](ImageDraw.Draw(art), Random(book.seed), Palette.numbered(book.seed))
    return art
