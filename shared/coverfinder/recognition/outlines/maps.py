"""The outlining network, and what its maps mean. `python -m training.outlines` makes it.

A book's core is its inner part, so the cores of books that touch stay apart. A spine's is the middle half of its width.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

NETWORK_FILE = Path(__file__).with_name("outlines.onnx")

SPINE_STRIDE, SHAPE_STRIDE, COVER_STRIDE = 2, 4, 8
END_RIM = 0.2  # a spine's core stops this many widths short of each end
COVER_RIM = 0.12  # and a cover's this share short of each side
USUAL_WIDTH_PX, USUAL_LENGTH_PX = 20.0, 200.0
SHAPE_CHANNELS = 8


@dataclass(frozen=True, eq=False)
class Maps:
    """The network's view of one picture.

    At each place on a spine, `shapes` holds: the logarithms of its width and length over the usual ones; the cosine
    and sine of twice its angle; the step to its middle line, in half widths; and the step along that line to its
    centre, in half lengths. None of these depends on which end is the head.
    """

    spines: np.ndarray  # (h / 2, w / 2), the probability of a spine's core
    covers: np.ndarray  # (h / 8, w / 8), that of a cover's
    shapes: np.ndarray  # (8, h / 4, w / 4)
