"""The reference's one file: flat arrays one after another, then a JSON table of them, then its length.

One file can be replaced at a stroke, and a process that has the old one mapped keeps it until it lets go.
"""

import json
import mmap
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

FORMAT = 1  # raise it when the sections change, or how words are folded
_ALIGNMENT = 64  # NumPy copies an unaligned array before it searches it
_LENGTH_BYTES = 8


class SectionWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._table: dict[str, tuple[str, int, int]] = {}

    def write(self, name: str, dtype: Any, parts: Iterable[np.ndarray]) -> None:
        self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
        start, count = self._file.tell(), 0
        for part in parts:
            self._file.write(np.ascontiguousarray(part, dtype).data)
            count += len(part)
        self._table[name] = (np.dtype(dtype).str, start, count)

    def finish(self, summary: dict[str, Any]) -> None:
        table = json.dumps({"format": FORMAT, "summary": summary, "sections": self._table}).encode()
        self._file.write(table + len(table).to_bytes(_LENGTH_BYTES, "little"))


def map_sections(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The summary and the read-only arrays. Raises `ValueError`, `KeyError` or `TypeError` for any other file."""
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    length = int.from_bytes(mapped[-_LENGTH_BYTES:], "little")
    if length > 1 << 16:
        raise ValueError("its table is missing")
    table = json.loads(mapped[-_LENGTH_BYTES - length : -_LENGTH_BYTES])
    if table["format"] != FORMAT:
        raise ValueError("it was made by another version")
    sections = table["sections"].items()
    return table["summary"], {
        name: np.frombuffer(mapped, kind, count, start) for name, (kind, start, count) in sections
    }
