"""What judging decides."""

from dataclasses import dataclass

from coverfinder.books.details import Details
from coverfinder.catalogue.origins import FieldOrigin
from coverfinder.scans.mending.cases import OpenDoubt, ScannedRecord
from coverfinder.scans.store.sightings import Observation


@dataclass(frozen=True)
class Absorption:
    """The record is a misreading of a book that the catalogue has."""

    record: ScannedRecord
    into: int


@dataclass(frozen=True)
class Renaming:
    record: ScannedRecord
    details: Details
    origin: FieldOrigin


@dataclass(frozen=True)
class Rereading:
    doubt: OpenDoubt
    observed: Observation  # with its new proposal and candidates
    settled_as: int | None  # the book that it surely is


Mending = Absorption | Renaming | Rereading
