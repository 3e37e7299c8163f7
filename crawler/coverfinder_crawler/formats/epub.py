"""A book's details and cover from an EPUB, or from the OPF file that Calibre saves beside a cover."""

import posixpath
import zipfile
import zlib
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from coverfinder.base.errors import DamagedFileError, TooLargeError
from coverfinder.books.details import Details
from coverfinder_crawler.formats.documents import parse_xml, text_of
from coverfinder_crawler.formats.listing import details_of

MAX_EPUB_BYTES = 2 << 30
MAX_PACKAGE_BYTES = 8 << 20  # each XML file, unpacked
MAX_COVER_BYTES = 32 << 20

_PAGE_SUFFIXES = (".xhtml", ".html", ".htm", ".xml", ".svg")


def read_epub(path: Path) -> tuple[Details | None, bytes | None]:
    """Unpacks only the package file and the cover."""
    if path.stat().st_size > MAX_EPUB_BYTES:
        raise TooLargeError(f"{path}: the EPUB is over the limit of {MAX_EPUB_BYTES >> 30} GB")
    try:
        with zipfile.ZipFile(path) as archive:
            container = parse_xml(_unpack(archive, "META-INF/container.xml", MAX_PACKAGE_BYTES), str(path))
            package_name = next((root.get("full-path", "") for root in container.iter("rootfile")), "")
            package = parse_xml(_unpack(archive, unquote(package_name), MAX_PACKAGE_BYTES), str(path))
            return _details(package), _cover(archive, package, unquote(package_name))
    except KeyError as error:
        raise DamagedFileError(f"{path}: not a complete EPUB") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise DamagedFileError(f"{path}: the EPUB is damaged or encrypted") from error


def read_opf(path: Path) -> Details | None:
    if path.stat().st_size > MAX_PACKAGE_BYTES:
        raise TooLargeError(f"{path}: the file is over the limit of {MAX_PACKAGE_BYTES >> 20} MB")
    return _details(parse_xml(path.read_bytes(), str(path)))


def _details(package: Element) -> Details | None:
    refined = {(meta.get("refines"), meta.get("property")): text_of(meta) for meta in package.iter("meta")}

    def refinement(element: Element, name: str) -> str | None:
        """EPUB 2 says it in an attribute, EPUB 3 in an element of its own."""
        return element.get(name) or refined.get((f"#{element.get('id')}", name))

    titles = list(package.iter("title"))
    title = next((title for title in titles if refinement(title, "title-type") == "main"), next(iter(titles), None))
    creators = list(package.iter("creator"))
    authors = [creator for creator in creators if refinement(creator, "role") in (None, "aut")] or creators
    # One in eleven of other schemes' ten-digit numbers would pass for an ISBN.
    isbns = [found for found in package.iter("identifier") if found.get("scheme", "isbn").lower().startswith("isbn")]
    return details_of(text_of(title), map(text_of, authors), map(text_of, isbns))


def _cover(archive: zipfile.ZipFile, package: Element, package_name: str) -> bytes | None:
    names = set(archive.namelist())
    for href in _cover_links(package):
        name = _resolve(href, package_name)
        if name in names and name.lower().endswith(_PAGE_SUFFIXES):
            page = _FirstImage()
            page.feed(_unpack(archive, name, MAX_PACKAGE_BYTES).decode(errors="replace"))
            name = _resolve(page.href, name) if page.href else ""
        if name in names and not name.lower().endswith(_PAGE_SUFFIXES):
            return _unpack(archive, name, MAX_COVER_BYTES)
    return None


def _cover_links(package: Element) -> list[str]:
    """Every way in which a package may name its cover, the most trustworthy first."""
    items = list(package.iter("item"))
    hrefs = {item.get("id"): item.get("href", "") for item in items}
    named = [meta.get("content", "") for meta in package.iter("meta") if meta.get("name") == "cover"]
    return [
        *(item.get("href", "") for item in items if "cover-image" in item.get("properties", "").split()),
        *(hrefs.get(id_or_href, id_or_href) for id_or_href in named),
        *(link.get("href", "") for link in package.iter("reference") if link.get("type") == "cover"),
        *(href for href in hrefs.values() if posixpath.basename(href).lower().startswith("cover.")),
    ][:8]


def _resolve(href: str, within: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(within), unquote(href.partition("#")[0])))


def _unpack(archive: zipfile.ZipFile, name: str, max_bytes: int) -> bytes:
    member = archive.getinfo(name)
    if member.file_size > max_bytes:
        raise TooLargeError(f"{archive.filename}: {name} is over the limit of {max_bytes >> 20} MB")
    # EPUB allows only these two, and zipfile unpacks the others without bound.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DamagedFileError(f"{archive.filename}: {name} is compressed in a way that EPUB does not allow")
    with archive.open(member) as file:
        return file.read(max_bytes)


class _FirstImage(HTMLParser):
    """Cover pages are seldom well-formed XML."""

    href: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self.href is None and tag.rpartition(":")[2] in ("img", "image"):
            self.href = next((value for key, value in attrs if key.rpartition(":")[2] in ("src", "href")), None)
