"""A trial of the whole path on the sample, in a temporary folder. A first one also compiles the matching code."""

import tempfile
from pathlib import Path

from coverfinder.base.errors import CoverfinderError
from coverfinder.base.settings import DataFolder, Settings
from coverfinder.catalogue.database import Catalogue
from coverfinder.indexing.updating import update_index
from coverfinder.photos.encoding import as_jpeg
from coverfinder.photos.photo import Photo
from coverfinder.recognition.finder import Finder
from coverfinder.sample.library import BOOKS, add_sample, sample_photo


def recognise_sample(ocr_models: Path | None = None) -> str:
    """Says what was found, or raises if covers or spines are not recognised at all."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = DataFolder(Path(scratch))
        with Catalogue(folder) as catalogue:
            add_sample(catalogue, folder)
        update_index(folder)
        [result] = Finder(Settings(folder, ocr_models=ocr_models)).match([Photo(as_jpeg(sample_photo().image))])
    if missed := {"cover", "spine"} - {match.by for match in result.matches}:
        raise CoverfinderError(f"no {' or '.join(sorted(missed))} was recognised in the sample photo")
    return f"found {len(result.matches)} of the sample's {len(BOOKS)} books"
