"""Which of the likely outlines are books, going by each one's neighbours as well as its own score."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from coverfinder.photos.areas import area, shared_area
from coverfinder.photos.geometry import side_lengths

_EVIDENT = 0.93
_SURE = {"spine": 0.65, "cover": 0.55}
_LIKELY = 0.52  # enough for a spine at the end of a row
_POSSIBLE = 0.38  # and for one that fills a place in a row, or has lettering
_WHOLE = 0.6  # of the usual length
_STUB = 0.35  # of the usual length: less than this of a book of the next shelf can be neither read nor counted
_MOST_GROWTH = 0.3  # in widths, on each side
_LEAST_GROWTH = 0.07
_EMPTY_PLACE = 0.7  # a wider gap is no shadow


@dataclass(frozen=True, eq=False)
class Outline:
    quad: np.ndarray  # (4, 2) float32, clockwise; a spine's first side is its top, or its left end if it is lying
    kind: Literal["spine", "cover"]
    score: float  # from 0 to 1
    needs_lettering: bool = False  # too doubtful to be a book unless something can be read on it


def choose(candidates: list[Outline], spares: list[Outline], size: np.ndarray) -> list[Outline]:
    """Surest first. `spares` are spines seen at a worse scale, and `size` is the photo's width and height."""
    chosen = _sure(candidates)
    if not chosen:
        return []
    usual = np.quantile([max(side_lengths(outline.quad)) for outline in chosen], 0.75)
    for outline in sorted(candidates + spares, key=lambda one: -one.score):
        if outline.kind != "spine" or outline.score < _POSSIBLE or _covered(outline, chosen) > 0.25:
            continue
        if _has_a_place(outline, chosen):
            chosen.append(outline)
        elif side_lengths(outline.quad)[1] > _WHOLE * usual:
            chosen.append(replace(outline, needs_lettering=True))
    chosen = [one for one in chosen if max(side_lengths(one.quad)) > _STUB * usual or not _is_cut(one.quad, size)]
    spines = _spine_quads(chosen)
    return sorted((_grown(one, spines) if one.kind == "spine" else one for one in chosen), key=lambda one: -one.score)


def _sure(candidates: list[Outline]) -> list[Outline]:
    """Of those that overlap, the larger and surer; but a block of evident spines is no cover."""
    evident = [one for one in candidates if one.kind == "spine" and one.score > _EVIDENT]
    chosen: list[Outline] = []
    for outline in sorted(candidates, key=lambda one: -(one.score**8) * area(one.quad)):
        is_block = outline.kind == "cover" and _covered(outline, evident) > 0.4
        if outline.score >= _SURE[outline.kind] and not is_block and _covered(outline, chosen) < 0.45:
            chosen.append(outline)
    return chosen


def _covered(outline: Outline, others: list[Outline]) -> float:
    """The share of it that lies on the others."""
    quads = np.reshape([other.quad for other in others], (-1, 4, 2))
    near = (quads.min(axis=1) < outline.quad.max(axis=0)) & (quads.max(axis=1) > outline.quad.min(axis=0))
    return sum(shared_area(outline.quad, quad) for quad in quads[near.all(axis=1)]) / max(area(outline.quad), 1)


def _is_cut(quad: np.ndarray, size: np.ndarray) -> bool:
    return bool(min(quad.min(), (size - quad).min()) < 0.01 * size.max())


def _spine_quads(outlines: list[Outline]) -> np.ndarray:
    return np.reshape([outline.quad for outline in outlines if outline.kind == "spine"], (-1, 4, 2))


def _gaps(quad: np.ndarray, spines: np.ndarray) -> tuple[float, float]:
    """In its own widths, the room up to the next spine on its left and on its right; infinite where there is none."""
    (width, length), centre = side_lengths(quad), quad.mean(axis=0)
    across = (quad[1] + quad[2] - quad[0] - quad[3]) / (2 * width)
    heads, feet = spines[:, :2].mean(axis=1) - centre, spines[:, 2:].mean(axis=1) - centre
    start, end = heads @ (-across[1], across[0]), feet @ (-across[1], across[0])
    abreast = (start * end < 0) & (np.abs(end - start) > 0.5 * length) & (np.abs(end - start) < 2 * length)
    share = (start / np.where(abreast, start - end, 1))[:, None]
    offsets = ((heads + share * (feet - heads)) @ across)[abreast] / width
    widths = np.linalg.norm(spines[:, 1] + spines[:, 2] - spines[:, 0] - spines[:, 3], axis=1)[abreast] / (2 * width)
    gaps = np.abs(offsets) - (1 + widths) / 2
    return gaps[offsets < -0.1].min(initial=np.inf), gaps[offsets > 0.1].min(initial=np.inf)


def _has_a_place(outline: Outline, chosen: list[Outline]) -> bool:
    """Whether a spine has a neighbour close on both sides, or on one if it is nearly sure."""
    nearer, farther = sorted(_gaps(outline.quad, _spine_quads(chosen)))
    return nearer < _EMPTY_PLACE and (farther < 2 or outline.score > _LIKELY)


def _grown(outline: Outline, spines: np.ndarray) -> Outline:
    """The network sees a spine's lit face. The book goes on into the shadow beside it, up to its neighbour."""
    quad = outline.quad
    left, right = (
        np.clip(gap / 2, _LEAST_GROWTH, _MOST_GROWTH) if gap < _EMPTY_PLACE else _LEAST_GROWTH
        for gap in _gaps(quad, spines)
    )
    head, foot = quad[1] - quad[0], quad[2] - quad[3]
    return replace(outline, quad=quad + np.array([-left * head, right * head, right * foot, -left * foot], np.float32))
