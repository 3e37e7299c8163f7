"""From a photo to its books' faces, each outlined and read."""

from collections.abc import Sequence
from itertools import chain

import cv2
import numpy as np

from coverfinder.photos.areas import share_inside, shared_area
from coverfinder.photos.boxes import TextBox
from coverfinder.photos.pyramid import Pyramid
from coverfinder.recognition.outlines.growing import Outline, find_outlines
from coverfinder.recognition.outlines.plain_covers import CoverFrames
from coverfinder.recognition.reading.detection import find_text
from coverfinder.recognition.reading.lettering import Face
from coverfinder.recognition.reading.lines import FaceReader
from coverfinder.recognition.reading.networks import Networks

_OUTLINING_HEIGHT_PX = 16  # of a typical line of text, at the size where edges are followed
_OUTLINING_SIDES_PX = np.array([640, 2600])  # the least and the most
_MAX_COVER_SEEDS = 120
_MAX_LINES = 1500  # a wall of books has about a thousand


def read_faces(networks: Networks, pyramid: Pyramid, taken: Sequence[np.ndarray]) -> list[Face]:
    """Every face outside the `taken` quads."""
    boxes = sorted(find_text(networks, pyramid, taken), key=lambda box: -box.length)[:_MAX_LINES]
    if not boxes:
        return []
    typical = np.median([box.height for box in boxes])
    pixels, scale = pyramid.at(np.clip(_OUTLINING_HEIGHT_PX / typical, *_OUTLINING_SIDES_PX / pyramid.size.max()))
    boxes_there = [box.scaled(scale) for box in boxes]
    taken_there = [quad * scale for quad in taken]
    outlines = _with_covers(find_outlines(pixels, boxes_there, taken_there), pixels, boxes_there, taken_there)
    quads = [outline.quad / scale for outline in outlines]
    reader = FaceReader(networks, pyramid)
    shares, strays = _share_out(boxes, quads)
    faces = reader.read_all(list(zip(quads, shares, strict=True)))
    faces = [
        face
        for face, outline in zip(faces, outlines, strict=True)
        if (outline.in_row and outline.is_clear) or face.legible_letters >= 3
    ]
    blocks = reader.read_all([(_around(block), block) for block in _blocks(strays)])
    return faces + [face for face in blocks if face.legible_letters >= 8]


def _with_covers(
    outlines: list[Outline], pixels: np.ndarray, boxes: list[TextBox], taken: list[np.ndarray]
) -> list[Outline]:
    """Text outside any row of spines may be on a cover, whose frame then replaces the outlines of its parts."""
    loose = _share_out(boxes, [outline.quad for outline in outlines if outline.in_row])[1]
    seeds = sorted((box for box in loose if box.elongation > 2), key=lambda box: -box.length * box.height)
    if not seeds:
        return outlines
    frames = CoverFrames(pixels)
    covers: list[np.ndarray] = []
    for seed in seeds[:_MAX_COVER_SEEDS]:
        if any(share_inside(seed.quad, cover) > 0.5 for cover in covers):
            continue
        quad = frames.around(seed)
        if quad is not None and _is_cover(quad, seed, boxes, outlines, taken + covers):
            covers.append(quad)
    lettered = _share_out(boxes, [outline.quad for outline in outlines])[0]
    bare = set(_share_out(boxes, covers)[1])
    rest = [
        outline
        for outline, own in zip(outlines, lettered, strict=True)
        if (bare.intersection(own) or not own) and all(share_inside(outline.quad, cover) < 0.6 for cover in covers)
    ]
    return [Outline(cover, in_row=False, is_clear=False) for cover in covers] + rest


def _is_cover(
    quad: np.ndarray, seed: TextBox, boxes: list[TextBox], outlines: list[Outline], taken: list[np.ndarray]
) -> bool:
    """Whether the frame is one book's, and not a chance rectangle around several."""
    others = taken + [outline.quad for outline in outlines if outline.in_row]
    if sum(share_inside(quad, other) for other in others) > 0.25:
        return False
    spines = sum(outline.is_clear and share_inside(outline.quad, quad) > 0.25 for outline in outlines)
    if spines > (abs(seed.along[0]) > 0.5):  # one that lies level may be a band of colour
        return False
    reach = np.ptp(quad, axis=0).max()
    near = [box for box in boxes if np.abs(box.centre - seed.centre).max() < reach + box.length / 2]
    inks = np.array([shared_area(box.quad, quad) for box in near])
    own = [
        abs(box.along @ seed.along) > 0.9 and ink > 0.7 * box.length * box.height
        for box, ink in zip(near, inks, strict=True)
    ]
    return bool(inks @ own > 0.75 * inks.sum())


def _share_out(boxes: Sequence[TextBox], quads: Sequence[np.ndarray]) -> tuple[list[list[TextBox]], list[TextBox]]:
    """Each line goes to the outline that it lies deepest in, or just outside. Also returns the lines left over."""
    shares: list[list[TextBox]] = [[] for _ in quads]
    strays: list[TextBox] = []
    contours = [quad.astype(np.float32) for quad in quads]
    for box in boxes:
        centre = box.centre.tolist()
        depths = [cv2.pointPolygonTest(contour, centre, True) for contour in contours]
        (shares[int(np.argmax(depths))] if max(depths, default=-np.inf) > -0.5 * box.height else strays).append(box)
    return shares, strays


def _blocks(boxes: Sequence[TextBox]) -> list[list[TextBox]]:
    """Parallel lines that lie together, on a book whose edges are out of the frame or lost against the table."""
    blocks: list[list[TextBox]] = []
    for box in boxes:
        near = box.grown(2 * box.height).quad
        met = [
            block
            for block in blocks
            if abs(block[0].along @ box.along) > 0.95 and any(shared_area(near, other.quad) for other in block)
        ]
        if met or box.elongation > 2:
            blocks = [block for block in blocks if block not in met] + [[*chain(*met), box]]
    return blocks


def _around(block: Sequence[TextBox]) -> np.ndarray:
    return TextBox.around(np.concatenate([box.grown(0.3 * box.height).quad for box in block])).quad
