"""The files of a paper: their text, and which of them may be included."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from symign.runtime.errors import InputError, TooLargeError

MAX_BYTES = 10_000_000
MAX_INCLUDES = 2_000
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


@dataclass(frozen=True, eq=False)
class Source:
    """One reading of a file. `parent` is the one that included it."""

    name: str
    text: str
    parent: "Source | None" = None


class Files:
    """Opens a paper and what it includes, within its repository or folder and within the size limit."""

    def __init__(self, path: str | Path) -> None:
        self.size = 0
        self._count = 0
        self.main = self._open(Path(path), None)
        self._folder = Path(path).parent
        folder = self._folder.resolve()
        self._root = next((up for up in (folder, *folder.parents) if os.path.exists(up / ".git")), folder)

    def find(self, name: str, suffix: str, parent: Source) -> Path | None:
        """The file that TeX would read for this name, if there is one."""
        for folder in (self._folder, Path(parent.name).parent):
            for path in (folder / (name + suffix), folder / name):
                if "\0" in name or (suffix != ".tex" and path.suffix != suffix):
                    continue
                if not Path(os.path.realpath(path)).is_relative_to(self._root):
                    raise InputError(f"{name} is outside the paper's repository or folder, so it is not read")
                if os.path.isfile(path):
                    return path
        return None

    def include(self, path: Path, parent: Source) -> Source:
        reader: Source | None = parent
        while reader:
            if path.samefile(reader.name):
                raise InputError(f"{path.name} is not read again, as it includes itself: break the cycle")
            reader = reader.parent
        self._count += 1
        if self._count > MAX_INCLUDES:
            raise TooLargeError(f"the paper includes over {MAX_INCLUDES:,} files: check it in parts")
        return self._open(path, parent)

    def _open(self, path: Path, parent: Source | None) -> Source:
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1 - self.size)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        self.size += len(data)
        if self.size > MAX_BYTES:
            raise TooLargeError(f"{path} takes the source over the limit of 10 MB: check the paper in parts")
        return Source(str(path), _decoded(data, path), parent)


def _decoded(data: bytes, path: Path) -> str:
    # Formulas look like noise to the library, so no reading is dropped for being noisy.
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100.0, preemptive_behaviour=False).best()
    if match is None or "\0" in str(match) or data.startswith(b"%PDF-"):
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252: give the paper's source")
    return re.sub("\r\n?", "\n", str(match))
