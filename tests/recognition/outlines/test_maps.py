"""Training's targets and the package's reading of the maps must be inverses."""

from itertools import pairwise

import cv2
import numpy as np
import pytest

from coverfinder.photos.areas import overlap
from coverfinder.recognition.outlines.covers import find_covers
from coverfinder.recognition.outlines.maps import Maps
from coverfinder.recognition.outlines.spines import find_spines
from training.outlines.labels import COVER, SPINE, Labelled
from training.outlines.targets import targets_of


def perfect_maps(quads, kind):
    targets = targets_of(Labelled(np.zeros((320, 320, 3)), np.float32(quads), np.full(len(quads), kind)))
    return Maps(targets.spines[0], targets.covers[0], targets.shapes)


def touching_spines(degrees):
    edges = 90 + np.cumsum([0, 10, 44, 12, 25, 30])
    quads = [[(right, 60), (right, 260), (left, 260), (left, 60)] for left, right in pairwise(edges)]
    return cv2.transform(np.float32(quads), cv2.getRotationMatrix2D((160, 160), degrees, 1))


def assert_same(found, quads, least_overlap):
    assert len(found) == len(quads)
    assert min(max(overlap(quad, true) for quad, _ in found) for true in quads) > least_overlap


@pytest.mark.parametrize("degrees", [0, 20, 45, 90, 135])
def test_spines_come_back_at_any_angle(degrees):
    quads = touching_spines(degrees)
    assert_same(find_spines(perfect_maps(quads, SPINE)), quads, 0.85)


def test_a_core_that_glare_broke_is_still_one_spine():
    quads = touching_spines(0)
    maps = perfect_maps(quads, SPINE)
    maps.spines[70:85] = 0
    assert_same(find_spines(maps), quads, 0.85)


def test_spines_end_to_end_stay_two():
    quads = [[(x, 100), (x + 150, 100), (x + 150, 124), (x, 124)] for x in (10, 160)]
    assert_same(find_spines(perfect_maps(quads, SPINE)), quads, 0.9)


def test_covers_come_back_in_perspective():
    quads = [[(20, 40), (140, 60), (140, 220), (20, 260)], [(150, 60), (280, 30), (310, 240), (170, 270)]]
    assert_same(find_covers(perfect_maps(quads, COVER))[:2], quads, 0.88)  # the next threshold finds them again
