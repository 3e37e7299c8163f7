"""Precision and recall of spine outlines at IoU 0.5: `python -m benchmarks.spine_outlines DATA_FOLDER`.

`spine-boxes/` has `images/` and `labels/`, a label being a class and then corners as fractions of the picture.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from coverfinder.photos.areas import overlap
from coverfinder.photos.photo import Photo
from coverfinder.recognition.by_lettering import SpineRecogniser


def labelled_quads(path: Path, photo: Photo) -> list[np.ndarray]:
    rows = [np.array(line.split()[1:], float).reshape(-1, 2) for line in path.read_text().splitlines()]
    return [cv2.convexHull((row * (photo.width, photo.height)).astype(np.float32))[:, 0] for row in rows]


def main(data: Path) -> None:
    recogniser = SpineRecogniser(threads=1)
    right = found = labelled = 0
    for path in sorted((data / "spine-boxes/images").iterdir()):
        photo = Photo(path)
        truth = labelled_quads(data / "spine-boxes/labels" / f"{path.stem}.txt", photo)
        quads = [face.quad for face in recogniser.read(photo).faces]
        hits = np.array([[overlap(quad, true) >= 0.5 for true in truth] for quad in quads]).reshape(-1, len(truth))
        right += hits[linear_sum_assignment(hits, maximize=True)].sum()
        found, labelled = found + len(quads), labelled + len(truth)
    print(f"precision {right}/{found} = {right / found:.1%}, recall {right}/{labelled} = {right / labelled:.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
