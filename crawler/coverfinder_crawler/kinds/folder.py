"""A folder of cover images and EPUBs, with its subfolders."""

from functools import partial
from itertools import islice
from pathlib import Path

from coverfinder.books.details import Details
from coverfinder.photos.decoding import SUFFIXES
from coverfinder.photos.folders import images_under
from coverfinder_crawler.errors import StopError
from coverfinder_crawler.formats.epub import read_epub, read_opf
from coverfinder_crawler.visit import Visit

MAX_FILES = 500_000


def crawl_folder(visit: Visit) -> None:
    root = Path(visit.source.location)
    if not root.is_dir():
        raise StopError(f"{root}: the folder is not there; is its disk connected?")
    own_data = f"{visit.settings.folder.root.resolve()}/"
    found = images_under(root, visit.note_failure, SUFFIXES | {".epub", ".opf"})
    paths = list(islice((path for path in found if not str(path).startswith(own_data)), MAX_FILES + 1))
    if len(paths) > MAX_FILES:
        raise StopError(f"{root}: over the limit of {MAX_FILES:,} images and EPUBs; add its subfolders instead")
    packages = {path for path in paths if path.suffix == ".opf"}
    epubs = [path for path in paths if path.suffix.lower() == ".epub"]
    images = [(path, _package_of(path, packages)) for path in paths if path.suffix.lower() in SUFFIXES]
    visit.expect(len(epubs) + len(images))
    # Those with a real title come first, so that a bare copy of the same cover is the duplicate.
    for path in epubs:
        visit.take_file(str(path), path, partial(read_epub, path))
    for path, package in sorted(images, key=lambda image: image[1] is None):
        visit.take_file(str(path), path, partial(_read_image, path, package))


def _package_of(image: Path, packages: set[Path]) -> Path | None:
    """The OPF file that Calibre saves beside a cover."""
    if not packages:
        return None
    package = image.with_name("metadata.opf") if image.stem == "cover" else image.with_suffix(".opf")
    return package if package in packages else None


def _read_image(path: Path, package: Path | None) -> tuple[Details | None, Path]:
    return read_opf(package) if package else None, path
