"""What matching and scanning give back: plain records that can draw themselves."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from PIL import Image

from coverfinder.base.errors import NotFoundError
from coverfinder.photos.decoding import PictureFile
from coverfinder.photos.encoding import as_jpeg
from coverfinder.recognition.results import PhotoResult
from coverfinder.scans.reports import ScanReport


class Result(PhotoResult):
    """One photo's books. `dataclasses.asdict` gives the JSON of `coverfinder match`; a notebook shows `draw()`."""

    _picture: PictureFile | Path
    __slots__ = ("_picture",)  # not a field, so it is neither compared nor part of the JSON

    @classmethod
    def of(cls, found: PhotoResult, picture: PictureFile | Path) -> Self:
        result = cls(**vars(found))
        result._picture = picture
        return result

    def draw(self) -> Image.Image:
        """The photo with its books outlined and numbered, over a key that names them."""
        from coverfinder.recognition.drawing import draw_result  # slow to import

        picture = getattr(self, "_picture", None)
        if picture is None:
            raise NotFoundError("this result was not made by matching, so it has no photo to draw on")
        return draw_result(PictureFile(picture) if isinstance(picture, Path) else picture, self)

    def _repr_jpeg_(self) -> bytes | None:
        return as_jpeg(self.draw()) if hasattr(self, "_picture") else None


@dataclass(frozen=True)
class ScanResult:
    results: list[Result]  # one for each photo that could be read
    photo_ids: list[int]  # of the same photos, as stored
    report: ScanReport  # the counts, and what is new, missing or moved
