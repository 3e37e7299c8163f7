"""XML and JSON from strangers, read within limits."""

import json
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from coverfinder.base.errors import DamagedFileError, TooLargeError

MAX_NESTING = 200
MAX_ELEMENTS = 2_000_000


def parse_xml(content: bytes, name: str) -> Element:
    """Tags and attributes lose their namespaces, which feeds and EPUBs often get wrong. Entities are refused."""
    builder = TreeBuilder()
    depth = elements = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, elements
        depth, elements = depth + 1, elements + 1
        if depth > MAX_NESTING or elements > MAX_ELEMENTS:
            raise TooLargeError(f"{name}: XML over the limit of {MAX_NESTING} levels or {MAX_ELEMENTS:,} elements")
        builder.start(tag.rpartition(":")[2], {key.rpartition(":")[2]: value for key, value in attributes.items()})

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.rpartition(":")[2])

    def refuse_entity(*_: object) -> None:
        raise DamagedFileError(f"{name}: the XML declares entities, which are not read")

    parser = expat.ParserCreate()
    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(content.lstrip(), True)
    except (expat.ExpatError, ValueError, LookupError) as error:  # the last two: an encoding that expat lacks
        raise DamagedFileError(f"{name}: not well-formed XML") from error
    return builder.close()


def parse_json(content: bytes | str, name: str) -> Any:
    try:
        return json.loads(content, strict=False)
    except RecursionError:
        raise TooLargeError(f"{name}: the JSON is nested too deeply") from None
    except ValueError as error:
        raise DamagedFileError(f"{name}: not valid JSON") from error


def text_of(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()
