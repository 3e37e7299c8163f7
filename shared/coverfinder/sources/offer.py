"""The offer that a new library makes once: real titles and authors, by the reference or by Open Library's search."""

from coverfinder.catalogue.database import Catalogue
from coverfinder.reference.choices import read_choices
from coverfinder.reference.location import reference_file
from coverfinder.sources.records import OPEN_LIBRARY
from coverfinder.sources.store.sources import source_at


def is_offer_open(catalogue: Catalogue) -> bool:
    """Until the owner has tried either way, or has declined."""
    folder = catalogue.folder
    return not (read_choices(folder).offered or reference_file(folder).exists() or source_at(catalogue, OPEN_LIBRARY))
