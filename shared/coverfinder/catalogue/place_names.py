"""The names of places. A name may run from the room to the shelf: "Study / Left bookcase / Shelf 2"."""

import re
import unicodedata

from coverfinder.base.errors import InvalidInputError

MAX_NAME_LENGTH = 200


def place_name(text: str) -> str:
    """The name as it is stored, or `InvalidInputError`."""
    levels = (" ".join(level.split()) for level in unicodedata.normalize("NFC", text).split("/"))
    name = " / ".join(filter(None, levels))
    if not name:
        raise InvalidInputError("A place needs a name, such as “Study / Shelf 2”.")
    if len(name) > MAX_NAME_LENGTH:
        raise InvalidInputError(f"A place's name can have at most {MAX_NAME_LENGTH} characters.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise InvalidInputError("A place's name cannot hold control characters.")
    return name


def name_key(name: str) -> str:
    """The same for a stored name in any case."""
    return name.casefold().replace(" / ", "/")


def room_of(name: str) -> str | None:
    room, slash, _ = name.partition("/")
    return (room.strip() or None) if slash else None


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts "Shelf 2" before "Shelf 10"."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name_key(name)))]
