"""What a source says about one book, checked once for every kind of source."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from coverfinder.base.address_keys import without_keys
from coverfinder.books.details import Details, one_line
from coverfinder.books.isbn import parse_isbn

MAX_TEXT_LENGTH = 500
MAX_AUTHORS = 20

_CALIBRE_BLANK = "Unknown"


@dataclass(frozen=True)
class RemoteBook:
    """A book on a server."""

    key: str  # the same from one night to the next
    details: Details | None
    images: tuple[str, ...]  # addresses of its cover, best first
    updated: str = ""  # when the source last changed it, if it says
    guess: str | None = None  # where a larger picture may be; tried first, and no failure if it is not

    def __post_init__(self) -> None:
        vars(self)["key"] = without_keys(self.key)  # it is stored, and may be an address


def details_of(title: object, authors: Iterable[object] = (), identifiers: Iterable[object] = ()) -> Details | None:
    """None without a title or an ISBN. Values that are not text are ignored; the first valid ISBN counts."""
    names = [name for name in map(plain_text, authors) if name not in ("", _CALIBRE_BLANK)]
    isbn = next(filter(None, (parse_isbn(plain_text(identifier)) for identifier in identifiers)), None)
    name = plain_text(title)
    name = "" if name == _CALIBRE_BLANK else name
    return Details(name, names[:MAX_AUTHORS], isbn) if name or isbn else None


def plain_text(value: object) -> str:
    """One line of limited length. A number counts, since JSON often holds an ISBN or "1984" as one."""
    text = str(value) if type(value) in (str, int) else ""
    return one_line(" ".join(text.split())[:MAX_TEXT_LENGTH], "the text")


def as_list(value: Any) -> list[Any]:
    """JSON formats allow one value wherever they allow several."""
    return value if isinstance(value, list) else [] if value is None else [value]


def objects(value: Any) -> list[dict[str, Any]]:
    return [member for member in as_list(value) if isinstance(member, dict)]
