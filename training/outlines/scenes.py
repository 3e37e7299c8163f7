"""The mix of scenes that the network learns from, and those of them that are not bookcases."""

import math
from collections.abc import Iterator
from dataclasses import replace
from random import Random

import numpy as np

from training.outlines import jackets, props
from training.outlines import materials as stock
from training.outlines.bookcases import bookcase
from training.outlines.books import Printer, cut_spines
from training.outlines.camera import Camera, Panel, develop
from training.outlines.labels import COVER, Labelled

_COVERS_IN_STOCK = 60


def draw_scenes(count: int, seed: int, real: list[Labelled]) -> Iterator[Labelled]:
    rng, real_spines = Random(seed), cut_spines(real)
    covers = [jackets.cover(rng) for _ in range(_COVERS_IN_STOCK)]
    for number in range(count):
        covers[number % len(covers)] = jackets.cover(rng)
        draw = rng.choices((bookcase, _on_a_table, _display, _street, _on_a_wall), (59, 18, 9, 8, 6))[0]
        scene = draw(rng, Printer(rng, real_spines, covers))
        yield replace(scene, pixels=develop(rng, scene.pixels))


def _flat(
    rng: Random, centre: tuple[float, float, float], width: float, height: float, turn: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The corner and sides of a rectangle that faces the camera, turned by about `turn` either way."""
    angle = rng.gauss(0, turn)
    across = np.array([math.cos(angle), math.sin(angle), 0]) * width
    down = np.array([-math.sin(angle), math.cos(angle), 0]) * height
    return centre - (across + down) / 2, across, down


def _backdrop(rng: Random, view: float, z: float) -> Panel:
    return Panel(*_flat(rng, (0, 0, z), 2.4 * view, 2.4 * view, 0.2), props.surface(rng))


def _oblique(rng: Random, view: float, tilt: float, roll: float) -> Camera:
    angles = (rng.gauss(0, tilt), rng.gauss(0, tilt), rng.gauss(0, roll))
    return Camera((rng.gauss(0, 0.06 * view), rng.gauss(0, 0.06 * view), 0), view, angles, rng.uniform(1, 1.8))


def _on_a_table(rng: Random, printer: Printer) -> Labelled:
    """One cover from above, among papers and other clutter."""
    view = stock.log_uniform(rng, 0.95, 2.1)
    panels = printer.face_out(*_flat(rng, (0, 0, 0), rng.uniform(0.6, 0.85), 1, 0.1), COVER)
    for layer in range(rng.choice((0, 0, 0, 1, 2, 4))):  # the rest of a pile
        centre = (rng.gauss(0, 0.15), rng.gauss(0, 0.15), 0.02 + 0.007 * layer)
        sides = _flat(rng, centre, rng.uniform(0.7, 0.95), rng.uniform(1, 1.3), 0.4)
        panels.append(Panel(*sides, rng.choice(printer.covers), rng.uniform(0.6, 1)))
    for layer in range(rng.choice((0, 1, 2, 4, 6))):
        thing = rng.choice((props.page, props.keyboard, props.box_front, props.surface, _cut_out, _cut_out))(rng)
        height, width = np.array(thing.shape[:2]) / max(thing.shape[:2]) * rng.uniform(0.6, 1.7)
        centre = (rng.gauss(0, 0.6), rng.gauss(0, 0.6), 0.05 + 0.01 * layer)
        panels.append(Panel(*_flat(rng, centre, width, height, 1), thing))
    if rng.random() < 0.3:  # a thumb, or a price sticker
        thing = _cut_out(rng) if rng.random() < 0.5 else props.sign(rng, 60, 40)
        panels.append(Panel(*_flat(rng, (rng.uniform(-0.4, 0.4), rng.uniform(-0.5, 0.5), -0.01), 0.25, 0.17, 1), thing))
    return _oblique(rng, view, 0.27, 0.45).photograph(rng, [*panels, _backdrop(rng, view, 0.13)], 0.1)


def _cut_out(rng: Random) -> np.ndarray:
    return rng.choice(stock.cut_outs())


def _display(rng: Random, printer: Printer) -> Labelled:
    """Covers in rows."""
    view, gap, turn = rng.uniform(2.2, 7), stock.log_uniform(rng, 0.03, 0.45), rng.choice((0.01, 0.08))
    panels = []
    for y in np.arange(-view / 2, view / 2 + 0.5, 1 + gap):
        for x in np.arange(-view / 2, view / 2 + 0.5, 0.7 + gap):
            if rng.random() < 0.85:
                height = rng.uniform(0.85, 1)
                sides = _flat(rng, (x, y, rng.uniform(0, 0.03)), height * rng.uniform(0.6, 0.72), height, turn)
                panels += printer.face_out(*sides, COVER)
                if rng.random() < 0.2:  # a price, or a note from the staff
                    card = _flat(rng, (x, y + 0.4, -0.02), rng.uniform(0.3, 0.7), rng.uniform(0.1, 0.3), 0.02)
                    panels.append(Panel(*card, props.sign(rng, 90, 40)))
    behind = Panel(*_flat(rng, (0, 0, 0.09), 1.3 * view, 1.3 * view, 0.02), rng.choice((_photo, props.surface))(rng))
    return _oblique(rng, view, 0.2, 0.1).photograph(rng, [*panels, behind, _backdrop(rng, view, 0.1)], 0.1)


def _street(rng: Random, _: Printer) -> Labelled:
    panels, x = [], -rng.uniform(0.8, 1.3)
    while x < 1:
        width, height = rng.uniform(0.3, 1.2), rng.uniform(0.5, 1.5)
        face = props.facade(rng) if rng.random() < 0.8 else props.slats(rng)
        corner = np.array([x, 0.4 - height, rng.uniform(0, 0.2)])
        panels.append(Panel(corner, (width, 0, rng.gauss(0, 0.3)), (0, height, 0), face))
        x += width
    for _thing in range(rng.randint(0, 8)):
        centre, side = (rng.uniform(-0.6, 0.6), rng.uniform(0.2, 0.4), -0.2), rng.uniform(0.05, 0.3)
        panels.append(Panel(*_flat(rng, centre, side, side, 0.02), _cut_out(rng)))
    for _pole in range(rng.randint(0, 3)):
        pole = stock.plain(2, 2, stock.colour(rng))
        panels.append(
            Panel(*_flat(rng, (rng.uniform(-0.6, 0.6), 0.1, -0.25), rng.uniform(0.005, 0.04), 0.6, 0.01), pole)
        )
    road = rng.choice((props.surface, props.slats))(rng)
    panels.append(Panel(np.array([-2, 0.4, 1]), (4, 0, 0), (0, 0, -2), road, two_sided=False))
    panels.append(Panel(*_flat(rng, (0, 0, 1), 4, 4, 0), stock.picture(rng, 300, 300)))
    return _oblique(rng, rng.uniform(0.8, 1.4), 0.3, 0.05).photograph(rng, panels, 0.1)


def _on_a_wall(rng: Random, _: Printer) -> Labelled:
    """A painting, a page of print, a photo or a notice, or several."""
    kind = rng.choice((props.painting, props.painting, props.page, props.page, props.slats, *[_photo] * 3, _notice))
    view, panels = (
        rng.uniform(*{_photo: (0.7, 0.9), props.slats: (0.7, 0.9), props.page: (0.5, 1.6)}.get(kind, (0.9, 2.2))),
        [],
    )
    for x in (0, -1.1, 1.1)[: rng.choice((1, 1, 3))]:
        face = kind(rng)
        height, width = np.array(face.shape[:2]) / max(face.shape[:2])
        panels.append(Panel(*_flat(rng, (x, 0, 0), width, height, 0.02), face))
    scene = _oblique(rng, view, 0.15, 0.08).photograph(rng, [*panels, _backdrop(rng, view, 0.04)], 0.1)
    return replace(scene, has_covers=kind is not props.painting)  # only lettering tells a painting from a cover


def _photo(rng: Random) -> np.ndarray:
    return stock.picture(rng, 600, 600, 0.7)


def _notice(rng: Random) -> np.ndarray:
    return props.sign(rng, 300, rng.uniform(70, 200))
