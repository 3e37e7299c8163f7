"""The places where books stand."""

from coverfinder.base.errors import InvalidInputError, NotFoundError
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.place_names import name_key, place_name


def ensure_place(catalogue: Catalogue, name: str) -> int:
    """The place of that name, whatever its case and spacing; it is created if need be."""
    name = place_name(name)
    with catalogue.transaction():
        return _named(catalogue, name) or catalogue.value(
            "INSERT INTO places (name, key) VALUES (?, ?) RETURNING id", (name, name_key(name))
        )


def name_of_place(catalogue: Catalogue, place_id: int) -> str:
    if name := catalogue.value("SELECT name FROM places WHERE id = ?", (place_id,)):
        return name
    raise NotFoundError(f"There is no place {place_id}; it may have been deleted.")


def rename_place(catalogue: Catalogue, place_id: int, name: str) -> None:
    name = place_name(name)
    with catalogue.transaction():
        name_of_place(catalogue, place_id)
        if _named(catalogue, name) not in (None, place_id):
            raise InvalidInputError(f"Another place is already called “{name}”.")
        catalogue.execute("UPDATE places SET name = ?, key = ? WHERE id = ?", (name, name_key(name), place_id))


def delete_place(catalogue: Catalogue, place_id: int) -> None:
    """With its scans. Its copies stay in the library, unplaced."""
    catalogue.execute("DELETE FROM places WHERE id = ?", (place_id,))


def _named(catalogue: Catalogue, name: str) -> int | None:
    return catalogue.value("SELECT id FROM places WHERE key = ? OR name = ?", (name_key(name), name))
