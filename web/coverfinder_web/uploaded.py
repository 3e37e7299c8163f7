"""Files as a client sent them."""

import threading

from werkzeug.datastructures import FileStorage

from coverfinder.catalogue.cover_files import store_cover
from coverfinder.photos.decoding import MAX_BYTES, PictureFile
from coverfinder_web.context import folder

_MAX_NAME_LENGTH = 255
_one_in_memory = threading.Lock()  # bounds a web process's memory, however many large files arrive at once


def upload_name(file: FileStorage) -> str:
    name = (file.filename or "").replace("\\", "/").rpartition("/")[2]
    return "".join(filter(str.isprintable, name))[-_MAX_NAME_LENGTH:] or "upload"


def check_picture(file: FileStorage) -> None:
    """Raises unless its header is a picture's."""
    with _one_in_memory:
        _picture(file)


def store_as_cover(file: FileStorage) -> str:
    """Gives its digest."""
    with _one_in_memory:
        return store_cover(folder(), _picture(file))


def _picture(file: FileStorage) -> PictureFile:
    return PictureFile(file.stream.read(MAX_BYTES + 1), upload_name(file))
