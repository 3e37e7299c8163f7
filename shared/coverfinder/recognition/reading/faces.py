"""From a photo's outlines to its books' faces, each read."""

from collections.abc import Sequence

import numpy as np

from coverfinder.photos.geometry import rectangle
from coverfinder.photos.pyramid import Pyramid
from coverfinder.recognition.reading.labels import with_labels
from coverfinder.recognition.reading.lettering import Face
from coverfinder.recognition.reading.lines import FaceReader
from coverfinder.recognition.reading.networks import Networks


def read_faces(networks: Networks, pyramid: Pyramid, quads: Sequence[np.ndarray]) -> list[Face]:
    """A face for each quad, in order."""
    reader = FaceReader(networks, pyramid)
    return with_labels(reader.read_all(quads), reader.read_closely)


def read_frame(networks: Networks, pyramid: Pyramid) -> Face:
    """The whole photo as one face, for a book so near that its edges are out of the frame."""
    return FaceReader(networks, pyramid).read_all([rectangle(*pyramid.size)])[0]
