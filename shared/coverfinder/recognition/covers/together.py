"""Several views of the same books. What one view suggests is sought in the others, and then all have their say."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from coverfinder.photos import areas, geometry
from coverfinder.photos.photo import Photo
from coverfinder.recognition import fusion
from coverfinder.recognition.covers.experts import EXPERTS
from coverfinder.recognition.covers.instances import Detection, Instance
from coverfinder.recognition.covers.search import Search
from coverfinder.retrieval.alignment import align
from coverfinder.retrieval.features import FeatureOptions, Features, extract_features

_ALIGNMENT_SIDE_PX = 1024
_ALIGNMENT_FEATURES = FeatureOptions(2500)
_SAME_INSTANCE = 0.4  # overlap; parallax moves a book a little from where the homography puts it
_LEADS_OF_AN_EMPTY_VIEW = 2

Fuse = Callable[[np.ndarray], np.ndarray]


class Alignments:
    """The homographies between views, in full-size pixels, each worked out when it is first asked for."""

    def __init__(self, photos: Sequence[Photo]) -> None:
        self._photos = photos
        self._features: dict[int, tuple[Features, np.ndarray]] = {}
        self._known: dict[tuple[int, int], np.ndarray | None] = {}

    def __call__(self, source: int, target: int) -> np.ndarray | None:
        """None where the two views do not overlap, or one is too poor to tell."""
        if source == target:
            return np.eye(3)
        if source > target:
            forward = self(target, source)
            return None if forward is None else np.linalg.inv(forward)
        if (source, target) not in self._known:
            (ours, full_from_ours), (theirs, full_from_theirs) = self._describe(source), self._describe(target)
            found = align(ours, theirs, tolerance_px=6)
            full = full_from_theirs @ found.b_from_a @ np.linalg.inv(full_from_ours) if found else None
            self._known[source, target] = full
        return self._known[source, target]

    def _describe(self, view: int) -> tuple[Features, np.ndarray]:
        if view not in self._features:
            grey = self._photos[view].grey(_ALIGNMENT_SIDE_PX)
            scale = self._photos[view].width / grey.shape[1]
            self._features[view] = extract_features(grey, _ALIGNMENT_FEATURES), geometry.scaling(scale)
        return self._features[view]


def combine(searches: Sequence[Search], alignments: Alignments, fuse: Fuse = fusion.fuse) -> list[list[Instance]]:
    """Each view's instances, with probabilities that draw on all the views."""

    def carried(detection: Detection, source: int, target: int) -> np.ndarray | None:
        homography = alignments(source, target)
        if homography is None:
            return None
        moved = geometry.project(homography, searches[source].in_photo(detection.verdict.quad))
        return (moved / searches[target].in_photo(np.ones(2))).astype(np.float32)

    leads = [_leads(search) for search in searches]
    for target, search in enumerate(searches):
        sought: set[int] = set()
        for source, detection in ((source, one) for source, own in enumerate(leads) if source != target for one in own):
            _follow(search, detection, carried(detection, source, target), sought)

    instances = [search.instances() for search in searches]

    def counterpart(instance: Instance, source: int, target: int) -> Instance | None:
        quad = carried(instance.best, source, target)
        if quad is None:
            same = [other for other in instances[target] if other.best.book.id == instance.best.book.id]
        else:
            same = [
                other for other in instances[target] if areas.overlap(quad, other.best.verdict.quad) > _SAME_INSTANCE
            ]
        return max(same, key=lambda other: other.probability, default=None)

    def fused(instance: Instance, source: int) -> Instance:
        others = (counterpart(instance, source, target) for target in range(len(instances)) if target != source)
        return _fused(instance, [other for other in others if other], fuse)

    return [[fused(instance, source) for instance in own] for source, own in enumerate(instances)]


def _leads(search: Search) -> list[Detection]:
    instances = [instance.best for instance in search.instances()]
    return instances or sorted(search.detections, key=lambda one: one.verdict.evidence.doubt)[:_LEADS_OF_AN_EMPTY_VIEW]


def _follow(search: Search, lead: Detection, quad: np.ndarray | None, sought: set[int]) -> None:
    """Check where the alignment puts the book; failing that, look for that one picture all over the view."""
    expert = EXPERTS[search.quality.distortion]
    found = search.likely_detections()
    if quad is not None:
        in_view = areas.share_inside(quad, geometry.rectangle(search.resampler.width, search.resampler.height)) > 0.3
        if not in_view or any(areas.overlap(quad, one.verdict.quad) > 0.75 for one in found):
            return
        detection = search.check_at(lead.picture.id, quad, expert.scrutiny)
        if detection and detection.is_likely:
            return
    if lead.picture.id not in sought and all(one.book.id != lead.book.id for one in found):
        sought.add(lead.picture.id)
        search.seek(lead.picture, expert)


def _fused(instance: Instance, others: Sequence[Instance], fuse: Fuse) -> Instance:
    if not others:
        return instance
    group = [instance, *others]
    shortlist = list(dict.fromkeys(one.best.book.id for one in group))
    support = sum(one.best.verdict.evidence.support for one in group if one.best.book.id == shortlist[0])
    opinions = np.array([_opinion(one, shortlist, support) for one in group])
    return replace(instance, probability=float(fuse(opinions)[0]))


def _opinion(instance: Instance, shortlist: list[int], pooled_support: float) -> np.ndarray:
    """One view's probabilities over the shortlist and "none".

    Weak detections of one book pool their support. A blurred view that finds fault may merely be blurred, so most of
    what it withholds from its book is spread evenly, which makes it an unsure view and not a contrary one.
    """
    verdict, column = instance.best.verdict, shortlist.index(instance.best.book.id)
    probability = instance.probability
    if column == 0 and probability == verdict.probability:  # not held back by a rival
        probability = verdict.probability_with(pooled_support)
    unsure = (1 - probability) * (0.8 if verdict.scrutiny.is_blurred else 0.2)
    opinion = np.full(len(shortlist) + 1, unsure / (len(shortlist) + 1))
    opinion[column] += probability
    opinion[-1] += 1 - probability - unsure
    return opinion
