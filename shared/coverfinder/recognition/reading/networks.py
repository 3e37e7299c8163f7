"""RapidOCR's two networks, driven directly: one finds lines of text, the other reads a line.

RapidOCR's own pipeline pads every line to 320 px or more and reads it from a reduced photo. Calling the networks at
sizes of our choosing is what makes spines both quicker and more legible.
"""

import math
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from coverfinder.base.errors import DamagedFileError, NotFoundError
from coverfinder.base.threads import cores
from coverfinder.photos.boxes import TextBox

LINE_HEIGHT_PX = 48  # fixed by the recognition network

# The first three are RapidOCR's defaults for differentiable binarisation (Liao et al., 2020).
_TEXT_PROBABILITY = 0.3
_MIN_BOX_PROBABILITY = 0.5
_UNCLIP_RATIO = 1.6
_DETECTION_STRIDE_PX = 32
_BAND_PIXELS = 1_000_000
_BAND_OVERLAP_PX = 64


@dataclass(frozen=True, eq=False)
class Letters:
    """What the network read in one line."""

    text: str
    certainties: np.ndarray  # (len(text),) from 0 to 1
    places: np.ndarray  # (len(text),) each letter's share of the way along the line

    @property
    def certainty(self) -> float:
        return float(self.certainties.mean()) if self.text else 0.0


class Networks:
    """`models` is a folder with a `*det*.onnx` and a `*rec*.onnx`; by default, the ones that come with RapidOCR."""

    def __init__(self, models: Path | None = None, threads: int | None = None) -> None:
        folder = models or _bundled_models()
        self.threads = threads or cores()
        self._detector = _open(folder, "det", self.threads)
        self._reader = _open(folder, "rec", 1)  # a line is too small to share out, so callers read several at once
        alphabet = self._reader.get_modelmeta().custom_metadata_map.get("character")
        if alphabet is None:
            raise DamagedFileError(f"{folder}: the recognition model lists no characters; use one made for RapidOCR")
        self._alphabet = ["", *(letter[:1] or " " for letter in alphabet.splitlines()), " "]  # 0 is CTC's blank

    def detect(self, pixels: np.ndarray, scale: float) -> list[TextBox]:
        """The lines of text in RGB pixels, enlarged by `scale` for the search."""
        size = np.array(pixels.shape[1::-1])
        seen = np.maximum(np.round(size * scale / _DETECTION_STRIDE_PX), 1).astype(int) * _DETECTION_STRIDE_PX
        resized = cv2.resize(pixels, tuple(seen), interpolation=cv2.INTER_LINEAR)
        probability = self._text_probability(resized)
        mask = (probability > _TEXT_PROBABILITY).view(np.uint8)
        boxes = []
        for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            if cv2.contourArea(contour) < 6 or _mean_inside(probability, contour) < _MIN_BOX_PROBABILITY:
                continue
            core = TextBox.around((contour[:, 0] + 0.5) * size / seen).grown(0.5 / scale)
            boxes.append(core.grown(_UNCLIP_RATIO * core.length * core.height / (2 * (core.length + core.height))))
        return boxes

    def _text_probability(self, pixels: np.ndarray) -> np.ndarray:
        """Worked out in overlapping bands, since the network's memory goes by the area."""
        axis = int(pixels.shape[1] > pixels.shape[0])
        length = pixels.shape[axis]
        count = math.ceil(pixels.shape[0] * pixels.shape[1] / _BAND_PIXELS)
        step = math.ceil(length / count / _DETECTION_STRIDE_PX) * _DETECTION_STRIDE_PX
        bands = []
        for start in range(0, length, step):
            wide = np.arange(max(start - _BAND_OVERLAP_PX, 0), min(start + step + _BAND_OVERLAP_PX, length))
            band = _run(self._detector, pixels.take(wide, axis))[0]
            bands.append(band.compress((wide >= start) & (wide < start + step), axis))
        return np.concatenate(bands, axis)

    def read(self, line: np.ndarray) -> Letters:
        """`line` is RGB and `LINE_HEIGHT_PX` high."""
        probabilities = _run(self._reader, line)
        best = probabilities.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        certainties = np.maximum.reduceat(probabilities[np.arange(len(best)), best], starts)
        letters = best[starts] > 0
        text = "".join(self._alphabet[index] for index in best[starts])
        return Letters(text, certainties[letters], (starts[letters] + 0.5) / len(best))


def _bundled_models() -> Path:
    package = find_spec("rapidocr")  # found, not imported: its own pipeline is slow to load
    if package is None or package.origin is None:
        raise NotFoundError("RapidOCR is not installed: run `pip install rapidocr`, or set COVERFINDER_OCR_MODELS")
    return Path(package.origin).parent / "models"


def _open(folder: Path, kind: str, threads: int) -> onnxruntime.InferenceSession:
    files = sorted(folder.glob(f"*{kind}*.onnx"))
    if len(files) != 1:
        raise NotFoundError(f"{folder}: expected one text model named *{kind}*.onnx, but found {len(files)}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # every input has a size of its own
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # other workers want the cores
    try:
        return onnxruntime.InferenceSession(files[0], options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise DamagedFileError(f"{files[0]}: not a usable ONNX model ({error})") from error


def _run(session: onnxruntime.InferenceSession, pixels: np.ndarray) -> np.ndarray:
    batch = cv2.dnn.blobFromImage(pixels, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)  # trained on BGR from -1 to 1
    return session.run(None, {session.get_inputs()[0].name: batch})[0][0]


def _mean_inside(values: np.ndarray, contour: np.ndarray) -> float:
    x, y, width, height = cv2.boundingRect(contour)
    inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [contour], 1, offset=(-x, -y))
    return cv2.mean(values[y : y + height, x : x + width], inside)[0]
