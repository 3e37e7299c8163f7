"""One run over one source. Each kind of source lists its books to this, which fetches or reads only what is new."""

import base64
import hashlib
import stat
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from pathlib import Path
from urllib.parse import unquote, urlsplit

from coverfinder.base.address_keys import HIDDEN, with_keys_of, without_keys
from coverfinder.base.errors import CoverfinderError, DamagedFileError, NotAPictureError, NotFoundError, TooLargeError
from coverfinder.base.settings import Settings
from coverfinder.books.details import Details
from coverfinder.catalogue.cover_files import details_from_file_name
from coverfinder.catalogue.database import Catalogue
from coverfinder.catalogue.pictures import digest_of
from coverfinder.photos.decoding import PictureFile
from coverfinder.sources.records import Item, Page, Run, Source, Validators
from coverfinder.sources.store import crawls
from coverfinder_crawler.covers.keeper import Offer
from coverfinder_crawler.covers.likeness import HASH_SIDE_PX, perceptual_hash
from coverfinder_crawler.covers.placeholders import PlaceholderReader, has_cover_size, has_placeholder_name
from coverfinder_crawler.errors import FetchError, ForbiddenError, GoneError, StopError
from coverfinder_crawler.formats.listing import RemoteBook
from coverfinder_crawler.ledger import Ledger
from coverfinder_crawler.network.fetcher import Answer, Fetcher

MAX_IMAGE_BYTES = 32 << 20
MAX_IMAGE_PIXELS = 60_000_000
MAX_ADDRESSES = 4  # tried for one cover
MAX_LISTED = 500_000
MAX_FAILURES_IN_A_ROW = 10
WEEK_S = 7 * 24 * 3600
MONTH_S = 30 * 24 * 3600

_NEARLY_A_DAY_S = 20 * 3600
_IMAGE_TYPES = "image/jpeg, image/png, image/webp;q=0.9, image/*;q=0.8"
_BAD_PICTURE = (NotAPictureError, DamagedFileError, TooLargeError)


@dataclass
class Visit:
    settings: Settings
    catalogue: Catalogue
    source: Source  # its location is the whole address, keys included
    run: Run
    fetcher: Fetcher
    ledger: Ledger
    person: Callable[[str], None] | None  # tells whoever is watching a visible browser; None when nobody is
    recheck: bool  # ask again even about what seems unchanged
    _failures_in_a_row: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self._placeholders = PlaceholderReader(self.settings.ocr_models)

    def expect(self, total: int) -> None:
        self.run.total = max(total, self.run.total or 0)

    def note_failure(self, error: object) -> None:
        """For a part of the source that could not be read, while the rest can."""
        self.ledger.note_error(error)

    def note_no_cover(self, key: str) -> None:
        self.ledger.pass_over(Item(key))

    def is_wanted(self, key: str, version: str) -> bool:
        """Whether the item is new, changed or due. One that is not is counted here."""
        if self.ledger.has_met(key):
            return False
        if self.run.counts.listed >= MAX_LISTED:
            raise StopError(f"stopped at the limit of {MAX_LISTED:,} books")
        item = self.ledger.items.get(key)
        if item and item.version == version and self._is_settled(item):
            self.ledger.pass_over(item)
            return False
        return True

    def note_doubtful_miss(self, key: str, version: str) -> None:
        """For an answer that may have been a fault. It is asked again in the next run, and then ever more seldom."""
        earlier = self._item(key)
        first_run = earlier.run if earlier.run and earlier.version == version else self.run.number
        due_at = time.time() + min(MONTH_S, (self.run.number - first_run) * _NEARLY_A_DAY_S)
        self._record(replace(earlier, version=version, run=first_run, due_at=due_at), None, None)

    def has_failed(self, key: str) -> bool:
        return self._item(key).outcome == "failed"

    def settled_page(self, url: str) -> Page | None:
        """The page as it was last read, if none of its books needs another look."""
        page = crawls.read_page(self.catalogue, self.source.id, url)
        if page is None or not all(item and self._is_settled(item) for item in map(self.ledger.items.get, page.keys)):
            return None
        following, *branches = (with_keys_of(self.source.location, link) for link in (page.next or "", *page.branches))
        if any(map(HIDDEN.search, (following, *branches))):  # a link needs a key that only the page itself gives
            return None
        return replace(page, next=following or None, branches=tuple(branches))

    def pass_through(self, page: Page) -> Page:
        for key in page.keys:
            if not self.ledger.has_met(key):
                self.ledger.pass_over(self.ledger.items[key])
        return self.finish_page(replace(page, run=self.run.number))

    def finish_page(self, page: Page) -> Page:
        self.ledger.finish_page(page)
        return page

    def take_file(
        self, key: str, path: Path, read: Callable[[], tuple[Details | None, Path | bytes | None]], label: str = ""
    ) -> None:
        """`read` gives the book and its cover, and is called only if the file or the `label` has changed."""
        key = _storable(key)
        item = self._item(key)
        try:
            status = path.stat()
            version = _version(status.st_size, status.st_mtime_ns, label)
            if not self.is_wanted(key, version):
                return
            item = replace(item, version=version)
            details, cover = read() if stat.S_ISREG(status.st_mode) else (None, None)
            picture = None if cover is None or has_placeholder_name(path.name) else PictureFile(cover, str(path))
            named = details or details_from_file_name(path.name)
            offer = self._offer(picture, named, _storable(str(path))) if picture else None
        except OSError as error:
            self._fail(item, f"{path}: {error.strerror or error}")
        except (*_BAD_PICTURE, NotFoundError) as error:
            self._fail(item, error)
        else:
            self._record(item, offer, picture)

    def take_listings(self, listings: Sequence[RemoteBook]) -> None:
        for listing in listings:
            details = listing.details and (listing.details.title, listing.details.authors, listing.details.isbn)
            version = _version(listing.updated, tuple(map(without_keys, listing.images)), details)
            if self.is_wanted(listing.key, version):
                self.take_listing(listing, version)

    def take_listing(self, listing: RemoteBook, version: str, book_id: int | None = None) -> None:
        """Tries the addresses in turn until one gives a cover. With a `book_id`, any refusal ends the run."""
        earlier = self._item(listing.key)
        item = replace(earlier, version=version, due_at=time.time() + MONTH_S)
        addresses = [address for address in (listing.guess, *listing.images) if address]
        failure: CoverfinderError | None = None
        for address in list(filterfalse(has_placeholder_name, dict.fromkeys(addresses)))[:MAX_ADDRESSES]:
            # A changed entry may bring a new title, which goes in by way of its picture.
            origin = without_keys(self.source.location if address.startswith("data:") else address)
            is_known = (origin, version, "cover") == (earlier.image_url, earlier.version, earlier.outcome)
            try:
                answer = self._image(address, earlier.validators if is_known else None)
                is_final = listing.updated and not failure  # the source will say when there is a better one
                due_at = None if is_final else time.time() + (WEEK_S if answer.validators or is_known else MONTH_S)
                if answer.unchanged:
                    return self._record_unchanged(replace(item, due_at=due_at))
                picture = PictureFile(answer.content, origin)
                named = listing.details or details_from_file_name(unquote(urlsplit(origin).path))
                offer = self._offer(picture, named, origin, book_id)
            except (FetchError, *_BAD_PICTURE) as error:
                if not isinstance(error, GoneError) and address in listing.images:
                    failure = failure or error
                continue
            if offer:
                kept = replace(item, due_at=due_at, image_url=origin, validators=answer.validators)
                return self._record(kept, offer, picture)
        if failure is None:
            return self._record(item, None, None)
        self._fail(item, failure)
        # Covers that failed before do not count, or they would stand in the way of new ones every night.
        self._failures_in_a_row += earlier.outcome != "failed"
        if book_id and isinstance(failure, ForbiddenError):
            raise StopError(f"{failure}; left until the next run")
        if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            raise StopError(f"{MAX_FAILURES_IN_A_ROW} covers in a row failed, the last with: {failure}")

    def _item(self, key: str) -> Item:
        return self.ledger.items.get(key) or Item(key)

    def _is_settled(self, item: Item) -> bool:
        is_due = item.due_at is not None and item.due_at < time.time()
        return not (self.recheck or is_due or item.outcome == "failed")

    def _image(self, address: str, validators: Validators | None) -> Answer:
        if address.startswith("data:"):
            try:
                return Answer(address, base64.b64decode(unquote(address.partition(",")[2])), "", Validators(), False)
            except ValueError:
                raise NotAPictureError(f"{self.source.location}: a picture inside the feed is damaged") from None
        answer = self.fetcher.get(address, MAX_IMAGE_BYTES, _IMAGE_TYPES, validators)
        self.run.counts.downloads += not answer.unchanged
        return answer

    def _offer(self, picture: PictureFile, details: Details, origin: str, book_id: int | None = None) -> Offer | None:
        """None for a placeholder."""
        digest = digest_of(picture)
        if not has_cover_size(picture) or digest in self.ledger.placeholders:
            return None
        if self.source.kind == "pages" and picture.width > 1.5 * picture.height:  # a banner among the results
            return None
        if self.source.kind not in ("folder", "calibre") and picture.width * picture.height > MAX_IMAGE_PIXELS:
            raise TooLargeError(f"{origin}: the picture is over the limit of {MAX_IMAGE_PIXELS // 10**6} megapixels")
        small = picture.decode("RGB", HASH_SIDE_PX)
        if self._placeholders.is_placeholder(picture, small):
            self.ledger.placeholders.add(digest)
            return None
        return Offer(details, origin, digest, perceptual_hash(small), max(picture.width, picture.height), book_id)

    def _record(self, item: Item, offer: Offer | None, picture: PictureFile | None) -> None:
        self._failures_in_a_row = 0
        if offer and picture:
            self.ledger.offer(item, offer, picture)
        else:
            self.ledger.note(
                replace(item, outcome="placeholder" if item.outcome == "placeholder" else "no_cover"), "no_cover"
            )

    def _record_unchanged(self, item: Item) -> None:
        self._failures_in_a_row = 0
        self.ledger.note(item, "unchanged")

    def _fail(self, item: Item, error: object) -> None:
        self.ledger.note_error(error)
        self.ledger.note(replace(item, outcome="failed"), "failed")


def _version(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def _storable(path: str) -> str:
    """A file's name need not be valid UTF-8, and SQLite's text must be."""
    return path.encode(errors="backslashreplace").decode()
