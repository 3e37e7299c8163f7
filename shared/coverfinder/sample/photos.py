"""Photos of sample books on shelves, as a hand-held camera would take them, with each book's true corners."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from coverfinder.photos.corners import Corners
from coverfinder.photos.geometry import as_corners, project
from coverfinder.photos.perspective import straightened
from coverfinder.sample.books import SampleBook
from coverfinder.sample.covers import draw_cover, draw_spine

_MARGIN = 0.09  # of the shorter side: what the tilted camera may cut off


@dataclass(frozen=True, eq=False)
class SamplePhoto:
    image: Image.Image
    corners: list[Corners]  # a quad for each book in the order given, clockwise from its own top-left


def display_photo(books: Sequence[SampleBook], size: tuple[int, int] = (1600, 1200), seed: int = 0) -> SamplePhoto:
    """The books face out, in as many rows as suit the frame. Another `seed` is another view of the same display."""

    def cover_height(rows: int) -> float:
        return min(size[1] / rows, size[0] / math.ceil(len(books) / rows) * 1.5)

    rows = max(range(1, len(books) + 1), key=cover_height)
    columns = math.ceil(len(books) / rows)
    shelves = [[(book, True) for book in books[start : start + columns]] for start in range(0, len(books), columns)]
    return bookcase_photo(shelves, size, seed)


def shelf_photo(
    books: Sequence[SampleBook], size: tuple[int, int] = (1600, 1200), seed: int = 0, removed: Collection[int] = ()
) -> SamplePhoto:
    """One shelf of spines. The positions in `removed` are left as gaps, whose corners are still given."""
    return bookcase_photo([[(book, False) for book in books]], size, seed, removed)


def bookcase_photo(
    shelves: Sequence[Sequence[tuple[SampleBook, bool]]],
    size: tuple[int, int] = (1600, 1200),
    seed: int = 0,
    removed: Collection[int] = (),
) -> SamplePhoto:
    """Shelves from top to bottom, each a row of (book, whether it stands face out)."""
    boxes, floors, height = _lay_out(shelves, size)
    standing = [entry for shelf in shelves for entry in shelf]
    scene = _bookcase(size, floors, height, seed=standing[0][0].seed)
    present = [position for position in range(len(standing)) if position not in removed]
    _cast_shadows(scene, [boxes[position] for position in present], height)
    for position in present:
        (book, face_out), (left, top, right, bottom) = standing[position], boxes[position]
        picture = (draw_cover if face_out else draw_spine)(book, bottom - top).resize((right - left, bottom - top))
        scene.paste(picture if face_out else _rounded(picture), (left, top))
    quads = np.array([[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for x0, y0, x1, y1 in boxes], float)
    return _photograph(scene, quads, seed)


def _lay_out(
    shelves: Sequence[Sequence[tuple[SampleBook, bool]]], size: tuple[int, int]
) -> tuple[list[tuple[int, int, int, int]], list[int], float]:
    """Each book's box, each shelf's floor, and the height of the tallest book."""

    def shape(book: SampleBook, face_out: bool) -> tuple[float, float, float]:
        """Width, height and the gap on either side, for a tallest book of height 1."""
        height = Random(book.seed).uniform(0.86, 1)
        if face_out:
            return height * 2 / 3, height, 0.045
        return height * draw_spine(book, 1000).width / 1000, height, 0.002

    shapes = [[shape(*entry) for entry in shelf] for shelf in shelves]
    lengths = [sum(width + 2 * gap for width, _, gap in row) for row in shapes]
    margin, pitch = 2 * _MARGIN * min(size), 1.17
    scale = min((size[0] - margin) / max(lengths), (size[1] - margin) / (len(shelves) * pitch - 0.12))
    boxes, floors = [], []
    for row, length in enumerate(lengths):
        floors.append(round(size[1] / 2 + (row + 1 - len(shelves) / 2) * pitch * scale - 0.1 * scale))
        x = (size[0] - length * scale) / 2
        for width, height, gap in shapes[row]:
            left, top = x + gap * scale, floors[row] - height * scale
            boxes.append((round(left), round(top), round(left + width * scale), floors[row]))
            x += (width + 2 * gap) * scale
    return boxes, floors, scale


def _bookcase(size: tuple[int, int], floors: list[int], book_height: float, seed: int) -> Image.Image:
    rng = np.random.default_rng(seed)

    def wood(colour: tuple[int, int, int], size: tuple[int, int], streaks: tuple[int, int]) -> Image.Image:
        grain = rng.normal(1, 0.055, (*streaks, 1)) * colour
        return Image.fromarray(grain.clip(0, 255).astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)

    scene = wood((104, 74, 52), size, (5, 160))
    thickness = max(2, round(book_height * 0.06))
    for floor in (*floors, round(floors[0] - 1.17 * book_height)):
        shade = Image.linear_gradient("L").rotate(180).resize((size[0], thickness * 5)).point(lambda value: value * 0.6)
        scene.paste((20, 12, 6), (0, floor + thickness), shade)
        scene.paste(wood((200, 158, 110), (size[0], thickness), (14, 7)), (0, floor))
    return scene


def _cast_shadows(scene: Image.Image, boxes: list[tuple[int, int, int, int]], book_height: float) -> None:
    shrink = 4
    shadows = Image.new("L", (scene.width // shrink, scene.height // shrink))
    reach = book_height * 0.025
    for left, top, right, bottom in boxes:
        shadow = (left, top + reach, right + reach, bottom - reach / 2)
        ImageDraw.Draw(shadows).rectangle([side / shrink for side in shadow], 210)
    scene.paste((14, 8, 4), mask=shadows.filter(ImageFilter.GaussianBlur(reach / shrink)).resize(scene.size))


def _rounded(spine: Image.Image) -> Image.Image:
    """Darkened towards its edges, as a curved spine is."""
    light = 255 - 95 * np.linspace(-1, 1, spine.width)[None] ** 6
    return ImageChops.multiply(spine, Image.fromarray(light.astype(np.uint8)).resize(spine.size).convert("RGB"))


def _photograph(scene: Image.Image, quads: np.ndarray, seed: int) -> SamplePhoto:
    """A slightly tilted view, with uneven light and sensor noise."""
    rng = np.random.default_rng(seed)
    frame = np.array([(0, 0), (scene.width, 0), scene.size, (0, scene.height)], float)
    inwards = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
    seen = frame + inwards * rng.uniform(0.05, 0.8, (4, 2)) * _MARGIN * min(scene.size)
    view, scene_from_photo = straightened(scene, seen, scene.size)
    light = Image.fromarray(rng.integers(218, 256, (2, 3), np.uint8)).resize(scene.size, Image.Resampling.BILINEAR)
    noise = Image.fromarray(rng.integers(0, 7, scene.size[::-1], np.uint8))
    view = ImageChops.add(ImageChops.multiply(view, light.convert("RGB")), noise.convert("RGB"), offset=-3)
    photo_from_scene = np.linalg.inv(scene_from_photo)
    return SamplePhoto(view, [as_corners(project(photo_from_scene, quad)) for quad in quads])
