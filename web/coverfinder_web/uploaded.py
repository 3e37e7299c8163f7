"""Files as a client sent them."""

import threading
from collections.abc import Sequence

from werkzeug.datastructures import FileStorage

from coverfinder.base.errors import CoverfinderError
from coverfinder.catalogue.cover_files import store_cover
from coverfinder.photos.decoding import MAX_BYTES, PictureFile
from coverfinder_web.context import folder

_MAX_NAME_LENGTH = 255
_one_in_memory = threading.Lock()  # bounds a web process's memory, however many large files arrive at once


def upload_name(file: FileStorage) -> str:
    name = (file.filename or "").replace("\\", "/").rpartition("/")[2]
    return "".join(filter(str.isprintable, name))[-_MAX_NAME_LENGTH:] or "upload"


def check_any_picture(files: Sequence[FileStorage]) -> None:
    """Raises unless one's header is a picture's. The others then fail alone, each in its own result."""
    refusals = []
    for file in files:
        try:
            with _one_in_memory:
                _picture(file)
            return
        except CoverfinderError as error:
            refusals.append(error)
    raise refusals[0]


def store_as_cover(file: FileStorage) -> str:
    """Gives its digest."""
    with _one_in_memory:
        return store_cover(folder(), _picture(file))


def _picture(file: FileStorage) -> PictureFile:
    return PictureFile(file.stream.read(MAX_BYTES + 1), upload_name(file))
