"""Model and map files: an uncompressed `.npz` of plain arrays with a JSON header. Reading one runs no code."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from coverfinder.base.errors import DamagedFileError, InvalidInputError
from coverfinder.base.files import replacing

Arrays = dict[str, np.ndarray]
_HEADER = "coverfinder.json"
_DAMAGE = (zipfile.BadZipFile, AttributeError, EOFError, LookupError, MemoryError, RuntimeError, TypeError, ValueError)


@dataclass(frozen=True)
class ArchiveFormat:
    kind: str  # as messages name it
    version: int
    command: str  # what makes such a file

    def check_target(self, path: Path) -> None:
        """Refuse, before the long work starts, to replace a file of another kind."""
        if path.exists() and path.stat().st_size:
            try:
                with zipfile.ZipFile(path) as archive:
                    self._header(archive, path)
            except (zipfile.BadZipFile, InvalidInputError, ValueError):
                raise InvalidInputError(f"{path}: exists and is not a {self.kind}; choose another name") from None
        path.parent.mkdir(parents=True, exist_ok=True)

    def write(self, path: Path, header: dict[str, Any], groups: Mapping[str, Arrays]) -> None:
        with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(_HEADER, json.dumps({"kind": self.kind, "version": self.version, **header}))
            for group, arrays in groups.items():
                for name, array in arrays.items():
                    with archive.open(f"{group}/{name}.npy", "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)

    @contextmanager
    def reading(self, path: Path) -> Iterator[tuple[dict[str, Any], dict[str, Arrays]]]:
        """The header and the groups. Contents that make the `with` block fail count as damage too."""
        try:
            with zipfile.ZipFile(path) as archive:
                header = self._header(archive, path)
                if header["version"] != self.version:
                    raise InvalidInputError(
                        f"{path}: a {self.kind} of format {header['version']}, where this version of coverfinder "
                        f"reads format {self.version}; make it again with `{self.command}`"
                    )
                groups: dict[str, Arrays] = {}
                for name in set(archive.namelist()) - {_HEADER}:
                    group, key = name.removesuffix(".npy").split("/")
                    with archive.open(name) as member:
                        groups.setdefault(group, {})[key] = np.lib.format.read_array(member, allow_pickle=False)
            yield header, groups
        except _DAMAGE as error:
            raise DamagedFileError(
                f"{path}: not a {self.kind}, or a damaged one; make it with `{self.command}`"
            ) from error

    def _header(self, archive: zipfile.ZipFile, path: Path) -> dict[str, Any]:
        # With nothing compressed, memory is bounded by the file's size.
        plain = all(member.compress_type == zipfile.ZIP_STORED for member in archive.infolist())
        header = json.loads(archive.read(_HEADER)) if plain and _HEADER in archive.namelist() else None
        if not isinstance(header, dict) or header.get("kind") != self.kind:
            raise InvalidInputError(f"{path}: not a {self.kind}; make one with `{self.command}`")
        return header
