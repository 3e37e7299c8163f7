"""The library, written out in either of its forms."""

from collections.abc import Generator

from coverfinder.base.settings import DataFolder
from coverfinder.catalogue.database import Catalogue
from coverfinder.lists.csv_export import csv_chunks
from coverfinder.lists.offline_page import offline_page


def export_chunks(folder: DataFolder, *, html: bool) -> Generator[bytes, None, None]:
    """The CSV or the offline page, piece by piece. It shows one moment, while others go on writing."""
    with Catalogue(folder) as catalogue, catalogue.snapshot():
        yield from [offline_page(catalogue)] if html else csv_chunks(catalogue)
