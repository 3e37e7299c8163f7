"""Drawn bookcases: rows, stacks, leaning and face-out books among ornaments, boxes and binders."""

import math
from random import Random

import numpy as np

from training.outlines import materials as stock
from training.outlines import props
from training.outlines.books import Printer, Volume
from training.outlines.camera import Camera, Panel
from training.outlines.labels import COVER, SPINE, Labelled

_DEPTH = 1.0
_UPRIGHT = math.pi / 2


def bookcase(rng: Random, printer: Printer) -> Labelled:
    """From a few books up close to four shelves."""
    view = rng.choice((stock.log_uniform(rng, 1.0, 2.2), stock.log_uniform(rng, 1.2, 4.5)))
    pitch, plank = rng.uniform(1.25, 1.65), stock.log_uniform(rng, 0.04, 0.17)
    is_open = rng.random() < 0.22  # books on a table, with no shelf above
    yaw = rng.gauss(0, 0.13) if rng.random() < 0.8 else rng.uniform(-0.7, 0.7)
    angles = (rng.gauss(0.06, 0.17), yaw, rng.gauss(0, 0.03))
    target = (0, rng.gauss(-0.55, 0.1 * view), 0)
    camera = Camera(target, view, angles, rng.uniform(0.9, 1.8))
    reach = view * (0.6 + abs(yaw))
    left, right = (hand * reach * min(rng.uniform(0.45, 2.5), 1) for hand in (-1, 1))
    floors = [0.0] if is_open else [row * pitch for row in range(-3, 4) if abs(row * pitch) < 0.62 * view + 0.75]
    books, furniture = [], []
    paint = rng.choice(
        (props.wood_colour(rng), props.wood_colour(rng), *(stock.colour(rng, t) for t in ("light", "dark")))
    )
    timber = props.board(rng, paint, 0.14 * rng.random() ** 2)
    for floor in floors:
        shelf = _Shelf(rng, printer, floor, pitch - plank, timber)
        shelf.fill(left, right)
        books += shelf.panels
    front = -stock.log_uniform(rng, 0.03, 0.9 if is_open else 0.35)
    for floor in floors if is_open else [floors[0] - pitch, *floors]:
        start, end = (-2 * reach, 2 * reach) if is_open else (left, right)
        furniture += _block(rng, (start, floor, front), (end - start, plank, _DEPTH - front), timber)
        for _ in range(rng.choice((0, 0, 0, 0, 1, 2))):
            corner, length = np.array([rng.uniform(left, right), floor, front - 0.01]), rng.uniform(0.2, 0.9)
            books.append(Panel(corner, (length, 0, 0), (0, plank, 0), props.sign(rng, length * 250, plank * 250)))
    if not is_open:
        for x in (left - plank, right):
            furniture += _block(rng, (x, -6, front - 0.005), (plank, 12, _DEPTH - front), timber.transpose(1, 0, 2))
        if rng.random() < 0.7:
            back = timber.transpose(1, 0, 2) if rng.random() < 0.8 else props.surface(rng)
            furniture.append(Panel(np.array([left, -6, _DEPTH]), (right - left, 0, 0), (0, 12, 0), back))
    side = 2.5 * view + 2
    furniture.append(
        Panel(np.array([-side / 2, -side / 2, _DEPTH + 0.01]), (side, 0, 0), (0, side, 0), props.surface(rng))
    )
    return camera.photograph(rng, books + furniture, stock.log_uniform(rng, 0.05, 0.6 if is_open else 4))


def _block(rng: Random, corner: tuple[float, ...], size: tuple[float, ...], texture: np.ndarray) -> list[Panel]:
    """The front and the four sides of an upright box."""
    origin, (across, down, deep) = np.array(corner), np.diag(size)
    return [
        Panel(origin, across, down, texture, rng.uniform(0.9, 1.1)),
        Panel(origin + deep, across, -deep, texture, rng.uniform(0.8, 1.1), two_sided=False),
        Panel(origin + down, across, deep, texture, rng.uniform(0.4, 0.8), two_sided=False),
        Panel(origin + deep, -deep, down, texture, rng.uniform(0.6, 1), two_sided=False),
        Panel(origin + across, deep, down, texture, rng.uniform(0.6, 1), two_sided=False),
    ]


class _Shelf:
    """Each way of filling it takes the place to start at, and gives the place where it ended."""

    def __init__(self, rng: Random, printer: Printer, floor: float, clearance: float, timber: np.ndarray) -> None:
        self._rng, self._printer, self._floor, self._clearance = rng, printer, floor, clearance
        self._raggedness = stock.log_uniform(rng, 0.004, 0.07)
        self._looseness = stock.log_uniform(rng, 0.001, 0.012)
        self._timber, self._right = timber, 0.0
        self.panels: list[Panel] = []

    def fill(self, left: float, right: float) -> None:
        rng, x, self._right = self._rng, left, right
        ways = (self._row, self._stack, self._gap, self._ornament, self._cover, self._binders, self._box)
        weights = rng.choice(
            ((20, 1, 1, 1, 0.5, 0.4, 0.4),) * 3 + ((4, 3, 3, 2, 2, 1, 1),) * 2 + ((1, 6, 2, 1, 0, 0, 0),)
        )
        if rng.random() < 0.06:
            weights = (1, 0, 1, 0, 12, 0, 0)
        while x < right - 0.05:
            x = rng.choices(ways, weights)[0](x)
            if rng.random() < 0.12:
                x = self._divider(x)
        if rng.random() < 0.12:
            self._ornament(rng.uniform(left, right), z=-0.12, most=0.55)

    def _row(self, x: float) -> float:
        rng, start, tallest = self._rng, x, 0.0
        lean = rng.gauss(0, 0.012) if rng.random() < 0.72 else rng.gauss(0, 0.2)
        x += max(-math.sin(lean), 0) * rng.choice((0.9, 1.1))
        for _ in range(rng.randint(2, 22) if abs(lean) < 0.15 else rng.randint(1, 7)):
            volume = self._printer.next()
            turn = rng.gauss(0, 0.006) if rng.random() < 0.93 else rng.gauss(0, 0.05)
            lean, x = lean + turn, x + max(-turn, 0) + rng.expovariate(1 / self._looseness)
            if rng.random() < 0.03:
                x += rng.uniform(0.02, 0.14)  # a gap as wide as a book
            end = x + volume.thickness / math.cos(lean)
            if end + max(math.sin(lean), 0) > self._right:
                x = self._right
                break
            self._stand(volume, end, lean)
            x, tallest = end, max(tallest, volume.height)
        if x - start > 0.8 and rng.random() < 0.25:
            self._stack(rng.uniform(start, x - 0.8), tallest)
        return x + max(math.sin(lean), 0) * 0.95

    def _stand(self, volume: Volume, right: float, lean: float, kind: int | None = SPINE) -> None:
        foot = np.array([right, self._floor + min(volume.thickness * math.sin(lean), 0), self._set_back()])
        head = foot + np.array([math.sin(lean), -math.cos(lean), 0]) * volume.height
        self.panels += self._printer.solid(volume, head, _UPRIGHT + lean, kind)

    def _set_back(self) -> float:
        return abs(self._rng.gauss(0, self._raggedness))

    def _stack(self, x: float, base: float = 0.0) -> float:
        rng, top = self._rng, base
        if x + 1 > self._right and not base:
            return self._row(x)
        tilt, scatter = rng.gauss(0, 0.04 if base else 0.008), rng.uniform(0.01, 0.08)
        for _ in range(rng.randint(1, 16)):
            volume = self._printer.next()
            top += volume.thickness + rng.expovariate(1 / self._looseness)
            if top > self._clearance:
                break
            head = np.array([x + 0.55 - volume.height / 2 + rng.gauss(0, scatter), self._floor - top, self._set_back()])
            self.panels += self._printer.solid(volume, head, tilt + rng.gauss(0, 0.005))
        return x + 1.15

    def _divider(self, x: float) -> float:
        """An upright of the bookcase, as narrow as a spine."""
        width, grain = stock.log_uniform(self._rng, 0.03, 0.2), self._timber.transpose(1, 0, 2)
        corner = (x, self._floor - self._clearance, -self._rng.uniform(0, 0.1))
        self.panels += _block(self._rng, corner, (width, self._clearance, _DEPTH), grain)
        return x + width

    def _gap(self, x: float) -> float:
        return x + stock.log_uniform(self._rng, 0.08, 1.0)

    def _ornament(self, x: float, z: float = 0.1, most: float = 1.0) -> float:
        thing = self._rng.choice(stock.cut_outs())
        height, width = np.array(thing.shape[:2]) / max(thing.shape[:2]) * self._rng.uniform(0.25, most)
        self.panels.append(Panel(np.array([x, self._floor - height, z]), (width, 0, 0), (0, height, 0), thing))
        return x + width

    def _cover(self, x: float) -> float:
        rng = self._rng
        height = rng.uniform(0.8, 1.1)
        width, slope = height * rng.uniform(0.6, 0.8), rng.uniform(0, 0.25)
        if x + width > self._right:
            return self._row(x)
        corner = np.array([x, self._floor - height, slope + 0.02])
        across, down = np.array([width, 0, rng.gauss(0, 0.04)]), np.array([0, height, -slope])
        if rng.random() < 0.2:
            self.panels.append(Panel(corner, across, down, props.painting(rng)))
        else:
            self.panels += self._printer.face_out(corner, across, down, COVER)
        return x + width + stock.log_uniform(rng, 0.01, 0.2)

    def _binders(self, x: float) -> float:
        design = self._rng.random()
        for _ in range(self._rng.randint(1, 6)):
            face = props.binder(Random(design), self._rng)
            volume = Volume(face, 1.15, 1.15 * len(face) / face.shape[1], 0.9)
            x += volume.thickness + 0.01
            if x < self._right:
                self._stand(volume, x, self._rng.gauss(0, 0.01), kind=None)
        return x

    def _box(self, x: float) -> float:
        width, height = min(self._rng.uniform(0.5, 1.3), self._right - x), self._rng.uniform(0.35, 1)
        corner = (x, self._floor - height, self._set_back())
        self.panels += _block(self._rng, corner, (width, height, 0.8), props.box_front(self._rng))
        return x + width + 0.02
