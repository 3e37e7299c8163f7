"""Lines of text, deflated a block at a time, so that one can be read without the others."""

import zlib
from array import array
from collections.abc import Callable, Iterable
from typing import BinaryIO

_LINES_A_BLOCK = 32


class BlockWriter:
    """Writes to a file that is open for reading too."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.starts = array("q", [0])  # of each block, and the end of the last
        self._waiting: list[str] = []

    def extend(self, lines: Iterable[str]) -> None:
        self._waiting += lines
        whole = len(self._waiting) - len(self._waiting) % _LINES_A_BLOCK
        self._write(self._waiting[:whole])
        del self._waiting[:whole]

    def finish(self) -> None:
        self._write(self._waiting)
        self._waiting = []

    def line(self, number: int) -> str:
        block, place = divmod(number, _LINES_A_BLOCK)
        if block == len(self.starts) - 1:
            return self._waiting[place]
        return read_line(number, self._block)

    def _block(self, block: int) -> bytes:
        self.file.seek(self.starts[block])
        return self.file.read(self.starts[block + 1] - self.starts[block])

    def _write(self, lines: list[str]) -> None:
        self.file.seek(self.starts[-1])
        for first in range(0, len(lines), _LINES_A_BLOCK):
            block = zlib.compress("\n".join(lines[first : first + _LINES_A_BLOCK]).encode(), 1)
            self.starts.append(self.starts[-1] + self.file.write(block))


def read_line(number: int, block_at: Callable[[int], bytes]) -> str:
    block, place = divmod(number, _LINES_A_BLOCK)
    return zlib.decompress(block_at(block)).split(b"\n", place + 1)[place].decode()
